# Tests that need large clients, or whole builds: `make clients-deps test-clients`.

CLIENT_PACKAGES = git jq clang lld gcc-aarch64-linux-gnu libc6-dev-arm64-cross dpkg-dev man-db \
	bash-completion groovy rsync iproute2 shellcheck chromium fonts-dejavu-core \
	libreoffice-calc-nogui poppler-utils firefox-esr curl golang-go libtool \
	python3-dev python3-rfc3987 $(if $(shell command -v cargo),,cargo)
NPM_PACKAGES = playwright-core@1.64.1 axe-core@4.14 gitlab-ci-local@4.75.1 @microsoft/jest-sarif@1.0.0-beta.0
# Debian has none of these. Any one of the three installers will do.
CONDA_PACKAGES = act=0.2.87 actionlint=1.7.12 zizmor=1.23
# gitlab-ci-local and Playwright need a newer Node.js than Debian's, which gets a folder of its own.
CONDA_NODE = nodejs=26
CONDA ?= $(firstword $(shell for name in micromamba mamba conda; do command -v $$name; done; true))
CLIENT_TOOLS ?= build/clients
WITH_NODE = PATH="$(abspath $(CLIENT_TOOLS))/node/bin:$$PATH"

.PHONY: clients-deps client-packages test-clients

clients-deps: client-packages $(CLIENT_TOOLS)/installed

# After the other goals that install, because apt-get takes one caller at a time.
client-packages: | $(filter deps lint-deps,$(MAKECMDGOALS))
	@.ci/install-packages $(BUILD_PACKAGES) $(TEST_PACKAGES) $(CLIENT_PACKAGES)

$(CLIENT_TOOLS)/installed: tests/clients/clients.mk | client-packages
	@test -n "$(CONDA)" || { echo "$(CONDA_PACKAGES) come from conda-forge;" \
		"install micromamba, mamba or conda first." >&2; exit 1; }
	rm -rf $(@D)
	$(CONDA) create -q -y -p $(abspath $(@D)) --override-channels -c conda-forge $(CONDA_PACKAGES)
	$(CONDA) create -q -y -p $(abspath $(@D))/node --override-channels -c conda-forge $(CONDA_NODE)
	$(WITH_NODE) npm install --silent --no-audit --no-fund --ignore-scripts --prefix $(@D)/npm $(NPM_PACKAGES)
	@touch $@

test-clients: dist | $(filter clients-deps,$(MAKECMDGOALS))
	$(WITH_NODE) CLIENT_TOOLS=$(abspath $(CLIENT_TOOLS)) PYTHONPATH=$(abspath tests/e2e) \
		$(PYTEST) tests/clients $(PYTEST_FLAGS)
