# The commands that measure. mk/run.sh turns their variables into options.

RUN_GOALS := bench compare threads plots calibrate bisect shards
RUN_VARIABLES := PARTS CLIENTS WORKLOADS SCHEMES PROTOCOL TIME OUT DRIVER ARGS MASTER PATCHED \
	COMPARE VARY METRIC LAYOUTS RATE SETUP SCRIPT PARTITION_BY CONFIG \
	SRC REF PATCH STEPS CF CF_REPO RUN GOOD BAD HOSTS SHARDS REMOTE PARTBENCH
OTHER_VARIABLES := BUILD CC CFLAGS CPPFLAGS LDFLAGS PG_CONFIG POSIX SANITIZE V PREFIX DESTDIR \
	TAGS TESTS TIDY_NODES PARTBENCH_% PG%

# Only the command line counts: TIME, for one, is also the format of time(1) in many environments.
given = $(if $(filter command,$(origin $(1))),$(value $(1)))

# Each travels in the environment, as GIVEN_NAME, so that neither make nor a shell reads into it.
$(foreach name,$(RUN_VARIABLES),$(eval export GIVEN_$(name) := $$(call given,$(name))))
unexport $(RUN_VARIABLES)

TYPED := $(foreach name,$(.VARIABLES),$(if $(filter command,$(origin $(name))),$(name)))
export GIVEN_UNKNOWN := $(filter-out $(RUN_VARIABLES) $(OTHER_VARIABLES),$(TYPED))

# PARTBENCH=PATH uses a program that is already built.
.PHONY: $(RUN_GOALS)
$(RUN_GOALS): $(if $(GIVEN_PARTBENCH),,$(BUILD)/partbench) | $(FIRST)
	exec bash mk/run.sh $@ $(BUILD)

# Two measurements at once would spoil each other, so such goals keep their order even under -j.
ifneq ($(word 2,$(filter $(RUN_GOALS) test test-cli test-slow fuzz,$(MAKECMDGOALS))),)
.NOTPARALLEL:
endif
