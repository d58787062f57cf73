# `make help` lists the commands and their variables.

BUILD ?= build

# Standard output is for the tables. V=1 shows the commands.
MAKEFLAGS += --no-print-directory --no-builtin-rules
ifneq ($(V),1)
.SILENT:
endif
.DELETE_ON_ERROR:

# Make runs its goals in any order under -j, so whatever compiles or runs waits for these.
FIRST := $(filter deps clean,$(MAKECMDGOALS))

.PHONY: all help docs clean
all: $(BUILD)/partbench
	@:

include mk/version.mk mk/compile.mk mk/run.mk mk/check.mk mk/deps.mk mk/install.mk

help:
	grep -v '^#' mk/help.txt

# The files that have a part written from the option tables.
DESCRIBED := docs/options.md docs/partbench.1 mk/help.txt mk/run.mk
docs: $(if $(GIVEN_PARTBENCH),,$(BUILD)/partbench)
	"$${GIVEN_PARTBENCH:-$(BUILD)/partbench}" describe $(DESCRIBED)

# By name, because BUILD may be a folder that holds other things.
clean:
	rm -rf $(addprefix $(BUILD)/,partbench flags version obj unit tools fuzz steps dist)
	rmdir $(BUILD) 2>/dev/null || true
