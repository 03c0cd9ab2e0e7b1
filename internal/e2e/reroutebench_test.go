package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"isrsh/internal/emulator/hardware"
	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
)

// failuresEach is how many failures of one kind a manager meets, one on top of the other and each in another pod.
const failuresEach = 5

func deadLink(i int) (leaf string, port uint8) {
	return fmt.Sprintf("pod%02d-leaf00", i+1), uint8(14 + i)
}

func BenchmarkDeadLink(b *testing.B) {
	compareReroutes(b, func(g *topology.Graph, fabric *hardware.Network, i int) func() {
		leaf, port := deadLink(i)
		cable := hardwaretest.Port(g, leaf, port)
		return func() {
			if err := fabric.SetPlugged(cable, false); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func BenchmarkDeadSpine(b *testing.B) { compareReroutes(b, deadSwitch("pod%02[1]d-spine%02[1]d")) }

func BenchmarkDeadCore(b *testing.B) { compareReroutes(b, deadSwitch("core%02[1]d-%02[1]d")) }

func BenchmarkDeadLeaf(b *testing.B) { compareReroutes(b, deadSwitch("pod%02[1]d-leaf%02[1]d")) }

// failure prepares the i-th failure of a kind, and returns what makes it happen.
type failure func(g *topology.Graph, fabric *hardware.Network, i int) func()

func deadSwitch(nameFormat string) failure {
	return func(g *topology.Graph, fabric *hardware.Network, i int) func() {
		node := hardwaretest.Port(g, fmt.Sprintf(nameFormat, i+1), 1).Node
		return func() { fabric.SetPower(node, false) }
	}
}

// compareReroutes times each manager behind the same simulator, from a failure until the last table is written.
// It reports the median time, and the most entries changed and blocks written.
func compareReroutes(b *testing.B, prepare failure) {
	b.Helper()
	g := readGraph(b, generated(b, "fattree3 24"))
	for _, name := range []string{"ours", "opensm"} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				began, sim := time.Now(), startWatchedSim(b, g.Clone())
				manager := startManager(b, name, sim.simulator)
				untilRest(b, sim, manager, began)
				var took []time.Duration
				entries, blocks, before := 0, 0, readTables(b, sim)
				for i := range failuresEach {
					fail, written := prepare(g, sim.hardware, i), sim.blocksWritten()
					runtime.GC() // or the simulator would collect the garbage of the checks on the manager's time
					failed := time.Now()
					fail()
					took = append(took, untilRest(b, sim, manager, failed))
					after := readTables(b, sim)
					wantAllReached(b, g, sim.hardware, after.Graph)
					entries = max(entries, routing.Differences(before.TablesFor(after.Graph), after.Tables))
					blocks, before = max(blocks, sim.blocksWritten()-written), after
				}
				b.Log(took)
				b.ReportMetric(medianMs(took), "ms")
				b.ReportMetric(float64(entries), "entries")
				b.ReportMetric(float64(blocks), "blocks")
				manager.stop(os.Kill)
			}
		})
	}
}

// untilRest is untilLastTable for a manager that may compute for seconds without a datagram, as OpenSM does.
func untilRest(tb testing.TB, sim *watchedSim, manager *daemon, start time.Time) time.Duration {
	tb.Helper()
	const idleCPU = 0.025
	for {
		took, cpu := sim.untilLastTable(tb, start), manager.cpuSeconds()
		time.Sleep(time.Second / 2)
		if manager.cpuSeconds()-cpu < idleCPU && sim.untilLastTable(tb, start) == took {
			return took
		}
	}
}

func startManager(tb testing.TB, name string, sim simulator) *daemon {
	tb.Helper()
	if name == "ours" {
		return serve(tb, tb.TempDir(), "--fabric", "ibsim:"+string(sim)).daemon
	}
	peer := startDaemon(tb, sim.command(tb, "opensm", "--maxsmps", "64", "-d2", "-f", "stdout"))
	peer.await(tb, "SUBNET UP")
	return peer
}

func medianMs(took []time.Duration) float64 {
	return slices.Sorted(slices.Values(took))[len(took)/2].Seconds() * 1000
}

// readTables reads the fabric and its forwarding tables by a port that is not watched.
func readTables(tb testing.TB, sim *watchedSim) *routing.Plan {
	tb.Helper()
	port := must(sim.hardware.Attach(sim.home))
	defer port.Close()
	client := mad.NewClient(port)
	subnet := must(discover.Scan(tb.Context(), client, discover.Options{}))
	return &routing.Plan{Graph: subnet.Graph, Tables: must(subnet.LinearTables(tb.Context(), client, subnet.Switches()))}
}

// wantAllReached has the hardware carry a packet from each leaf to each host that is left. A
// leaf's hosts share its table, so they take turns to send.
func wantAllReached(tb testing.TB, g *topology.Graph, fabric *hardware.Network, left *topology.Graph) {
	tb.Helper()
	var hosts []topology.End
	byLeaf := map[int][]topology.End{}
	for end, port := range g.EndPorts() {
		if _, isLeft := left.Find(g.Nodes[end.Node].GUID); isLeft && g.Nodes[end.Node].IsHost() {
			leaf, _ := port.Peer()
			hosts, byLeaf[leaf.Node] = append(hosts, end), append(byLeaf[leaf.Node], end)
		}
	}
	for _, senders := range byLeaf {
		for i, to := range hosts {
			from := senders[i%len(senders)]
			if from == to {
				from = senders[(i+1)%len(senders)]
			}
			if loss := fabric.Transfer(hardware.Flow{From: from, To: to}, 1).Loss; loss != "" {
				tb.Fatalf("%s does not reach %s: %s", g.Nodes[from.Node].Description, g.Nodes[to.Node].Description, loss)
			}
		}
	}
}

// BenchmarkDeadLinkInProcess pulls the cables of BenchmarkDeadLink on our own emulator, and reports what routing show says.
func BenchmarkDeadLinkInProcess(b *testing.B) {
	file := generated(b, "fattree3 24")
	for b.Loop() {
		ours := atTerminal(b, isrshCommand(b, "--fabric", file))
		ours.send("enable\r").expect("# ")
		var took []time.Duration
		entries := 0
		for i := range failuresEach {
			leaf, port := deadLink(i)
			ours.send(fmt.Sprintf("emulator link down %s %d\r", leaf, port)).expect("# ")
			change := lastChange(b, ours.send("routing show | json | no-more\r").expect("\n}"))
			ours.expect("# ")
			entries, took = max(entries, change.Entries), append(took, change.took())
		}
		b.ReportMetric(medianMs(took), "ms")
		b.ReportMetric(float64(entries), "entries")
	}
}

type tableChange struct {
	Entries int     `json:"last_change_entries"`
	Seconds float64 `json:"last_change_seconds"`
}

func (c tableChange) took() time.Duration { return time.Duration(c.Seconds * float64(time.Second)) }

// lastChange reads the JSON of routing show.
func lastChange(tb testing.TB, text string) tableChange {
	tb.Helper()
	var shown struct{ Result tableChange }
	if err := json.Unmarshal([]byte(text[strings.IndexByte(text, '{'):]), &shown); err != nil {
		tb.Fatal(err)
	}
	return shown.Result
}
