package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"isrsh/internal/format/topofile"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/testkit"
)

// shiftOf returns the most flows on one link between switches under any shift of the hosts in the order of their names.
func shiftOf(tb testing.TB, export string) (most int) {
	tb.Helper()
	g, tables := readGraph(tb, filepath.Join(export, "subnet.lst")), topofile.Tables{}
	text, _ := os.ReadFile(filepath.Join(export, "fdbs"))
	if _, err := tables.Read("fdbs", strings.NewReader(string(text))); err != nil {
		tb.Fatal(err)
	}
	hosts := slices.DeleteFunc(slices.Clone(g.Nodes), func(n topology.Node) bool { return n.Type != mad.Adapter })
	slices.SortFunc(hosts, func(a, b topology.Node) int { return strings.Compare(a.Description, b.Description) })
	flows := make([][64]int, len(g.Nodes))
	for shift := 1; shift < len(hosts); shift++ {
		clear(flows)
		for i := range hosts {
			lid := hosts[(i+shift)%len(hosts)].LID()
			for at, _ := hosts[i].Ports[1].Peer(); g.Nodes[at.Node].IsSwitch(); {
				port := tables[g.Nodes[at.Node].GUID].Ports[lid]
				flows[at.Node][port]++
				most = max(most, flows[at.Node][port])
				at, _ = g.Nodes[at.Node].Ports[port].Peer()
			}
		}
	}
	return most
}

var mostPairs = regexp.MustCompile(`pairs, most (\d+)`)

// BenchmarkQuality lets each manager route the same fabric, and reads the tables back. EFI is the most host pairs on one link.
func BenchmarkQuality(b *testing.B) {
	for _, c := range []struct{ fabric, ours, theirs string }{
		{"fattree2 24", "rearrangeable", "ftree"}, {"fattree3 24", "rearrangeable", "ftree"}, {"fattree3 24 --drop 69", "rearrangeable", "dfsssp"},
		{"fattree3 24 --drop 69", "balanced-routing", "dfsssp"},
		{"psmn-x5.txt", "balanced-routing", "dfsssp"}, {"topograph-example.txt", "balanced-routing", "dfsssp"}, {"selene-compute.txt", "balanced-routing", "minhop"},
		{"torus 6 6 6 4", "balanced-routing", "nue"}, {"random 128 8 1000 7", "deadlock-free", "nue"},
	} {
		b.Run(c.fabric, func(b *testing.B) {
			file := dumpOrGenerated(b, c.fabric)
			for _, engine := range []string{c.ours, c.theirs} {
				s, start := serveSim(b, "--fabric", file, "--sm", "disable"), time.Now()
				if engine == c.ours {
					s.server.run(startWith(engine))
				} else {
					s.run(b, "opensm --once --maxsmps 64 -R "+engine)
				}
				b.ReportMetric(time.Since(start).Seconds(), "s-"+engine)
				var efi float64
				export := b.TempDir()
				verdict := finish(b, isrshCommand(b, "--state", s.server.state, "-c", "enable; utilities; route export "+export+"; route verify")).stdout
				_, _ = fmt.Sscan(mostPairs.FindStringSubmatch(verdict)[1], &efi)
				b.ReportMetric(efi, "EFI-"+engine)
				b.ReportMetric(float64(strings.Count(verdict, "FOUND")), "loop-"+engine)
				if strings.HasPrefix(c.fabric, "fattree") {
					b.ReportMetric(float64(shiftOf(b, export)), "shift-"+engine)
				}
				s.server.stop(os.Kill)
			}
		})
	}
}

// BenchmarkRepairQuality reports the most host pairs on one link before and after one change, and the entries that it moves.
func BenchmarkRepairQuality(b *testing.B) {
	for _, c := range []struct{ fabric, change string }{
		{"dragonfly 33 8 4", "emulator link down g3l3 9"},
		{"dragonfly 9 8 8", "emulator link down g3s3 9"},
		{"dragonfly 65 16 4", "emulator link down g3l3 9"},
		{"fattree3 24", "emulator link down pod03-spine03 22"},
		{"torus 6 6 6 4", "emulator link down torus-3-2-2 6"},
		{"torus 6 6 6 4", "emulator link down torus-4-4-3 6"},
		{"topograph-example.txt", "utilities port drain A10-P1-IBSPINE-04 19"},
	} {
		b.Run(c.fabric, func(b *testing.B) {
			file := dumpOrGenerated(b, c.fabric)
			for b.Loop() {
				lines := strings.Split(strings.TrimSpace(isrsh(b, "--fabric", file, "--json", "-c", "routing show; enable; "+c.change+"; routing show")), "\n")
				var before, after struct {
					Result struct {
						Load    float64 `json:"max_load"`
						Bound   float64 `json:"load_lower_bound"`
						Entries float64 `json:"last_change_entries"`
					}
				}
				if json.Unmarshal([]byte(lines[0]), &before) != nil || json.Unmarshal([]byte(lines[len(lines)-1]), &after) != nil {
					b.Fatal(lines)
				}
				b.ReportMetric(before.Result.Load, "before")
				b.ReportMetric(after.Result.Load, "after")
				b.ReportMetric(after.Result.Bound, "bound")
				b.ReportMetric(after.Result.Entries, "entries")
				b.ReportMetric(100*after.Result.Entries/before.Result.Entries, "%entries")
			}
		})
	}
}

func dumpOrGenerated(b *testing.B, fabric string) string {
	b.Helper()
	if strings.HasSuffix(fabric, ".txt") {
		return testkit.Corpus(b, "ibnetdiscover/"+fabric)
	}
	return generated(b, fabric)
}
