# Everything that these targets install goes into .tools, which git ignores.

LINT_VERSION := v2.15.0
LINT := .tools/bin/golangci-lint
NFPM_VERSION := v2.48.0
NFPM := .tools/bin/nfpm-$(NFPM_VERSION).installed
PI := .tools/pi/installed
AGENTS := $(patsubst internal/e2e/pins/%/package.json,.tools/%/installed,$(wildcard internal/e2e/pins/*/package.json)) .tools/aider/installed

# need stops make and names each of the given tools that is not on PATH.
absent = $(strip $(foreach tool,$(1),$(if $(shell command -v $(tool)),,$(tool))))
need = $(if $(call absent,$(1)),$(error not installed: $(call absent,$(1))$(2)))

# The race detector needs a C compiler on Linux, and none on macOS.
RACE_CC = $(if $(filter Linux,$(shell uname -s)),$(or $(firstword $(shell go env CC 2>/dev/null)),gcc))

.PHONY: build install dist test test-agents test-install faults eval demo picture lint bench test-tools

build:
	$(call need,go)
	CGO_ENABLED=0 go build -trimpath -o goalrun .

# With cgo on, as it is by default beside a C compiler, Go would link Linux's C library.
install:
	$(call need,go)
	CGO_ENABLED=0 go install .

dist: $(NFPM)
	$(call need,go git)
	packaging/dist

test: test-tools $(PI)
	go test -race -timeout 30m ./...

# The other real agents are a large download, so they have a target of their own.
test-agents: test-tools $(AGENTS)
	go test -race -tags agents -timeout 60m -run '^TestAgents' ./internal/e2e

test-install: test-tools $(PI) dist
	go test -count 1 -tags install -run '^TestInstall' ./internal/e2e

faults: test-tools $(PI)
	GOALRUN_TEST_FAULTS=1000 go test -timeout 120m -run '^TestFaults' ./internal/e2e

# For example: make eval ARGS=-help
eval:
	$(call need,go git)
	go run ./internal/eval $(ARGS)

test-tools:
	$(call need,go git tmux npm $(RACE_CC), (the tests need go, git, tmux, npm and, on Linux, a C compiler))

demo: $(PI)
	$(call need,go git)
	@echo "Building goalrun. The first time, this takes a minute or two."
	@go run ./internal/e2e/demo

picture: $(PI)
	$(call need,go git tmux)
	go run ./internal/e2e/demo -picture docs/demo.svg

lint: $(PI) $(LINT)-$(LINT_VERSION).installed
	$(LINT) run --allow-parallel-runners --build-tags agents,install ./...
	PATH="$(CURDIR)/.tools/pi/node_modules/.bin:$$PATH" tsc --noEmit -p internal/profile
	GOOS=darwin GOARCH=arm64 go build -trimpath ./...
	GOOS=darwin GOARCH=arm64 go vet -trimpath -tags agents,install ./...

# One package at a time, so that no benchmark competes with another. For one: make bench BENCH=Echo
BENCH := .
bench: $(if $(filter . Agents%,$(BENCH)),$(AGENTS),$(PI))
	$(call need,go git tmux script)
	@uptime
	CGO_ENABLED=0 go test -p 1 -tags agents -run '^$$' -bench '$(BENCH)' -benchtime 30x -timeout 60m ./...
	@uptime

# Each folder of internal/e2e/pins is one pinned install. Its stamp is a copy of the pins,
# so that a checkout which only touches them installs nothing.
.tools/%/installed: internal/e2e/pins/%/package.json internal/e2e/pins/%/package-lock.json
	$(call need,npm)
	cmp -s $(lastword $^) $@ || { mkdir -p $(@D) && cp $^ $(@D) && cd $(@D) && npm ci --no-audit --no-fund --loglevel=error; }
	cp $(lastword $^) $@

PYTHON := python3
.tools/aider/installed: internal/e2e/pins/aider/requirements.txt
	$(call need,$(PYTHON))
	@$(PYTHON) -c 'import sys; (3, 10) <= sys.version_info < (3, 13) or sys.exit("aider needs Python 3.10 to 3.12: name one, as in make test-agents PYTHON=python3.12")'
	cmp -s $< $@ || { $(PYTHON) -m venv $(@D) && $(@D)/bin/pip install --quiet --disable-pip-version-check -r $<; }
	cp $< $@

$(LINT)-$(LINT_VERSION).installed:
	$(call need,go)
	GOBIN="$(CURDIR)/.tools/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)
	touch $@

$(NFPM):
	$(call need,go)
	GOBIN="$(CURDIR)/.tools/bin" go install github.com/goreleaser/nfpm/v2/cmd/nfpm@$(NFPM_VERSION)
	touch $@
