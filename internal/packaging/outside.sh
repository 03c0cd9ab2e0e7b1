#!/usr/bin/env bash
# Runs the examples of the six public packages from another module, which cannot import anything internal.
set -euo pipefail
source=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

packages=(commands partition qos shell sm traps)
for package in "${packages[@]}"; do
	mkdir "$package"
	cp "$source/$package/example_test.go" "$package"
	# go test only compiles an example that has no output to check.
	grep -q '// Output:' "$package/example_test.go" || { echo "the example of $package checks no output" >&2; exit 1; }
done

# With the checkout's sums, and the modules that building it has cached, no network is needed.
export GOPROXY=off GOWORK=off
go mod init example.com/outside 2>/dev/null
go mod edit -require isrsh@v0.0.0 -replace "isrsh=$source"
cp "$source/go.sum" .
go test -mod=mod -vet=off -count=1 -timeout 2m "$@" ./...
