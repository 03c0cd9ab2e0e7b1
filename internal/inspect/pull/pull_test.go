package pull_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/ib/topology"
	"isrsh/internal/inspect/drain"
	"isrsh/internal/inspect/pull"
	"isrsh/internal/testkit"
	"isrsh/internal/testkit/switchtest"
)

// ask checks a node, or some of its ports.
func ask(t *testing.T, s switchtest.Switch, live bool, name string, ports ...uint8) *pull.Answer {
	t.Helper()
	f := s.Fabric()
	q := pull.Question{Client: s.Client, Fabric: f, Config: s.Config.Config(), Manager: s.Manager.Snapshot(), Live: live}
	node := s.End(f.Directory, name).Node
	for _, port := range ports {
		q.Ports = append(q.Ports, topology.End{Node: node, Port: port})
	}
	if ports == nil {
		q.Nodes = []int{node}
	}
	answer, err := pull.Check(t.Context(), q)
	s.Must(err)
	return answer
}

func TestCheck(t *testing.T) {
	const fabric = "A-S A-T B-S B-T A-a B-b A-two B-two B-C C-c"
	for _, c := range []struct {
		script, node string
		ports        []uint8
		live         bool
		want         []string
	}{
		{node: "C", want: []string{"NOT SAFE", "1 host: c\n", "stop the jobs on c:"}},
		{node: "B", ports: []uint8{4}, want: []string{"1 adapter of two: two port 2", "8 host pairs"}},
		{node: "A", want: []string{"the master manager on A", "the master would be cut off"}},
		{node: "S", want: []string{"First:       utilities switch drain S\n"}},
		{node: "a", ports: []uint8{2}, want: []string{"UNKNOWN", "may have one in another"}},
		{script: "utilities switch drain T", node: "S", want: []string{"NOT SAFE", "12 host pairs", "it cannot be drained now"}},
		{script: "utilities switch drain S; emulator node down T", node: "S", want: []string{"NOT SAFE", "cuts off 1 host"}},
		{script: "emulator node mute c", node: "C", want: []string{"UNKNOWN", "the link at C port 2 is up, but"}},
		{script: "utilities switch drain S; emulator node mute c", node: "S", want: []string{" SAFE: it cuts off no"}},
		{script: "utilities switch drain S", node: "S", live: true, want: []string{" SAFE: it cuts off no", "an earlier one may have left some"}},
		{script: "utilities switch drain S; config sm sm-info mode set disable", node: "S", live: true, want: []string{"UNKNOWN", "adaptive routing cannot be read"}},
		// The settings are no evidence: with the manager off, the tables stay as they are.
		{script: "config sm sm-info mode set disable; utilities switch drain S", node: "S", want: []string{"NOT SAFE", "nothing would repair", "moves no route"}},
		{script: "config sm adaptive-routing enable", node: "S", want: []string{"2 adaptive groups"}},
	} {
		s := switchtest.Start(t, hardwaretest.Sketch(fabric))
		s.Run(c.script)
		var text strings.Builder
		answer := ask(t, s, c.live, c.node, c.ports...)
		answer.WriteText(&text)
		if slices.ContainsFunc(c.want, func(part string) bool { return !strings.Contains(text.String(), part) }) || answer.Safe != (answer.Err() == nil) {
			t.Errorf("%q, %s %v: want %q in\n%s", c.script, c.node, c.ports, c.want, &text)
		}
	}
}

// Switches above the leaves are drained at random, neighbours too, for as long as that is allowed.
// Nothing may cross any of them, and pulling one must cost what was foreseen.
func TestDrainedSwitchesCarryNothing(t *testing.T) {
	testkit.LongComputation(t)
	for seed, engine := range []string{"balanced-routing", "rearrangeable", "up-down", "deadlock-free"} {
		g, err := topology.FatTree(6, 3)
		if err != nil {
			t.Fatal(err)
		}
		s, dice := switchtest.Start(t, g), rand.New(rand.NewPCG(uint64(seed), 0))
		s.Run("config sm sm-info algorithm set " + engine + "; config sm adaptive-routing enable; emulator ipoib up node[001-054]")
		f := s.Fabric()
		switches := f.Subnet.Switches()
		dice.Shuffle(len(switches), func(i, j int) { switches[i], switches[j] = switches[j], switches[i] })
		var drained []string
		for _, node := range switches {
			if len(drained) < 10 && drain.CheckSwitches(f.Directory, s.Config.Config(), []int{node}, false) == nil {
				drained = append(drained, f.Handle(node))
				s.Run("utilities switch drain " + f.Handle(node))
			}
		}
		for _, script := range []string{"", "config sm sm-info sm-initiate-fabric-configuration set"} {
			s.Run(script + "; utilities route verify")
			for _, name := range drained {
				if a := ask(t, s, false, name); !a.Safe {
					t.Errorf("%s, %q: of the drained %v, %s is %s: %v", engine, script, drained, name, a.Verdict, a.Reasons)
				}
			}
		}
		a := ask(t, s, false, drained[0])
		s.Run("emulator node down " + drained[0])
		routes := s.Manager.Snapshot().Routing
		if got, want := fmt.Sprint(routes.Report.MaxLoad, routes.Written.Entries), fmt.Sprint(a.LoadAfter, a.Moved+a.Cleared); got != want || len(drained) < 10 {
			t.Errorf("%s: with %d drained, load and entries are %s, and were foreseen as %s", engine, len(drained), got, want)
		}
	}
}
