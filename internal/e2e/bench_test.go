package e2e

import (
	"math"
	"os"
	"strings"
	"testing"
	"time"

	"isrsh/internal/testkit"
)

func BenchmarkSelene(b *testing.B) {
	file := testkit.Corpus(b, "ibnetdiscover/selene-compute.txt")
	for b.Loop() {
		o := weigh(b, succeed, isrshCommand(b, "--fabric", file, "-c", ""))
		b.ReportMetric(o.took.Seconds(), "s")
		b.ReportMetric(o.peakMiB, "MiB")
	}
}

// BenchmarkStockTools runs each tool on ibsim and on our fabric by turns, and reports the best of three.
func BenchmarkStockTools(b *testing.B) {
	file := generated(b, "fattree3 24")
	for _, line := range []string{"ibnetdiscover", "opensm --once -R ftree --maxsmps 64"} {
		words := strings.Fields(line)
		b.Run(words[0], func(b *testing.B) {
			best := map[string]float64{"s-on-ibsim": math.Inf(1), "s-on-ours": math.Inf(1)}
			for range 3 {
				stock, ours := startIbsim(b, file), serveSim(b, "--fabric", file, "--sm", "disable")
				for unit, sim := range map[string]simulator{"s-on-ibsim": stock.simulator, "s-on-ours": ours.simulator} {
					best[unit] = min(best[unit], succeed(b, sim.command(b, words[0], words[1:]...)).took.Seconds())
				}
				stock.stop(os.Kill)
				ours.server.stop(os.Kill)
			}
			for unit, seconds := range best {
				b.ReportMetric(seconds, unit)
			}
		})
	}
}

func BenchmarkLoad(b *testing.B) {
	file := generated(b, "fattree3 36")
	for b.Loop() {
		start := time.Now()
		startIbsim(b, file).stop(os.Kill)
		b.ReportMetric(time.Since(start).Seconds(), "s-ibsim")
		b.ReportMetric(succeed(b, isrshCommand(b, "--fabric", file, "--sm", "disable", "-c", "")).took.Seconds(), "s-ours")
	}
}

// BenchmarkRefusal gives one topology over and over, to 300 MiB.
func BenchmarkRefusal(b *testing.B) {
	once := string(must(os.ReadFile(generated(b, "fattree3 36"))))
	text := strings.Repeat(once, 300<<20/len(once))
	for name, fabric := range map[string]string{"file": writeFile(b, "large.net", text), "pipe": "-"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				command := isrshCommand(b, "--fabric", fabric, "-c", "")
				command.Stdin = strings.NewReader(text)
				o := weigh(b, finish, command)
				wantAll(b, o.stderr, "larger than the limit of 256 MiB")
				b.ReportMetric(o.took.Seconds(), "s")
				b.ReportMetric(o.peakMiB, "MiB")
			}
		})
	}
}

// BenchmarkPingAll times the whole process: all 82,944 pairs of an ISR 9288, ten pings each.
func BenchmarkPingAll(b *testing.B) {
	for b.Loop() {
		b.ReportMetric(succeed(b, isrshCommand(b, "--model", "9288", "-c", "enable; utilities rdma-ping all")).took.Seconds(), "s")
	}
}
