# Only Go is needed. Tests and benchmarks that lack a peer program skip and say so.

GO ?= go
TESTFLAGS ?=

.PHONY: run build test lint bench docs clean

run: build
	@bin/isrsh $(ARGS)

build:
	@CGO_ENABLED=0 $(GO) build -trimpath -o bin/ ./cmd/...

test:
	$(GO) test $(TESTFLAGS) ./...

lint:
	$(GO) vet ./...
	golangci-lint run ./...

# BENCH selects benchmarks by name.
BENCH ?= .
bench:
	$(GO) test -run '^$$' -bench '$(BENCH)' -benchtime 1x -timeout 60m ./internal/e2e

# Writes what is made from the declarations.
docs:
	$(GO) test ./commands -run TestReference -update
	$(GO) test ./traps -run TestMIBIsCurrent -update
	$(GO) test ./internal/event -run TestManual -update

clean:
	rm -rf bin
