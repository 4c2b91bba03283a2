# Installing and packaging.

PREFIX ?= /usr/local
DEB_REVISION ?= 1
DEB_MAINTAINER ?= The memgate maintainers
DIST = cmd/memgate/dist
VERSION := $(shell sed -n 's/.*MEMGATE_VERSION "\(.*\)"/\1/p' pkg/base/version.h)
DIST_NAME = memgate-$(VERSION)-$(shell uname -m)
FORMATS = $(shell sed -n 's/^ *X(\([a-z]*\)).*/\1/p' pkg/report/reporter.c | paste -sd, -)
INSTALLED = bin/memgate share/man/man1/memgate.1 share/bash-completion/completions/memgate

.PHONY: install uninstall deb dist

install: $(BUILD)/memgate $(BUILD)/memgate.1
	install -D -m 755 $(BUILD)/memgate "$(DESTDIR)$(PREFIX)/bin/memgate"
	install -D -m 644 $(BUILD)/memgate.1 "$(DESTDIR)$(PREFIX)/share/man/man1/memgate.1"
	install -D -m 644 $(DIST)/completion.bash "$(DESTDIR)$(PREFIX)/share/bash-completion/completions/memgate"

uninstall:
	rm -f $(INSTALLED:%="$(DESTDIR)$(PREFIX)/%")

$(BUILD)/memgate.1: $(DIST)/memgate.1 pkg/base/version.h pkg/report/reporter.c
	@mkdir -p $(@D)
	@sed 's/@VERSION@/$(VERSION)/; s/@FORMATS@/$(FORMATS)/' $< >$@

deb: $(BUILD)/memgate $(BUILD)/memgate.1 | $(filter test,$(MAKECMDGOALS))
	@rm -rf $(BUILD)/deb
	@$(MAKE) -s install PREFIX=/usr DESTDIR=$(abspath $(BUILD))/deb/root
	@$(DIST)/package.sh $(BUILD) $(VERSION)-$(DEB_REVISION) "$(DEB_MAINTAINER)"

# DT_RPATH, unlike the newer DT_RUNPATH, also finds the libraries' libraries, and LD_LIBRARY_PATH cannot override it.
dist: $(BUILD)/memgate $(BUILD)/memgate.1 | $(filter test,$(MAKECMDGOALS))
	@rm -rf $(BUILD)/dist
	@$(MAKE) -s install PREFIX=/$(DIST_NAME) DESTDIR=$(abspath $(BUILD))/dist
	@$(LINK) -o $(BUILD)/dist/$(DIST_NAME)/bin/memgate $(CMD_OBJECTS) $(PKG_OBJECTS) $(LIBS) $(LDLIBS) \
		-Wl,--disable-new-dtags,-rpath,'$$ORIGIN/../lib/memgate'
	@$(DIST)/tarball.sh $(BUILD)/dist/$(DIST_NAME) $(BUILD)/$(DIST_NAME).tar.gz \
		"$$($(CC) -print-file-name=liblsan.so.0)" "$$($(CC) -print-file-name=libiberty.a)" /usr/include/xxhash.h
