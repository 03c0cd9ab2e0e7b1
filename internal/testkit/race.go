package testkit

import (
	"runtime/debug"
	"slices"
	"testing"
)

// Racing reports whether the tests were built with the race detector.
func Racing() bool {
	info, _ := debug.ReadBuildInfo()
	return slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// LongComputation skips a test under the race detector, which would make it ten times slower and learn nothing:
// the test starts no goroutine, or only those that quicker tests start too. CI runs its package again without the detector.
func LongComputation(tb testing.TB) {
	tb.Helper()
	if Racing() {
		tb.Skip("skipped: a long computation, which runs without the race detector")
	}
}
