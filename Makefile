PYTHON ?= python3
TOOLS  := .cache/tools
# As test data, their package.json is not taken for a project with tests.
PINS   := internal/testtools/testdata
LINT   := $(CURDIR)/$(TOOLS)/lint
HOOKS  := internal/collect/hooks

GOLANGCI_VERSION := v2.12.2
GOLANGCI         ?= $(TOOLS)/golangci-lint-$(GOLANGCI_VERSION)/golangci-lint

.PHONY: build install release docs tools test race fuzz lint lint-go lint-python lint-js lint-shell bench oracle conformance

# The flag keeps the commit in --version, whatever GOFLAGS says.
build:
	go build -buildvcs=auto -o winnow ./cmd/winnow

install:
	go install -buildvcs=auto ./cmd/winnow

# With -trimpath, the tool shares its compiled packages with the release for this machine.
release:
	go run -trimpath ./cmd/release $(ARGS)

docs:
	go test ./internal/cli -run TestTheReferenceIsCurrent -update-reference

# The real test runners and clients that the tests drive.
tools: $(TOOLS)/node.ok $(TOOLS)/python.ok $(TOOLS)/pytest-plugins.ok $(TOOLS)/grimp.ok

# To record the run: make test UNDER='winnow test --'. The linter does vet's work.
test: tools
	WINNOW_REQUIRE_TOOLS=1 $(UNDER) go test -vet=off -timeout 30m $(ARGS) ./...

# What shares memory between goroutines: the index, the watcher, the servers, and the reading of a run's output.
# Everything is compiled again for these, which the flags make quicker.
RACE_TESTS := TestHub$$/SQLite|TestWatchFollows|TestCommandsAskTheWatcher|TestCallsThatArePending|Cancel|TestALiveEdit|TestTheThreeRoutes
RACE_TESTS := $(RACE_TESTS)|TestEightAtOnce|TestScripts$$/^(chisel_extractors|chisel_history|chisel_risk_map|map|test_affected|wrapper_classes)$$
race: tools
	WINNOW_REQUIRE_TOOLS=1 go test -race -vet=off -gcflags='all=-l -dwarf=false' ./internal/acceptance -run '$(RACE_TESTS)'

# Each fuzzer in turn. A finding is saved under testdata/fuzz, where `make test` replays it.
FUZZTIME ?= 30s
fuzz:
	git grep -o '^func Fuzz[A-Za-z]*(f \*testing.F) {$$' -- '*_test.go' | while IFS=' (' read -r file name _; do \
		go test "./$$(dirname "$$file")" -run '^$$' -fuzz "^$$name$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 50x || exit; \
	done

lint: lint-go lint-python lint-js lint-shell

# To use a linter that is already installed: make lint GOLANGCI=/path/to/golangci-lint
lint-go: $(GOLANGCI)
	$(GOLANGCI) run

lint-python: $(TOOLS)/lint-python.ok $(TOOLS)/python.ok $(TOOLS)/grimp.ok
	"$(LINT)/venv/bin/ruff" check --no-cache --config $(HOOKS)/ruff.toml $(HOOKS) cmd/oracle
	"$(LINT)/venv/bin/ruff" format --no-cache --config $(HOOKS)/ruff.toml --check $(HOOKS) cmd/oracle
	PYTHONPATH=$(TOOLS)/grimp "$(LINT)/venv/bin/mypy" --strict --cache-dir "$(LINT)/mypy" --python-executable $(TOOLS)/venv/bin/python $(HOOKS)/python cmd/oracle

lint-js: $(TOOLS)/lint-js.ok
	"$(LINT)/node_modules/.bin/biome" ci --colors=off --error-on-warnings $(HOOKS)/node internal/acceptance/testdata/clients internal/web/page/assets
	cd $(HOOKS) && "$(LINT)/node_modules/.bin/tsc" --typeRoots "$(LINT)/node_modules/@types"
	"$(LINT)/node_modules/.bin/tsc" --project internal/web/page

lint-shell:
	shellcheck .ci/run install.sh action/*.sh internal/web/texts/*.sh

# Outside checks of a hub. They need Node 22.
conformance: $(TOOLS)/conformance.ok
	go test ./internal/acceptance -run TestHubConforms -v -timeout 30m -conformance "$(CURDIR)/$(TOOLS)/conformance"

$(TOOLS)/conformance.ok:
	$(PYTHON) -m venv --clear $(TOOLS)/conformance
	$(TOOLS)/conformance/bin/python -m pip install --quiet --disable-pip-version-check schemathesis==4.32.5
	npm install --prefix $(TOOLS)/conformance --ignore-scripts --no-audit --no-fund older@npm:@modelcontextprotocol/conformance@0.1.16 newer@npm:@modelcontextprotocol/conformance@0.2.0-alpha.12
	touch $@

bench:
	go run ./cmd/bench $(ARGS)

oracle: build tools
	go run ./cmd/oracle $(ARGS)

# A stamp is written last, so that an interrupted install starts over.
$(TOOLS)/node.ok: $(PINS)/package.json $(PINS)/package-lock.json
	mkdir -p $(TOOLS)
	cp $^ $(TOOLS)
	cd $(TOOLS) && npm ci --ignore-scripts --no-audit --no-fund
	touch $@

$(TOOLS)/python.ok: $(PINS)/requirements.txt
	$(PYTHON) -m venv --clear $(TOOLS)/venv
	$(TOOLS)/venv/bin/python -m pip install --quiet --disable-pip-version-check -r $<
	touch $@

# These stay out of the environment, where the plugins would slow every run of pytest.
$(TOOLS)/pytest-plugins.ok $(TOOLS)/grimp.ok: $(TOOLS)/%.ok: $(PINS)/%.txt $(TOOLS)/python.ok
	rm -rf $(TOOLS)/$*
	$(TOOLS)/venv/bin/python -m pip install --quiet --disable-pip-version-check --no-deps --target $(TOOLS)/$* -r $<
	touch $@

$(TOOLS)/lint-python.ok: $(PINS)/lint/requirements.txt
	$(PYTHON) -m venv --clear "$(LINT)/venv"
	"$(LINT)/venv/bin/python" -m pip install --quiet --disable-pip-version-check -r $<
	touch $@

$(TOOLS)/lint-js.ok: $(PINS)/lint/package.json $(PINS)/lint/package-lock.json
	mkdir -p "$(LINT)"
	cp $^ "$(LINT)"
	cd "$(LINT)" && npm ci --ignore-scripts --no-audit --no-fund
	touch $@

$(TOOLS)/golangci-lint-%/golangci-lint:
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$*
