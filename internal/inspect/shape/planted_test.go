package shape

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/internal/testkit"
)

// trial plants faults in a copy of a fabric, each on nodes that no other fault touches.
type trial struct {
	*site
	*subject
	random  *rand.Rand
	touched map[int]bool
	gone    []int
	planted []planted
}

// planted is a fault, and the nodes of which its finding must name one.
type planted struct {
	kind  string
	code  health.Code
	nodes []int
}

// subject is a fabric to plant faults in, and its ordinary parts.
type subject struct {
	graph *topology.Graph
	base  *Shape
	// uplinks are by their lower end.
	uplinks []topology.End
	hosts   []naming.Host
}

func newSubject(g *topology.Graph) *subject {
	s := &subject{graph: g, base: infer(g)}
	type class struct{ level, uplinks int }
	var ups [][]topology.End
	counts := map[class]int{}
	for node := range g.Nodes {
		var up []topology.End
		for port, peer := range g.Nodes[node].Links() {
			if g.Nodes[node].IsSwitch() && s.base.Levels[peer.Node] > s.base.Levels[node] {
				up = append(up, topology.End{Node: node, Port: port})
			}
		}
		ups = append(ups, up)
		counts[class{s.base.Levels[node], len(up)}]++
	}
	for node, up := range ups {
		// Selene's management spines have as many uplinks as the others, to half of the switches.
		far := distinct(each(up, func(e topology.End) int { peer, _ := g.Port(e).Peer(); return peer.Node }))
		if counts[class{s.base.Levels[node], len(up)}] > 2 && (s.base.Levels[node] == 0 || len(far) == len(up)) {
			s.uplinks = append(s.uplinks, up...)
		}
	}
	hosts := viewOf(g).Hosts()
	usual, _ := commonest(each(hosts, func(h naming.Host) int { return len(h.Nodes) }))
	s.hosts = only(hosts, func(h naming.Host) bool { return len(h.Nodes) == usual })
	return s
}

func (t *trial) far(e topology.End) topology.End {
	peer, _ := t.graph.Port(e).Peer()
	return peer
}

func (t *trial) uplink() topology.End { return t.uplinks[t.random.IntN(len(t.uplinks))] }

// adapters returns the leaves' ends of a host's cables, in a random order.
func (t *trial) adapters() []topology.End {
	ends := each(t.subject.hosts[t.random.IntN(len(t.subject.hosts))].Nodes, func(node int) topology.End {
		return t.far(topology.End{Node: node, Port: t.graph.Nodes[node].FirstPort()})
	})
	t.random.Shuffle(len(ends), func(i, j int) { ends[i], ends[j] = ends[j], ends[i] })
	return ends
}

// claim notes a fault at some cables, unless another is at one of their switches.
func (t *trial) claim(kind string, code health.Code, ends ...topology.End) bool {
	var nodes []int
	for _, e := range ends {
		if e.Port == 0 {
			return false
		}
		if nodes = append(nodes, e.Node); t.graph.Port(e).Linked() {
			nodes = append(nodes, t.far(e).Node)
		}
	}
	if slices.ContainsFunc(nodes, func(node int) bool { return t.touched[node] }) {
		return false
	}
	for _, node := range nodes {
		t.touched[node] = true
	}
	t.planted = append(t.planted, planted{kind, code, nodes})
	return true
}

// spare returns the last port of a switch that takes a cable, if it is free.
func (t *trial) spare(node int) topology.End {
	end := topology.End{Node: node, Port: uint8(sockets(&t.Nodes[node]))}
	if t.Port(end).Linked() {
		end.Port = 0
	}
	return end
}

var faultKinds = []string{"slow host", "slow uplink", "pulled uplink", "plug on a neighbour", "plug in a wrong pod", "loop", "swapped uplinks",
	"crossed uplinks", "swapped rails", "adapter on a wrong leaf", "missing adapter"}

