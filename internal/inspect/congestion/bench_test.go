package congestion

import (
	"testing"

	"isrsh/internal/ib/topology"
)

func BenchmarkShifts(b *testing.B) {
	n, _ := routed(must(topology.FatTree(24, 3)))
	study := Study{Network: n, Pattern: must(Shifts(n.Hosts(), 1, 3455))}
	for b.Loop() {
		must(study.Run(b.Context(), nil))
	}
}
