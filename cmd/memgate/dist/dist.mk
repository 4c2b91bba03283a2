# Installing and packaging.

PREFIX ?= /usr/local
DEB_REVISION ?= 1
DEB_MAINTAINER ?= The memgate maintainers
DIST = cmd/memgate/dist
VERSION := $(shell sed -n 's/.*MEMGATE_VERSION "\(.*\)"/\1/p' pkg/base/version.h)
INSTALLED = bin/memgate share/man/man1/memgate.1 share/bash-completion/completions/memgate

.PHONY: install uninstall deb

install: $(BUILD)/memgate $(BUILD)/memgate.1
	install -D -m 755 $(BUILD)/memgate "$(DESTDIR)$(PREFIX)/bin/memgate"
	install -D -m 644 $(BUILD)/memgate.1 "$(DESTDIR)$(PREFIX)/share/man/man1/memgate.1"
	install -D -m 644 $(DIST)/completion.bash "$(DESTDIR)$(PREFIX)/share/bash-completion/completions/memgate"

uninstall:
	rm -f $(INSTALLED:%="$(DESTDIR)$(PREFIX)/%")

$(BUILD)/memgate.1: $(DIST)/memgate.1 pkg/base/version.h
	@mkdir -p $(@D)
	@sed 's/@VERSION@/$(VERSION)/' $< >$@

deb: $(BUILD)/memgate $(BUILD)/memgate.1 | $(filter test,$(MAKECMDGOALS))
	@rm -rf $(BUILD)/deb
	@$(MAKE) -s install PREFIX=/usr DESTDIR=$(abspath $(BUILD))/deb/root
	@$(DIST)/package.sh $(BUILD) $(VERSION)-$(DEB_REVISION) "$(DEB_MAINTAINER)"
