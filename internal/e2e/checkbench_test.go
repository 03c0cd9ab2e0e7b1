package e2e

import (
	"math"
	"os/exec"
	"testing"
	"time"

	"isrsh/internal/testkit"
)

// cost is the least that several runs took, in seconds on the clock and of the processor.
type cost struct{ wall, cpu float64 }

func newCost() cost { return cost{math.Inf(1), math.Inf(1)} }

// add runs commands in a row, with their output thrown away. A check that finds a fault has done its work.
func (c *cost) add(tb testing.TB, commands ...*exec.Cmd) {
	tb.Helper()
	start, cpu := time.Now(), time.Duration(0)
	for _, command := range commands {
		if err := command.Run(); command.ProcessState == nil || command.ProcessState.ExitCode() > 1 {
			tb.Fatalf("%q: %v", command.Args, err)
		}
		cpu += command.ProcessState.UserTime() + command.ProcessState.SystemTime()
	}
	c.wall, c.cpu = min(c.wall, time.Since(start).Seconds()), min(c.cpu, cpu.Seconds())
}

func (c cost) report(b *testing.B, name string) {
	b.Helper()
	b.ReportMetric(c.wall, "s-"+name)
	b.ReportMetric(c.cpu, "cpu-s-"+name)
}

// BenchmarkCheck takes the check's time as what it adds to a run that only brings the fabric up.
// A generated model is read as a live fabric is, with all its tables.
func BenchmarkCheck(b *testing.B) {
	for _, fabric := range []struct {
		name string
		find func(*testing.B) string
	}{
		{"Selene", func(b *testing.B) string { b.Helper(); return testkit.Corpus(b, "ibnetdiscover/selene-compute.txt") }},
		{"11664", func(b *testing.B) string { b.Helper(); return generated(b, "fattree3 36") }},
		{"11664-model", func(*testing.B) string { return "fattree:36:3" }},
	} {
		b.Run(fabric.name, func(b *testing.B) {
			file, up, both := fabric.find(b), newCost(), newCost()
			for range 3 {
				up.add(b, isrshCommand(b, "--fabric", file, "-c", ""))
				both.add(b, isrshCommand(b, "--fabric", file, "check"))
			}
			up.report(b, "up")
			cost{both.wall - up.wall, both.cpu - up.cpu}.report(b, "check")
		})
	}
}

// BenchmarkCheckOnIbsim times whole processes by turns, on 3,456 hosts that OpenSM manages.
func BenchmarkCheckOnIbsim(b *testing.B) {
	sim := startIbsim(b, generated(b, "fattree3 24"))
	manager := sim.command(b, "opensm", "-R", "ftree", "--maxsmps", "64", "--sweep", "0", "-d2", "-f", "stdout")
	manager.Env = append(manager.Env, "SIM_HOST=H-0002c90200200000")
	startDaemon(b, manager).await(b, "SUBNET UP")
	if serious, printed := checkOn(b, sim.simulator); serious != nil {
		b.Fatalf("%.3000s", printed)
	}
	stock, ours := newCost(), newCost()
	for range 3 {
		stock.add(b, sim.command(b, "ibnetdiscover"), sim.command(b, "iblinkinfo"), sim.command(b, "ibqueryerrors"), sim.command(b, "dump_fts"))
		ours.add(b, isrshCommand(b, "--fabric", "ibsim:"+string(sim.simulator), "check"))
	}
	stock.report(b, "stock")
	ours.report(b, "ours")
	b.ReportMetric(stock.wall/ours.wall, "times-faster")
}
