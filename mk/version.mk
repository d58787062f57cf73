# The version, and the commit that the source is from.

VERSION := 0.3.0

# A tarball has the commit in mk/commit.txt, from `make dist` or `git archive`. git is asked only in
# a checkout of our own, since a tarball may lie in someone else's.
FIND_COMMIT := if test -e .git; then \
		git rev-parse --short=12 HEAD | tr -d '\n'; \
		git --no-optional-locks status --porcelain --untracked-files=no | sed -n '1s/.*/-dirty/p'; \
	else \
		sed -n 's/^\([0-9a-f]\{12\}\)[0-9a-f]*/\1/p' mk/commit.txt; \
	fi
COMMIT = $(eval COMMIT := $$(shell { $$(FIND_COMMIT); } 2>/dev/null))$(COMMIT)
VERSION_FLAGS = -DPARTBENCH_VERSION='"$(VERSION)"' -DPARTBENCH_COMMIT='"$(COMMIT)"'

# Rewritten only when either changes.
$(BUILD)/version: always | $(FIRST)
	@mkdir -p $(@D)
	@echo '$(VERSION) $(COMMIT)' | cmp -s - $@ || echo '$(VERSION) $(COMMIT)' >$@

$(BUILD)/obj/base/version.o: $(BUILD)/version
