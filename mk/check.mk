# Tests, linters and fuzzers.

.PHONY: test test-programs test-unit test-cli test-slow lint lint-format lint-tidy lint-shell format typecheck \
	fuzz fuzzers

# TESTS chooses bats files, and TAGS the tests in them. Those tagged "slow" are left to test-slow,
# and those tagged "long" to .ci/run.
CLI_TESTS := $(or $(call given,TESTS),$(wildcard tests/cli/*.bats))
RUN_TESTS = BUILD=$(abspath $(BUILD)) bash mk/test.sh $(call quoted,$(call given,TAGS))

test-programs: $(UNIT_TESTS) $(BUILD)/partbench $(TOOLS)
	@:

# There is much to compile, so this takes all cores unless -j has said how many.
test: | $(FIRST)
	$(MAKE) $(if $(filter -j%,$(MAKEFLAGS)),,-j "$$(getconf _NPROCESSORS_ONLN)") test-programs
	$(RUN_TESTS) $(UNIT_TESTS) $(CLI_TESTS)

test-unit: $(UNIT_TESTS) $(BUILD)/tools/time_limit
	$(RUN_TESTS) $(UNIT_TESTS)

test-cli: $(BUILD)/partbench $(TOOLS)
	$(RUN_TESTS) $(CLI_TESTS)

test-slow: $(BUILD)/partbench $(TOOLS)
	$(if $(call given,TESTS),,$(MAKE) test-cli TAGS=slow)
	$(RUN_TESTS) $(or $(call given,TESTS),$(wildcard tests/slow/*.bats))

TEST_SOURCES := $(wildcard tests/*/*.c tests/unit/*/*.c)
C_FILES := $(SOURCES) $(TEST_SOURCES) $(wildcard drivers/*/*.h tests/*/*.h tests/unit/*/*.h)
SHELL_FILES := $(wildcard .ci/run $(foreach folder,mk scripts scripts/shell scripts/shell/* tests/* tests/*/*, \
	$(addprefix $(folder)/*.,sh bash bats)))
ON_ALL_CORES = xargs -n 4 -P "$$(getconf _NPROCESSORS_ONLN)"

lint: lint-format lint-shell lint-tidy

lint-format: | $(FIRST)
	clang-format --dry-run -Werror $(C_FILES)

format: | $(FIRST)
	clang-format -i $(C_FILES)

lint-shell: | $(FIRST)
	echo $(SHELL_FILES) | $(ON_ALL_CORES) shellcheck --external-sources --source-path=SCRIPTDIR

# Without the caret option, clang counts aloud the warnings that it hid in system headers.
# The analyser follows a function's paths up to a budget, which is a third of its default here, so
# that the whole tree takes minutes. TIDY_NODES=225000 is the default.
TIDY_NODES ?= 75000
lint-tidy: export TIDY_FLAGS = $(BASE_FLAGS) $(VERSION_FLAGS) -fno-caret-diagnostics \
	-Xclang -analyzer-config -Xclang max-nodes=$(TIDY_NODES)
lint-tidy: | libpq
	echo $(SOURCES) $(TEST_SOURCES) | \
		$(ON_ALL_CORES) sh -c 'eval "clang-tidy --quiet $$* -- $$TIDY_FLAGS"' sh

typecheck: | libpq
	echo $(SOURCES) | $(ON_ALL_CORES) $(CC) $(BASE_FLAGS) $(VERSION_FLAGS) $(WARNINGS) $(CPPFLAGS) \
		-Werror -fsyntax-only

FUZZ_NAMES := $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))

$(BUILD)/fuzz_%: tests/fuzz/fuzz_%.c $(LIBRARY_OBJECTS)
	$(CC) $(BASE_FLAGS) -fsanitize=fuzzer -Wall $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

fuzzers: $(FUZZ_NAMES:%=$(BUILD)/fuzz_%)

# New inputs and failing ones stay under $(BUILD)/fuzz. Seeds in tests/fuzz are only read.
fuzz: | $(FIRST)
	$(MAKE) fuzzers BUILD=$(BUILD)/fuzz CC=clang CFLAGS='-O1 -g' \
		SANITIZE=fuzzer-no-link,address,undefined
	set -e; for name in $(FUZZ_NAMES); do \
		mkdir -p $(BUILD)/fuzz/corpus/$$name; \
		seeds=tests/fuzz/corpus/$$name; test -d $$seeds || seeds=; \
		words=tests/fuzz/$$name.dict; test -f $$words || words=; \
		$(BUILD)/fuzz/fuzz_$$name -max_total_time="$${GIVEN_TIME:-60}" -timeout=20 \
			-artifact_prefix=$(BUILD)/fuzz/$$name- $${words:+-dict=$$words} \
			$(BUILD)/fuzz/corpus/$$name $$seeds; \
	done
