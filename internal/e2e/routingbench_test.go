package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"isrsh/internal/emulator/hardware"
	"isrsh/internal/format/topofile"
	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
)

func startWith(engine string) string {
	return "enable; config sm; begin; sm-info algorithm set " + engine + "; sm-info mode set enable; commit"
}

// logTime returns when OpenSM last logged a line with text.
func logTime(tb testing.TB, log, text string) time.Time {
	tb.Helper()
	found := regexp.MustCompile(`(?m)^(\w+ +\d+ [\d:]+) (\d{6}) .*`+text).FindAllStringSubmatch(log, -1)
	if found == nil {
		tb.Fatalf("OpenSM did not log %q", text)
	}
	last := found[len(found)-1]
	when, _ := time.Parse("Jan 02 15:04:05.000000", last[1]+"."+last[2])
	return when
}

func readGraph(tb testing.TB, file string) *topology.Graph {
	tb.Helper()
	text, _ := os.ReadFile(file)
	g, _, err := topofile.Read(file, strings.NewReader(string(text)))
	if err != nil {
		tb.Fatal(err)
	}
	return g
}

func BenchmarkColdStart(b *testing.B) {
	file := generated(b, "fattree3 36")
	for b.Loop() {
		sim := startIbsim(b, file)
		peer := weigh(b, succeed, sim.command(b, "opensm", "--once", "-R", "ftree", "--maxsmps", "64", "-f", "stdout"))
		b.ReportMetric(peer.took.Seconds(), "s-opensm")
		b.ReportMetric(peer.peakMiB, "MiB-opensm")
		b.ReportMetric(logTime(b, peer.stdout, "tables configured").Sub(logTime(b, peer.stdout, "Entering MASTER state")).Seconds(), "s-opensm-routing")
		sim.stop(os.Kill)

		for _, engine := range []string{"rearrangeable", "balanced-routing"} {
			ours := weigh(b, succeed, isrshCommand(b, "--fabric", file, "--sm", "disable", "-c", startWith(engine)))
			b.ReportMetric(ours.took.Seconds(), "s-"+engine)
			b.ReportMetric(ours.peakMiB, "MiB-"+engine)
		}
		sim = startIbsim(b, file)
		onIbsim := weigh(b, succeed, isrshCommand(b, "--fabric", "ibsim:"+string(sim.simulator), "--sm", "disable", "-c", startWith("rearrangeable")))
		b.ReportMetric(onIbsim.took.Seconds(), "s-ours-on-ibsim")
		b.ReportMetric(onIbsim.peakMiB, "MiB-ours-on-ibsim")
		sim.stop(os.Kill)

		g, lid := readGraph(b, file), uint16(0)
		for _, port := range g.EndPorts() {
			lid++
			port.LID = lid
		}
		start := time.Now()
		plan, err := routing.Compute(routing.Request{Graph: g, Engine: routing.Rearrangeable})
		if b.ReportMetric(time.Since(start).Seconds(), "s-ours-routing"); err != nil || plan.Verify().Err() != nil {
			b.Fatal("the routes are not sound")
		}
		b.ReportMetric(time.Since(start).Seconds(), "s-ours-routing+check")
	}
}

func BenchmarkFullSubnet(b *testing.B) {
	for b.Loop() {
		o := weigh(b, succeed, isrshCommand(b, "--fabric", "fattree:56:3", "-c", ""))
		b.ReportMetric(o.took.Seconds(), "s")
		b.ReportMetric(o.peakMiB, "MiB")
	}
}

// BenchmarkGrowth starts fat trees from 1,000 to 40,000 hosts, and sets time and memory against the size of their forwarding tables.
func BenchmarkGrowth(b *testing.B) {
	for _, radix := range []int{16, 24, 36, 46, 54} {
		hosts, switches := radix*radix*radix/4, 5*radix*radix/4
		b.Run(fmt.Sprint(hosts), func(b *testing.B) {
			for b.Loop() {
				o, entries := weigh(b, succeed, isrshCommand(b, "--fabric", fmt.Sprintf("fattree:%d:3", radix), "-c", "")), float64(switches*(hosts+switches))
				b.ReportMetric(o.took.Seconds(), "s")
				b.ReportMetric(o.peakMiB, "MiB")
				b.ReportMetric(o.took.Seconds()*1e9/entries, "ns/entry")
				b.ReportMetric(o.peakMiB*(1<<20)/entries, "B/entry")
			}
		})
	}
}

// BenchmarkLoss lets each manager bring an ISR 9096 up while a fifth of all datagrams are lost each way, and then pulls a cable.
// A manager that is not done within the limit gets that as its time.
func BenchmarkLoss(b *testing.B) {
	const limit = 2 * time.Minute
	for name, command := range map[string]func(simulator) *exec.Cmd{
		"opensm": func(sim simulator) *exec.Cmd {
			return sim.command(b, "opensm", "--maxsmps", "64", "-d2", "-f", "stdout")
		},
		"ours": func(sim simulator) *exec.Cmd {
			return isrshCommand(b, "--fabric", "ibsim:"+string(sim), "--state", b.TempDir(), "serve", "--telnet", ":0")
		},
	} {
		g := chassis.Model{Number: 9096}.Build()
		sim := startWatchedSim(b, g.Clone())
		// allReach asks the hardware whether a packet gets from each host to each other.
		allReach := func() bool {
			hosts := naming.New(g, 0, nil).HostsByName()
			return !slices.ContainsFunc(hosts, func(from topology.End) bool {
				return slices.ContainsFunc(hosts, func(to topology.End) bool {
					return from != to && sim.hardware.Transfer(hardware.Flow{From: from, To: to}, 1).Loss != ""
				})
			})
		}
		await := func(unit string) bool {
			start := time.Now()
			for !allReach() && time.Since(start) < limit {
				time.Sleep(50 * time.Millisecond)
			}
			b.ReportMetric(time.Since(start).Seconds(), unit+"-"+name)
			return time.Since(start) < limit
		}
		sim.hardware.SetLoss(20, 1)
		manager := startDaemon(b, command(sim.simulator))
		if await("s-up") {
			time.Sleep(30 * time.Second) // a manager looks again after its first sweep
			if err := sim.hardware.SetPlugged(topology.End{Node: 1, Port: 1}, false); err != nil || allReach() {
				b.Fatalf("the cable carried no route: %v", err)
			}
			await("s-rerouted")
		}
		manager.stop(os.Kill)
		if name == "ours" {
			alarms := isrsh(b, "--state", manager.Args[4], "--sm", "disable", "-c", "events show")
			b.ReportMetric(float64(strings.Count(alarms, "node-down")), "node-down-ours")
		}
	}
}