// plant tries once, at a random place.
func (t *trial) plant(kind string) {
	a, b, levels := t.uplink(), t.uplink(), t.base.Levels
	beside := levels[a.Node] == levels[b.Node] && a.Node != b.Node && t.far(a).Node != t.far(b).Node
	switch kind {
	case "slow uplink":
		if t.claim(kind, health.LinkSlow, a) {
			t.slow(a, mad.Width4X, t.Port(a).Speed-1)
		}
	case "pulled uplink":
		if t.claim(kind, health.UplinksMissing, a) {
			t.Disconnect(a)
		}
	case "plug on a neighbour":
		if to := t.spare(b.Node); beside && t.claim(kind, health.LinkMisplaced, a, to) {
			t.move(t.far(a), to)
		}
	case "plug in a wrong pod":
		if to := t.spare(t.far(b).Node); beside && levels[a.Node] == 0 && t.base.Pods[a.Node] != t.base.Pods[b.Node] && t.claim(kind, health.LinkMisplaced, a, to) {
			t.move(t.far(a), to)
		}
	case "loop":
		if to := t.spare(a.Node); t.claim(kind, health.LinkMisplaced, a, to) {
			t.move(t.far(a), to)
		}
	case "swapped uplinks":
		if beside && t.claim(kind, health.LinkMisplaced, a, b) {
			t.swap(t.far(a), t.far(b))
		}
	case "crossed uplinks":
		if beside && t.claim(kind, health.LinkMisplaced, a, b) {
			t.swap(t.far(a), b)
		}
	case "slow rail", "lost leaves", "lost spines", "lost core switches":
		t.plantLarge(kind)
	default:
		t.plantAtHost(kind, t.adapters())
	}
}

func (t *trial) plantAtHost(kind string, ends []topology.End) {
	switch {
	case kind == "slow host":
		if t.claim(kind, health.LinkSlow, ends[0]) {
			t.slow(ends[0], mad.Width4X, mad.SDR)
		}
	case len(ends) == 1:
	case kind == "swapped rails":
		if t.claim(kind, health.RailMismatch, ends...) {
			t.swap(ends[0], ends[1])
		}
	case kind == "adapter on a wrong leaf":
		if to := t.spare(ends[1].Node); to.Port != 0 && t.claim(kind, health.RailMismatch, ends...) {
			t.move(ends[0], to)
		}
	case t.claim(kind, health.AdapterMissing, ends...):
		t.gone = append(t.gone, t.far(ends[0]).Node)
	}
}

// tally counts a fault as found if a new finding has its code and names one of its nodes. Any further new finding is false.
type tally struct {
	// noted counts those of the found that got only an INFO.
	planted, found, noted, wrong int
	notes                        []string
}

func (y *tally) run(s *subject, seed uint64, kinds ...string) {
	t := &trial{site: &site{Graph: s.graph.Clone()}, subject: s, random: rand.New(rand.NewPCG(seed, 18)), touched: map[int]bool{}}
	for _, f := range s.base.Findings {
		for _, guid := range f.Nodes {
			node, _ := s.graph.Find(guid)
			t.touched[node] = true
		}
	}
	for _, kind := range kinds {
		for before, tries := len(t.planted), 0; len(t.planted) == before && tries < 50; tries++ {
			t.plant(kind)
		}
	}
	if t.planted == nil {
		return
	}
	findings := only(infer(t.without(t.gone...)).Findings, func(f health.Finding) bool { return !slices.ContainsFunc(s.base.Findings, f.Same) })
	for _, p := range t.planted {
		y.planted++
		i := slices.IndexFunc(findings, func(f health.Finding) bool {
			return f.Code.Name == p.code.Name && slices.ContainsFunc(p.nodes, func(node int) bool { return slices.Contains(f.Nodes, s.graph.Nodes[node].GUID) })
		})
		if i < 0 {
			y.notes = append(y.notes, fmt.Sprintf("seed %d missed %s at %q", seed, p.kind, each(p.nodes, func(node int) string { return s.graph.Nodes[node].Description })))
			continue
		}
		if findings[i].Code.Severity == event.Info {
			y.noted++
		}
		y.found, findings = y.found+1, slices.Delete(findings, i, i+1)
	}
	for _, f := range findings {
		y.wrong, y.notes = y.wrong+1, append(y.notes, fmt.Sprintf("seed %d false: %s", seed, f.Cause))
	}
}

