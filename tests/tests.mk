# Tests and linters.

TEST_PACKAGES = git libcmocka-dev python3-pytest python3-junitparser python3-openpyxl python3-html5lib \
	python3-jsonschema python3-yaml libxml2-utils cmark-gfm valgrind zstd xz-utils bzip2 lz4 zip \
	libarchive-tools heaptrack time cmake meson automake ninja-build libgtest-dev g++ clang python3-pytest-xdist \
	strace libtool llvm
# Older releases have the sanitizers' runtime in clang itself, and no such package.
INSTALL_CLANG_RUNTIME = .ci/install-packages $$(apt-cache pkgnames libclang-rt-dev | grep -x libclang-rt-dev)
LINT_PACKAGES = clang-format clang-tidy flake8 shellcheck

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(sort $(wildcard tests/unit/test_*.c)))
UNIT_SUPPORT := $(patsubst %.c,$(BUILD)/%.o,$(wildcard tests/support/*.c))
# A file's tests share the programs that they build and run, so a file stays on one core.
PYTEST = MEMGATE=$(abspath $(BUILD)/memgate) MEMGATE_SANITIZE=$(SANITIZE) \
	$(PYTHON) -B -m pytest -q -p no:cacheprovider -n $(JOBS) --dist loadfile

.PHONY: test unit e2e memcheck bench bench-deps lint lint-deps format

test: unit e2e
e2e: | $(filter unit,$(MAKECMDGOALS:test=unit))

unit: $(UNIT_TESTS:=.log)
	@cat $^

$(BUILD)/tests/unit/%.log: $(BUILD)/tests/unit/% FORCE
	@$< >$@ 2>&1 || { cat $@; exit 1; }

e2e: $(BUILD)/memgate
	$(PYTEST) tests/e2e $(PYTEST_FLAGS)

# Leaves Valgrind's XML in build/memcheck, for memgate to judge.
MEMCHECK = valgrind --leak-check=full --xml=yes --xml-file=$(BUILD)/memcheck/%p.xml
memcheck: $(UNIT_TESTS) $(BUILD)/memgate
	@rm -rf $(BUILD)/memcheck && mkdir $(BUILD)/memcheck
	@for test in $(UNIT_TESTS); do $(MEMCHECK) $$test || exit 1; done
	@GITHUB_ACTIONS= $(MEMCHECK) $(BUILD)/memgate check fixtures -q -o $(BUILD)/memcheck-report; [ $$? = 1 ]

bench: $(BUILD)/memgate bench-deps
	MEMGATE=$(abspath $<) PYTHONPATH=tests/e2e $(PYTHON) -B tests/bench $(BUILD)/bench $(BENCH)

bench-deps: | $(filter deps,$(MAKECMDGOALS))
	@.ci/install-packages ugrep ripgrep isal time

$(BUILD)/tests/unit/test_%: $(BUILD)/tests/unit/test_%.o $(UNIT_SUPPORT) $(PKG_OBJECTS)
	@$(LINK) -o $@ $^ $(LIBS) -lcmocka

C_FILES := $(sort $(shell find cmd pkg tests -name '*.[ch]'))
SCRIPTS = $(shell grep -rlE -m1 '^\#!/(usr/)?bin/(env )?(ba)?sh' .ci $(wildcard .github) cmd fixtures templates tests)
TIDY_STAMPS := $(patsubst %.c,$(BUILD)/%.tidy,$(filter %.c,$(C_FILES)))

lint: $(TIDY_STAMPS)
	@clang-format --dry-run --Werror $(C_FILES)
	@tests/check-layers
	@$(PYTHON) -m flake8 tests
	@shellcheck $(SCRIPTS) $(DIST)/completion.bash
	@echo "lint: clean"

# The object brings in the headers' dependencies, and the compiler's own warnings.
$(BUILD)/%.tidy: %.c $(BUILD)/%.o .clang-tidy | $(filter lint-deps,$(MAKECMDGOALS))
	@echo "  TIDY $<"
	@clang-tidy --quiet $< -- $(SOURCE_FLAGS) >$@.log 2>&1 || { cat $@.log; exit 1; }
	@mv $@.log $@

lint-deps: | $(filter deps,$(MAKECMDGOALS))
	@.ci/install-packages $(LINT_PACKAGES)

format:
	@clang-format -i $(C_FILES)

include tests/fuzz/fuzz.mk
