# `make deps` installs what the goals beside it need. Nothing else installs system packages.

asked = $(filter $(1),$(MAKECMDGOALS))
SPECS := $(GIVEN_MASTER) $(GIVEN_PATCHED) $(GIVEN_ARGS)
TEST_GOALS := test test-unit test-cli test-slow

NEEDS := build \
	$(if $(GIVEN_SRC)$(GIVEN_MASTER)$(call asked,plots lint typecheck fuzz dist),,server) \
	$(if $(GIVEN_SRC)$(findstring git:,$(SPECS))$(call asked,test-slow),source) \
	$(if $(call asked,$(TEST_GOALS)),server test) \
	$(if $(call asked,lint typecheck),lint) \
	$(if $(call asked,fuzz),fuzz) \
	$(if $(call asked,shards),shards) \
	$(if $(findstring --profile,$(SPECS)),profile)

.PHONY: deps
deps:
	CC=$(call quoted,$(CC)) PG_CONFIG=$(call quoted,$(PG_CONFIG)) \
		sh mk/deps.sh $(NEEDS) >&2
