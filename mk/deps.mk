# `make deps` installs what the goals beside it need. Nothing else installs system packages.

asked = $(filter $(1),$(MAKECMDGOALS))
SPECS := $(GIVEN_MASTER) $(GIVEN_PATCHED) $(GIVEN_ARGS)
FROM_SOURCE := $(GIVEN_SRC)$(GIVEN_CF)
TEST_GOALS := test test-unit test-cli test-slow
COUNTS_INSTRUCTIONS := $(filter instructions,$(GIVEN_METRIC))$(filter \
	--instructions,$(GIVEN_ARGS))$(findstring \
	--metric instructions,$(strip $(subst =, ,$(subst ',,$(subst ",,$(GIVEN_ARGS))))))

NEEDS := build \
	$(if $(FROM_SOURCE)$(GIVEN_MASTER)$(call asked,plots lint typecheck fuzz dist),,server) \
	$(if $(FROM_SOURCE)$(findstring git:,$(SPECS))$(call asked,test-slow),source) \
	$(if $(call asked,$(TEST_GOALS)),server test meson) \
	$(if $(call asked,lint typecheck),lint) \
	$(if $(call asked,fuzz),fuzz) \
	$(if $(call asked,shards),shards) \
	$(if $(and $(findstring --configure,$(SPECS)),$(findstring -D,$(SPECS))),meson) \
	$(if $(COUNTS_INSTRUCTIONS),instructions) \
	$(if $(findstring --profile,$(SPECS)),profile)

.PHONY: deps
deps:
	CC=$(call quoted,$(CC)) PG_CONFIG=$(call quoted,$(PG_CONFIG)) \
		sh mk/deps.sh $(NEEDS) >&2
