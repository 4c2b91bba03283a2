# `make` builds build/memgate. docs/development.md describes the other targets.

BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
# Debian's Python modules belong to Debian's own interpreter.
PYTHON ?= /usr/bin/python3
# ISAL=0 builds with zlib alone. SANITIZE=address,undefined or thread. WERROR=1 for CI.
ISAL ?= $(shell $(PKG_CONFIG) --exists libisal && echo 1)
JOBS ?= $(shell nproc)

MAKEFLAGS += --no-print-directory
ifeq ($(MAKELEVEL),0)
MAKEFLAGS += -j$(JOBS)
endif

LIBRARIES = libarchive libzstd liblzma liblz4 libxml-2.0 yajl libpcre2-8 yaml-0.1 libdw libelf sqlite3 zlib \
	$(if $(filter 1,$(ISAL)),libisal)
# Set when first used, so that `make deps test` sees the packages that it has just installed.
once = $(eval $1 := $2)$($1)
LIBRARY_CFLAGS = $(call once,LIBRARY_CFLAGS,$(patsubst -I%,-isystem %,\
	$(shell $(PKG_CONFIG) --cflags $(LIBRARIES))) $(if $(filter 1,$(ISAL)),-DMEMGATE_ISAL))
LIBS = $(shell $(PKG_CONFIG) --libs $(LIBRARIES)) -lxlsxwriter -lbz2 -liberty -lm

WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wvla -Wstrict-prototypes \
	-Wmissing-prototypes -Wno-missing-field-initializers $(if $(WERROR),-Werror)
SANITIZER_FLAGS = $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all \
	-fno-omit-frame-pointer -DMEMGATE_SANITIZED)
SOURCE_FLAGS = -std=c17 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -Ipkg $(LIBRARY_CFLAGS) $(CPPFLAGS)
COMPILE = $(CC) $(SOURCE_FLAGS) $(WARNINGS) -pthread $(SANITIZER_FLAGS) $(CFLAGS)
LINK = $(CC) -pthread $(SANITIZER_FLAGS) $(CFLAGS) -Wl,--as-needed $(LDFLAGS)

PKG_SOURCES := $(sort $(shell find pkg -name '*.c' ! -path '*/preload/*'))
CMD_SOURCES := $(sort $(wildcard cmd/memgate/*.c))
TEMPLATES := $(sort $(shell find templates -type f ! -name embed.sh))
PKG_OBJECTS := $(PKG_SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/templates.o $(BUILD)/libraries.o
CMD_OBJECTS := $(CMD_SOURCES:%.c=$(BUILD)/%.o)

.PHONY: all objects clean demo deps FORCE
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/memgate
objects: $(CMD_OBJECTS) $(PKG_OBJECTS)

$(BUILD)/memgate: $(CMD_OBJECTS) $(PKG_OBJECTS)
	@echo "  LD $@"
	@$(LINK) -o $@ $^ $(LIBS) $(LDLIBS)

$(BUILD)/%.o: %.c $(BUILD)/flags
	@mkdir -p $(@D)
	@echo "  CC $<"
	@$(COMPILE) -MMD -MP -c -o $@ $<

$(BUILD)/templates.o: $(TEMPLATES) templates/embed.sh $(BUILD)/flags
	@templates/embed.sh base/template.h template_text templates $(TEMPLATES) | $(COMPILE) -x c -c -o $@ -

# Changes only when the flags do, and then rebuilds everything. Waits for goals that install.
$(BUILD)/flags: FORCE | $(filter deps clients-deps,$(MAKECMDGOALS))
	@$(PKG_CONFIG) --print-errors --exists $(LIBRARIES) || \
		{ echo "A library is missing; 'make deps' installs them all." >&2; exit 1; }
	@mkdir -p $(@D)
	@echo '$(COMPILE) $(LDFLAGS)' | cmp -s - $@ || echo '$(COMPILE) $(LDFLAGS)' > $@

clean:
	rm -rf $(BUILD)

BUILD_PACKAGES = build-essential pkg-config $(LIBRARY_PACKAGES)
LIBRARY_PACKAGES = libarchive-dev zlib1g-dev libisal-dev libzstd-dev liblzma-dev libbz2-dev liblz4-dev \
	libxml2-dev libxlsxwriter-dev libyaml-dev libdw-dev \
	libelf-dev libiberty-dev libsqlite3-dev libxxhash-dev libyajl-dev libpcre2-dev

deps:
	@.ci/install-packages $(BUILD_PACKAGES) $(TEST_PACKAGES)
	@$(if $(filter clang,$(TEST_PACKAGES)),$(INSTALL_CLANG_RUNTIME))

demo: $(BUILD)/memgate
	@fixtures/demo.sh $(abspath $<) $(BUILD)/demo

include pkg/record/record.mk
include cmd/memgate/dist/dist.mk
include tests/tests.mk
include tests/clients/clients.mk

-include $(shell find $(BUILD)/pkg $(BUILD)/cmd $(BUILD)/tests -name '*.d' 2>/dev/null)
