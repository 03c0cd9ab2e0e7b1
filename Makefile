# Only Go is needed. Tests and benchmarks that lack a peer program skip and say so.

GO ?= go
TESTFLAGS ?=

.PHONY: run build install uninstall dist fuzz test lint bench soak docs clean

run: build
	@bin/isrsh $(ARGS)

build:
	@CGO_ENABLED=0 $(GO) build -trimpath -o bin/ ./cmd/...

PREFIX ?= /usr/local
ARCHS ?= amd64 arm64

# sudo often has no Go on its PATH; what was built before is then installed.
install: $(if $(shell command -v $(GO)),build)
install uninstall:
	@PREFIX='$(PREFIX)' DESTDIR='$(DESTDIR)' internal/packaging/install.sh $@

dist: build
	@GO='$(GO)' internal/packaging/dist.sh $(ARCHS)

test:
	$(GO) test -timeout 30m $(TESTFLAGS) ./...

# Its govet runs the analyzers of go vet.
lint:
	golangci-lint run ./...

# BENCH selects benchmarks by name.
BENCH ?= .
bench:
	$(GO) test -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 60m ./internal/e2e ./internal/ib/routing ./internal/inspect/shape ./internal/inspect/topodiff

# FUZZTIME is for each target, and FUZZ selects targets by name. A failure does not stop the rest.
FUZZTIME ?= 10s
FUZZ ?= .
fuzz:
	@failed=; for found in $$(grep -rEo --include='*_test.go' '^func Fuzz\w*' . | sed 's|/[^/]*:func |:|' | grep -E ':.*($(FUZZ))' | sort); do \
		echo "== $$found"; \
		$(GO) test -run '^$$' -fuzz "^$${found#*:}\$$" -fuzztime $(FUZZTIME) "$${found%:*}" || failed="$$failed $$found"; \
	done; [ -z "$$failed" ] || { echo "failed:$$failed"; exit 1; }

# SOAK is how long the faults go on, and SEED chooses them.
SOAK ?= 10m
SEED ?= 1
soak:
	$(GO) test -race -count=1 -v -timeout 0 ./internal/e2e -run '^TestSoak$$' -soak $(SOAK) -seed $(SEED)

# Writes what is made from the declarations.
docs:
	$(GO) test ./commands -run TestReference -update
	$(GO) test ./traps -run TestMIBIsCurrent -update
	$(GO) test ./internal/event -run TestManual -update

clean:
	rm -rf bin dist
