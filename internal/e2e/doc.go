// Package e2e tests and measures the built program as users run it, beside
// programs that we did not write. It holds only tests and benchmarks.
package e2e
