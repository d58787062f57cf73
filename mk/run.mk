# The commands that measure. mk/run.sh turns their variables into options.

RUN_GOALS := bench compare review threads plots calibrate bisect shards

OPTION_VARIABLES :=
# `make docs` writes: variables
OPTION_VARIABLES += CONFIG=--config
OPTION_VARIABLES += LAYOUTS=--layouts
OPTION_VARIABLES += WORKLOADS=--workload
OPTION_VARIABLES += SCHEMES=--scheme
OPTION_VARIABLES += PARTS=--parts
OPTION_VARIABLES += CLIENTS=--clients
OPTION_VARIABLES += PROTOCOL=--protocol
OPTION_VARIABLES += VARY=--vary
OPTION_VARIABLES += COMPARE=--compare
OPTION_VARIABLES += SETUP=--setup
OPTION_VARIABLES += SCRIPT=--script
OPTION_VARIABLES += WORKLOAD_FROM=--workload-from
OPTION_VARIABLES += PARTITION_BY=--partition-by
OPTION_VARIABLES += INTERVAL=--interval
OPTION_VARIABLES += PRODUCTION=--production
OPTION_VARIABLES += RATE=--rate
OPTION_VARIABLES += TIME=--time
OPTION_VARIABLES += METRIC=--metric
OPTION_VARIABLES += DRIVER=--driver
# `make docs` ends
export OPTION_VARIABLES

RUN_VARIABLES := $(foreach pair,$(OPTION_VARIABLES),$(firstword $(subst =, ,$(pair)))) \
	OUT ARGS MASTER PATCHED SRC REF PATCH STEPS CF CF_REPO RUN GOOD BAD HOSTS SHARDS REMOTE PARTBENCH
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