// plantAll plants each kind alone, and five of the small kinds at once, so many times.
func plantAll(g *topology.Graph, rounds int) (single, several tally) {
	s := newSubject(g)
	for round := range rounds {
		for i, kind := range faultKinds {
			seed := uint64(round*len(faultKinds) + i)
			single.run(s, seed, kind)
			if i < len(largeKinds) {
				single.run(s, seed, largeKinds[i])
			}
			order := rand.New(rand.NewPCG(seed, 5)).Perm(len(faultKinds))
			several.run(s, seed, each(order[:5], func(k int) string { return faultKinds[k] })...)
		}
	}
	return single, several
}

var subjects = []struct {
	name  string
	build func() *topology.Graph
}{
	{"two levels", func() *topology.Graph { return twoLevels(12, 6, 6, 2).Graph }},
	{"fattree:8:3", func() *topology.Graph { return hardwaretest.FatTree(8, 3) }},
	{"unequal pods", func() *topology.Graph { return threeLevels(5, 4, 6, 3, 6, 4).Graph }},
	{"four levels", func() *topology.Graph { return deepTree(3, 4).Graph }},
	{"rails", func() *topology.Graph { return railed(3, 8, 4).Graph }},
	{"dragonfly+", func() *topology.Graph { return dragonfly(6, 4, 4).Graph }},
	{name: "ibnetdiscover/topograph-example.txt"},
	{name: "ibsim-net/k-4-n-3-Full.topo"},
	{name: "ibnetdiscover/selene-compute.txt"},
}

func graphOf(tb testing.TB, subject int) *topology.Graph {
	tb.Helper()
	if subjects[subject].build == nil {
		return corpus(tb, subjects[subject].name)
	}
	return subjects[subject].build()
}

func TestPlantedFaults(t *testing.T) {
	testkit.LongComputation(t)
	for i, subject := range subjects {
		t.Run(subject.name, func(t *testing.T) {
			var single, several tally
			if g := graphOf(t, i); len(g.Nodes) < 1000 {
				single, several = plantAll(g, 1+400/len(g.Nodes))
			} else {
				s := newSubject(g)
				several.run(s, 1, slices.Repeat(faultKinds, 3)...)
				for _, kind := range largeKinds {
					single.run(s, 1, kind)
				}
			}
			t.Logf("alone: %d of %d found, %d false; several at once: %d of %d found, %d false",
				single.found, single.planted, single.wrong, several.found, several.planted, several.wrong)
			for _, note := range append(single.notes, several.notes...) {
				t.Error(note)
			}
			if several.planted < 30 {
				t.Errorf("only %d faults were planted", several.planted)
			}
		})
	}
}

// BenchmarkPlantedFaults is a larger run of the same, for its counts.
func BenchmarkPlantedFaults(b *testing.B) {
	for i, subject := range subjects {
		b.Run(subject.name, func(b *testing.B) {
			g, rounds := graphOf(b, i), 40
			if len(g.Nodes) >= 1000 {
				rounds = 8
			}
			var single, several tally
			for b.Loop() {
				single, several = plantAll(g, rounds)
			}
			b.ReportMetric(float64(single.planted+several.planted), "planted")
			b.ReportMetric(float64(single.found+several.found), "found")
			b.ReportMetric(float64(single.noted+several.noted), "noted")
			b.ReportMetric(float64(single.wrong+several.wrong), "false")
			for _, note := range append(single.notes, several.notes...) {
				b.Log(note)
			}
		})
	}
}
