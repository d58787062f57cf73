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
	-DPARTBENCH_VERSION='"$(VERSION)"' $(if $(POSIX),-DPARTBENCH_POSIX) \
	$(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
LIBS = -L$(PQ_LIBDIR) -Wl,-rpath,$(PQ_LIBDIR) -lpq -lm

# What each folder may use. A unit test links only these, so a wrong-way call fails to link.
USES_base := base
USES_lang := lang base
USES_stats := stats base
USES_plan := plan base
USES_pg := pg base
USES_load := load lang stats pg base
USES_store := store plan stats base
USES_run := run load lang stats plan pg store base
USES_report := report store stats plan base

SOURCES := $(wildcard drivers/*/*.c)
OBJECTS := $(SOURCES:drivers/%.c=$(BUILD)/obj/%.o)
LIBRARY_OBJECTS := $(filter-out $(BUILD)/obj/cli/%,$(OBJECTS))
objects_of = $(filter $(foreach folder,$(1),$(BUILD)/obj/$(folder)/%),$(OBJECTS))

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

$(BUILD)/partbench: $(OBJECTS)
	$(CC) $(BASE_FLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

$(BUILD)/obj/%.o: drivers/%.c $(BUILD)/flags
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# tests/unit/FOLDER/test_NAME.c, with the other .c files of its folder as shared helpers.
define unit_rule
$(BUILD)/unit/$(1)/%: tests/unit/$(1)/%.c $(call objects_of,$(USES_$(1))) \
		$(filter-out $(UNIT_SOURCES),$(wildcard tests/unit/$(1)/*.[ch]))
	@mkdir -p $$(@D)
	$$(CC) $$(BASE_FLAGS) -Wall $$(CFLAGS) $$(LDFLAGS) -o $$@ $$(filter-out %.h,$$^) $$(LIBS) $$(CMOCKA)
endef
$(foreach folder,base lang stats plan pg load store run report,$(eval $(call unit_rule,$(folder))))

# Programs that the command-line tests use.
TOOLS := $(patsubst tests/tools/%.c,$(BUILD)/tools/%,$(wildcard tests/tools/*.c))

$(BUILD)/tools/%: tests/tools/%.c $(LIBRARY_OBJECTS)
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) -Wall $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS)

-include $(OBJECTS:.o=.d)
