package e2e

import (
	"testing"

	"isrsh/internal/testkit"
)

func BenchmarkSelene(b *testing.B) {
	file := testkit.Corpus(b, "ibnetdiscover/selene-compute.txt")
	for b.Loop() {
		o := succeed(b, isrshCommand(b, "--fabric", file, "-c", ""))
		b.ReportMetric(o.took.Seconds(), "s")
		b.ReportMetric(o.peakMiB, "MiB")
	}
}
