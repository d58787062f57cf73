VERSION := 0.1.0
BUILD ?= build

.PHONY: all
all: $(BUILD)/partbench

include mk/compile.mk
