# `make fuzz` runs every target for FUZZ_SECONDS; `make fuzz-valgrind` runs one.
# Inputs that break a target are left in build/fuzz/broken/.

FUZZ_SECONDS ?= 600
FUZZ_FLAGS ?= -max_total_time=$(FUZZ_SECONDS)
FUZZ_BUILD = build/fuzz
FUZZ_ANALYZERS := $(filter-out common,$(notdir $(patsubst %/,%,$(wildcard pkg/analyzers/*/)))) runners
FUZZ_PROGRAMS := $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_TARGETS := $(FUZZ_ANALYZERS) $(filter-out analyzer,$(FUZZ_PROGRAMS))

.PHONY: fuzz fuzz-short fuzz-deps fuzz-build $(FUZZ_TARGETS:%=fuzz-%)

fuzz: $(FUZZ_TARGETS:%=fuzz-%)

# Addresses and timing would otherwise steer the mutations, and a failure could not be repeated.
fuzz-short: FUZZ_FLAGS = -seed=1 -runs=5000 -use_cmp=0 -reload=0
fuzz-short: FUZZ_LAUNCHER = setarch $(shell uname -m) -R
fuzz-short: fuzz

fuzz-deps:
	@.ci/install-packages clang
	@$(INSTALL_CLANG_RUNTIME)

fuzz-build: | $(filter fuzz-deps,$(MAKECMDGOALS))
	@$(MAKE) BUILD=$(FUZZ_BUILD) CC=clang CFLAGS='-O1 -g' SANITIZE=fuzzer-no-link,address,undefined \
		$(FUZZ_PROGRAMS:%=$(FUZZ_BUILD)/tests/fuzz/fuzz_%)
	@$(PYTHON) -B tests/fuzz/seeds.py $(FUZZ_BUILD)/inputs

$(BUILD)/tests/fuzz/fuzz_%: $(BUILD)/tests/fuzz/fuzz_%.o $(UNIT_SUPPORT) $(PKG_OBJECTS)
	@$(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBS)

# A decoder may ask for its 2 GiB, which it never touches.
$(FUZZ_TARGETS:%=fuzz-%): fuzz-%: fuzz-build
	@mkdir -p $(FUZZ_BUILD)/broken $(FUZZ_BUILD)/inputs/$*
	@FUZZ_ANALYZER=$* $(FUZZ_LAUNCHER) $(FUZZ_BUILD)/tests/fuzz/fuzz_$(if $(filter $*,$(FUZZ_ANALYZERS)),analyzer,$*) \
		$(FUZZ_FLAGS) -max_len=32768 -timeout=60 -malloc_limit_mb=4200 -rss_limit_mb=4200 \
		-artifact_prefix=$(FUZZ_BUILD)/broken/$*- $(FUZZ_BUILD)/inputs/$* 2>$(FUZZ_BUILD)/$*.log || \
		{ tail -n 60 $(FUZZ_BUILD)/$*.log; exit 1; }
	@echo "fuzz $*: $$(tail -n 1 $(FUZZ_BUILD)/$*.log)"
