# Installing, and the source tarball.

PREFIX ?= /usr/local
.PHONY: install uninstall dist

install uninstall: export INSTALL_PREFIX := $(PREFIX)
install uninstall: export INSTALL_DESTDIR := $(DESTDIR)

install: $(if $(GIVEN_PARTBENCH),,$(BUILD)/partbench) | $(FIRST)
	bash mk/install.sh install "$${GIVEN_PARTBENCH:-$(BUILD)/partbench}"

uninstall:
	bash mk/install.sh uninstall

# From a list and not from git, so that a tarball can make a tarball. OUT is the folder for it.
DIST := partbench-$(VERSION)
DIST_FILES := $(wildcard Makefile *.md LICENSE* COPYING* .ci .clang-format .clang-tidy .gitignore \
	.gitattributes .shellcheckrc docs drivers mk plot schemas scripts tests results/reference)

dist: | $(FIRST)
	rm -rf $(BUILD)/dist
	mkdir -p $(BUILD)/dist/$(DIST) "$${GIVEN_OUT:-.}"
	tar -cf $(BUILD)/dist/files.tar --exclude '*~' --exclude '*.swp' $(DIST_FILES)
	tar -xf $(BUILD)/dist/files.tar -C $(BUILD)/dist/$(DIST)
	echo '$(COMMIT)' >$(BUILD)/dist/$(DIST)/mk/commit.txt
	chmod -R u+w,go-w,a+rX $(BUILD)/dist/$(DIST)
	COPYFILE_DISABLE=1 tar -czf "$${GIVEN_OUT:-.}/$(DIST).tar.gz" --numeric-owner \
		-C $(BUILD)/dist $(DIST)
	rm -rf $(BUILD)/dist
	echo "$${GIVEN_OUT:-.}/$(DIST).tar.gz"
