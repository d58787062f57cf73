# Compiles the program and the unit tests into $(BUILD).

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes

# $(call once,NAME,COMMAND) asks when a recipe first needs the answer, and not before, because
# `make deps bench` installs pg_config on the way.
once = $(eval $(1) := $$(shell $(2) 2>/dev/null))$($(1))
quoted = '$(subst ','\'',$(1))'

OFF_PATH := /opt/homebrew/opt/libpq/bin /usr/local/opt/libpq/bin /usr/pgsql-*/bin
PG_CONFIG ?= $(or $(shell command -v pg_config),$(lastword $(wildcard $(OFF_PATH:=/pg_config))))
PQ_INCLUDE = $(call once,PQ_INCLUDE,$(or $(PG_CONFIG),false) --includedir)
PQ_LIBDIR = $(call once,PQ_LIBDIR,$(or $(PG_CONFIG),false) --libdir)
CMOCKA = $(call once,CMOCKA,pkg-config --cflags --libs cmocka 2>/dev/null || echo -lcmocka)

# POSIX=1 leaves out every Linux fast path. SANITIZE takes a -fsanitize list.
BASE_FLAGS = -std=c11 -pthread -Idrivers -isystem $(PQ_INCLUDE) -D_GNU_SOURCE -D_DARWIN_C_SOURCE \
	$(if $(POSIX),-DPARTBENCH_POSIX) \
	$(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
LIBS = -L$(PQ_LIBDIR) -Wl,-rpath,$(PQ_LIBDIR) -lpq -lm \
	$(if $(filter Darwin,$(call once,SYSTEM,uname -s)),-liconv)

SOURCES := $(wildcard drivers/*/*.c)
PRELOADS := $(patsubst drivers/%.c,$(BUILD)/obj/%,$(wildcard drivers/preload/*.c))
OBJECTS := $(filter-out $(PRELOADS:=.o),$(SOURCES:drivers/%.c=$(BUILD)/obj/%.o)) $(PRELOADS:=_bytes.o)
LIBRARY_OBJECTS := $(filter-out $(BUILD)/obj/cli/main.o,$(OBJECTS))
LIBRARY := $(BUILD)/obj/libpartbench.a

UNIT_SOURCES := $(wildcard tests/unit/*/test_*.c)
UNIT_TESTS := $(UNIT_SOURCES:tests/unit/%.c=$(BUILD)/unit/%)

# Rewritten only when the flags change, which then rebuilds everything.
ALL_FLAGS = $(call quoted,$(CC) $(BASE_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) $(LIBS))
.PHONY: always libpq
$(BUILD)/flags: always | libpq
	@mkdir -p $(@D)
	@printf '%s\n' $(ALL_FLAGS) | cmp -s - $@ || \
		{ echo 'compiling partbench in $(BUILD)' >&2; printf '%s\n' $(ALL_FLAGS) >$@; }

libpq: | $(FIRST)
	@test -f '$(PQ_INCLUDE)/libpq-fe.h' || { \
		echo "could not find libpq's headers: run \`make deps\`, or set PG_CONFIG" >&2; exit 2; }
	@grep -q LIBPQ_HAS_PIPELINING '$(PQ_INCLUDE)/libpq-fe.h' || { \
		echo "the libpq in $(PQ_INCLUDE) is older than 14, and has no pipeline mode:" \
			"set PG_CONFIG to a newer one's pg_config" >&2; exit 2; }

$(BUILD)/partbench: $(OBJECTS)
	$(CC) $(BASE_FLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

# conda keeps another iconv.h beside libpq's headers, which drivers/base must not take for libc's.
flags_for = $(if $(filter base/%,$(1)),$(subst -isystem $(PQ_INCLUDE),,$(BASE_FLAGS)),$(BASE_FLAGS))

$(BUILD)/obj/%.o: drivers/%.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(CC) $(call flags_for,$*) $(if $(filter base/version,$*),$(VERSION_FLAGS)) \
		$(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# These are loaded into servers, so they take no sanitizer and none of the user's flags. The
# program holds each as an array of bytes.
$(PRELOADS:=.so): $(BUILD)/obj/preload/%.so: drivers/preload/%.c drivers/preload/%.h $(BUILD)/flags
	@mkdir -p $(@D)
	$(CC) -std=c11 -Idrivers -D_GNU_SOURCE -D_DARWIN_C_SOURCE $(WARNINGS) -O2 -fPIC \
		-c -o $(@:.so=.o) $<
	$(CC) -shared -o $@ $(@:.so=.o) -ldl

$(PRELOADS:=_bytes.o): $(BUILD)/obj/preload/%_bytes.o: $(BUILD)/obj/preload/%.so
	{ echo '#include "preload/$*.h"'; echo 'const unsigned char $*_library[] = {'; \
		od -A n -v -t u1 $< | sed 's/[0-9][0-9]*/&,/g'; \
		echo '}; const size_t $*_library_size = sizeof $*_library;'; } >$(@:.o=.c)
	$(CC) -Idrivers $(CFLAGS) -c -o $@ $(@:.o=.c)

$(LIBRARY): $(LIBRARY_OBJECTS)
	rm -f $@
	$(AR) qcs $@ $^

# tests/unit/FOLDER/test_NAME.c, with the other .c files of its folder and of common/ as helpers.
define unit_rule
$(BUILD)/unit/$(1)/%: tests/unit/$(1)/%.c \
		$(filter-out $(UNIT_SOURCES),$(wildcard tests/unit/$(1)/*.[ch] tests/unit/common/*.[ch])) \
		$(LIBRARY)
	@mkdir -p $$(@D)
	$$(CC) $$(BASE_FLAGS) -Wall $$(CFLAGS) $$(LDFLAGS) -o $$@ $$(filter %.c,$$^) $(LIBRARY) \
		$$(LIBS) $$(CMOCKA)
endef
$(foreach folder,$(notdir $(wildcard drivers/*)),$(eval $(call unit_rule,$(folder))))
$(filter $(BUILD)/unit/report/% $(BUILD)/unit/bisect/%,$(UNIT_TESTS)): \
	$(wildcard tests/unit/analysis/fake_run.[ch])

# Programs that the command-line tests use.
TOOLS := $(patsubst tests/tools/%.c,$(BUILD)/tools/%,$(wildcard tests/tools/*.c))

$(BUILD)/tools/%: tests/tools/%.c $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) -Wall $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

-include $(OBJECTS:.o=.d)
