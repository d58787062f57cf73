# `make help` lists the commands and their variables.

VERSION := 0.1.0
BUILD ?= build

# Standard output is for the tables. V=1 shows the commands.
MAKEFLAGS += --no-print-directory --no-builtin-rules
ifneq ($(V),1)
.SILENT:
endif
.DELETE_ON_ERROR:

# Make runs its goals in any order under -j, so whatever compiles or runs waits for these.
FIRST := $(filter deps clean,$(MAKECMDGOALS))

.PHONY: all help clean
all: $(BUILD)/partbench
	@:

include mk/compile.mk mk/run.mk mk/check.mk mk/deps.mk mk/install.mk

help:
	cat mk/help.txt

# By name, because BUILD may be a folder that holds other things.
clean:
	rm -rf $(addprefix $(BUILD)/,partbench flags obj unit tools fuzz steps dist)
	rmdir $(BUILD) 2>/dev/null || true
