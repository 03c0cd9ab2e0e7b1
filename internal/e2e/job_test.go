package e2e

import (
	"math"
	"os"
	"regexp"
	"testing"
	"time"

	"isrsh/internal/testkit"
)

// BenchmarkJobExplain times both commands by turns on a running switch, and reports the best of five.
// The job has 1,024 hosts; on Selene it has all 458 that are up, with 3,664 adapters.
func BenchmarkJobExplain(b *testing.B) {
	for _, c := range []struct {
		name, hosts string
		file        func(b *testing.B) string
	}{
		{"11664", "node[00000-01023]", func(b *testing.B) string { b.Helper(); return generated(b, "fattree3 36") }},
		{"1024", "node[00000-01023]", func(b *testing.B) string { b.Helper(); return generated(b, "fattree3 16") }},
		{"Selene", "luna-[0001-0560]", func(b *testing.B) string { b.Helper(); return testkit.Corpus(b, "ibnetdiscover/selene-compute.txt") }},
	} {
		b.Run(c.name, func(b *testing.B) {
			s := serve(b, b.TempDir(), "--fabric", c.file(b))
			s.run("config pm pm disable; config health background-check set disable")
			best := map[string]float64{"s-job": math.Inf(1), "s-check": math.Inf(1)}
			for range 5 {
				for unit, line := range map[string][2]string{"s-job": {"job explain " + c.hosts, "Placement:"}, "s-check": {"fabric check", "Fabric:"}} {
					start := time.Now()
					wantAll(b, finish(b, isrshCommand(b, "--state", s.state, "--connect", "-c", "enable; utilities "+line[0])).stdout, line[1])
					best[unit] = min(best[unit], time.Since(start).Seconds())
				}
			}
			s.stop(os.Kill)
			for unit, seconds := range best {
				b.ReportMetric(seconds, unit)
			}
		})
	}
}

func TestCongestionShowsInThePerformanceManager(t *testing.T) {
	t.Parallel()
	s := serve(t, t.TempDir(), "--model", "9024", "--http", ":0")
	s.run("emulator traffic add node[001-002] node003")
	shown := s.run("counters show node001 1")
	if !regexp.MustCompile(`PortXmitWait +[1-9]`).MatchString(shown) {
		t.Errorf("a sender has not waited:\n%s", shown)
	}
	page := s.metrics()
	for node, want := range map[string]string{"node001": "[1-9]", "node002": "[1-9]", "node003": "0\n"} {
		if !regexp.MustCompile(`isrsh_port_transmit_wait_ticks_total\{.*node="` + node + `.*\} ` + want).MatchString(page) {
			t.Errorf("the wait of %s is not %q", node, want)
		}
	}
}
