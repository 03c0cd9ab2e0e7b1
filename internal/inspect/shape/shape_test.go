package shape

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/testkit"
)

func texts(s *Shape) string {
	var b strings.Builder
	for _, f := range s.Findings {
		fmt.Fprintf(&b, "%s: %s => %s\n", f.Code.Name, f.Cause, f.Remedy)
	}
	return strings.TrimSpace(b.String())
}

// faults leaves out the note on switches that are oversubscribed, as some designs are.
func faults(s *Shape) []health.Finding {
	return only(s.Findings, func(f health.Finding) bool {
		return f.Code.Severity != event.Info || !strings.Contains(f.Cause, "more bandwidth down than up")
	})
}

func with(s *site, change func(*site)) *site {
	change(s)
	return s
}

// Each link carries 200 Gb/s, and those of the ISR models 8.
func TestSummaries(t *testing.T) {
	for want, s := range map[string]*site{
		// 32 hosts, of which 16 send 3,200 Gb/s.
		"fat tree of 2 levels, with 4 leaves and 4 spines; oversubscription 1:1, bisection 3200 Gb/s": twoLevels(4, 8, 4, 2),
		// Two leaves have 8 uplinks, for 24 hosts.
		"fat tree of 2 levels, with 4 leaves and 4 spines; oversubscription 3:1, bisection 1600 Gb/s": twoLevels(4, 12, 4, 1),
		// Spare uplinks add nothing.
		"fat tree of 2 levels, with 4 leaves and 4 spines; oversubscription 1:1, bisection 800 Gb/s": twoLevels(4, 2, 4, 1),
		// Two pods have 32 hosts, and 16 cables to the cores.
		"fat tree of 3 levels, with 16 leaves, 16 spines and 8 core switches, in 4 pods; oversubscription 2:1, bisection 3200 Gb/s": threeLevels(4, 2, 4, 4, 4, 4),
		// Two groups have 16 hosts, and 4 cables to the other two.
		"dragonfly+ of 4 groups, with 8 leaves and 8 spines; oversubscription 4:1, bisection 800 Gb/s":                                   dragonfly(4, 2, 4),
		"fat tree of 2 levels, with 8 leaves and 4 spines; 4 rails; oversubscription 1:1, bisection 3200 Gb/s":                           railed(2, 4, 4),
		"fat tree of 2 levels, with 10 leaves and 2 spines; 2 directors; oversubscription 1:1, bisection 6000 Gb/s":                      underDirectors(),
		"one director, whose chips form a fat tree of 2 levels, with 24 leaves and 12 spines; oversubscription 1:1, bisection 1152 Gb/s": model(9288),
		"single switch; oversubscription 1:1, bisection 96 Gb/s":                                                                         model(9024),
		"pair of switches; oversubscription 3:1, bisection 400 Gb/s": with(newSite(), func(s *site) {
			pair := s.row("switch%d", 2, 12)
			s.fill("node", pair, 6)
			s.join(pair[:1], pair[1:], 2)
		}),
		"no pattern": torus(4, 4, 2),
	} {
		if got := infer(s.Graph).Summary; got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestLevelsAndPodsOutlastFaultsAndAbsentHosts(t *testing.T) {
	s := threeLevels(4, 4, 4, 2, 4, 3)
	s.swap(s.end("leaf1-1", 5), s.end("leaf3-1", 6))
	s.move(s.end("spine1-3", 2), s.end("core2-1", 30))
	s.host("admin1 HCA-1", s.named("core1-1")[0])
	s.host("admin2 HCA-1", s.named("spine3-2")[0])
	var off []int
	for _, leaf := range []string{"leaf3-4", "leaf4-1", "leaf4-2", "leaf4-3"} {
		for port := range uint8(4) {
			peer, _ := s.Port(s.end(leaf, port+1)).Peer()
			off = append(off, peer.Node)
		}
	}
	g := s.without(off...)
	found := infer(g)
	for i, node := range g.Nodes {
		if !node.IsSwitch() {
			if peer, _ := node.Ports[1].Peer(); found.Pods[i] != found.Pods[peer.Node] {
				t.Errorf("%s is not in the pod of its switch", node.Description)
			}
			continue
		}
		role, rest, _ := strings.Cut(node.Description, "-")
		level, pod := slices.Index([]string{"leaf", "spine", "core"}, role[:len(role)-1]), int(role[len(role)-1]-'1')
		if level == 2 {
			pod = -1
		}
		if found.Levels[i] != level || found.Pods[i] != pod {
			t.Errorf("%s-%s is at level %d in pod %d", role, rest, found.Levels[i], found.Pods[i])
		}
	}
}

func soundFabrics() map[string]*site {
	leaves := func(s *site) []int { return []int{0, 1, 2, 3, 4, 5}[:min(6, len(s.Nodes))] }
	spines := func(s *site) []int {
		return slices.Concat(s.named("spine1"), s.named("spine2"), s.named("spine3"), s.named("spine4"))
	}
	sound := map[string]*site{
		"ISR 9024": model(9024), "ISR 9096": model(9096), "ISR 9288": model(9288), "directors": underDirectors(),
		"four levels": deepTree(3, 4), "five levels": deepTree(2, 5), "unequal pods": threeLevels(4, 4, 6, 1, 3, 6),
		"parallel cables": twoLevels(6, 12, 3, 4), "a star": twoLevels(5, 20, 1, 3), "one host more than uplinks": twoLevels(4, 5, 4, 1),
		"hosts on spines": with(twoLevels(6, 8, 4, 2), func(s *site) { s.fill("store", spines(s), 6) }),
		"a partly filled and an empty leaf": with(twoLevels(6, 8, 4, 2), func(s *site) {
			more := s.row("leaf1%d", 2, 36)
			s.fill("node", more[:1], 1)
			s.join(more, spines(s), 2)
		}),
		"storage and management leaves": with(twoLevels(6, 8, 4, 2), func(s *site) {
			more := s.row("service%d", 3, 36)
			s.fill("oss", more[:2], 8)
			s.fill("admin", more[2:], 3)
			s.join(more[:2], spines(s), 1)
			s.join(more[2:], spines(s)[:2], 1)
		}),
		"a storage leaf on every pod": with(threeLevels(4, 4, 4, 4, 4), func(s *site) {
			leaf := s.row("service%d", 1, 36)
			s.fill("oss", leaf, 6)
			s.join(leaf, slices.Concat(s.named("spine1-1"), s.named("spine2-1"), s.named("spine3-1")), 2)
		}),
		"a switch behind a leaf": with(twoLevels(6, 8, 4, 2), func(s *site) {
			annex := s.row("annex%d", 1, 12)
			s.fill("login", annex, 4)
			s.join(annex, leaves(s)[:1], 2)
		}),
		"slower storage hosts": with(twoLevels(6, 8, 4, 2), func(s *site) {
			for i, leaf := range leaves(s)[:3] {
				s.slow(topology.End{Node: s.host(fmt.Sprintf("oss%d HCA-1", i), leaf), Port: 1}, mad.Width2X, mad.HDR)
			}
			s.slow(topology.End{Node: s.host("admin HCA-1", 0), Port: 1}, mad.Width4X, mad.EDR)
		}),
		"uplinks that do not divide by the spines": with(twoLevels(6, 8, 4, 1), func(s *site) {
			for i, leaf := range leaves(s) {
				s.join([]int{leaf}, spines(s)[i%2*2:][:2], 1)
			}
		}),
		"storage hosts among rails": with(railed(2, 6, 4), func(s *site) {
			for i := range 4 {
				s.host(fmt.Sprintf("oss%d mlx5_0", i), s.named(fmt.Sprintf("leaf1-%d", i+1))[0])
				s.host(fmt.Sprintf("oss%d mlx5_1", i), s.named(fmt.Sprintf("leaf2-%d", 4-i))[0])
			}
			s.host("login1 mlx5_2", s.named("leaf1-1")[0])
		}),
		"factory names among rails": with(railed(2, 6, 4), func(s *site) {
			for _, name := range []string{"gpu01 mlx5_2", "gpu08 mlx5_0", "gpu08 mlx5_1", "gpu08 mlx5_2", "gpu08 mlx5_3"} {
				s.Nodes[s.named(name)[0]].Description = "MT4123 ConnectX6 Mellanox Technologies"
			}
		}),
		"hosts that number their adapters otherwise": with(railed(2, 8, 4), func(s *site) {
			for host, numbers := range map[string][]int{"gpu01": {0, 1, 6, 7}, "gpu02": {2, 3, 1, 0}, "gpu03": {2, 3, 1, 0}} {
				nodes := each([]int{0, 1, 2, 3}, func(i int) int { return s.named(fmt.Sprintf("%s mlx5_%d", host, i))[0] })
				for i, node := range nodes {
					s.Nodes[node].Description = fmt.Sprintf("%s mlx5_%d", host, numbers[i])
				}
			}
		}),
	}
	for size := 1; size <= 5; size++ {
		for _, other := range []int{1, 2, 3, 5} {
			sound[fmt.Sprint("dragonfly ", size+1, other)] = dragonfly(size+1, other, size)
			sound[fmt.Sprint("rails ", size, other)] = railed(other, size, 6-other)
		}
		sound[fmt.Sprint("fattree:2 ", 2*size)] = &site{Graph: hardwaretest.FatTree(2*size, 2)}
		sound[fmt.Sprint("fattree:3 ", 2*size)] = &site{Graph: hardwaretest.FatTree(2*size, 3)}
	}
	return sound
}

func TestSoundFabricsHaveNoFinding(t *testing.T) {
	for name, s := range soundFabrics() {
		if found := infer(s.Graph); faults(found) != nil || found.Findings != nil && (found.Oversubscription == 1 || found.Kind == Dragonfly) {
			t.Errorf("%s:\n%s", name, texts(found))
		}
	}
}

// Hosts are often off while a cluster is being accepted.
func TestHostsThatAreOffAreNoFault(t *testing.T) {
	testkit.LongComputation(t)
	random, all := rand.New(rand.NewPCG(1, 2)), soundFabrics()
	for _, name := range slices.Sorted(maps.Keys(all)) {
		// One such host alone cannot be told from one that is miscabled.
		if name == "hosts that number their adapters otherwise" {
			continue
		}
		s := all[name]
		hosts := viewOf(s.Graph).Hosts()
		for round := range 6 {
			var off []int
			for i, host := range hosts {
				if round < 3 && random.IntN(4) <= round || round >= 3 && i > (round-3)*len(hosts)/3 {
					off = append(off, host.Nodes...)
				}
			}
			if g := s.without(off...); len(g.Nodes) > 0 {
				if found := infer(g); faults(found) != nil {
					t.Errorf("%s, round %d:\n%s", name, round, texts(found))
				}
			}
		}
	}
}

func TestToriAndTanglesHaveNoPattern(t *testing.T) {
	testkit.LongComputation(t)
	random := rand.New(rand.NewPCG(3, 4))
	fabrics := []*site{torus(3, 1, 1), torus(8, 1, 1), torus(2, 2, 1), torus(2, 2, 2), torus(3, 3, 3), torus(4, 4, 4), torus(6, 5, 1), tangle(random, 3000, 1)}
	for switches := 9; switches < 60; switches += 3 {
		fabrics = append(fabrics, tangle(random, switches, switches), tangle(random, switches, switches/3))
	}
	for i, s := range fabrics {
		if found := infer(s.Graph); found.Kind != "" || len(found.Findings) > 0 || len(found.Unchecked) == 0 {
			t.Errorf("fabric %d is taken for %q, with %q unchecked:\n%s", i, found.Summary, found.Unchecked, texts(found))
		}
	}
}

// The counts are those of reading each dump.
func TestRealClusters(t *testing.T) {
	testkit.LongComputation(t)
	for name, want := range map[string]string{
		"ibnetdiscover/topograph-example.txt":              "map[adapter-missing:1 rail-mismatch:1 uplinks-missing:12]",
		"ibnetdiscover/selene-compute.txt":                 "map[uplinks-missing:28]",
		"ibnetdiscover/psmn-x5.txt":                        "map[]",
		"ibnetdiscover/manpage-isr9024-2007.txt":           "map[link-slow:2]",
		"ibnetdiscover/switchib-loopback-2016.txt":         "map[link-misplaced:3 link-slow:1]",
		"ibnetdiscover-ports/avakas-subnet0.txt":           "map[link-slow:1]",
		"ibnetdiscover-ports/plafrim-subnet0.txt":          "map[link-slow:1 uplinks-missing:1]",
		"ibdm-topo/4-ary-2-tree-diff-num-pgroups.topo":     "map[link-misplaced:1]",
		"ibdm-topo/4-ary-2-tree-links-at-same-rank-1.topo": "map[link-misplaced:3]",
		"ibdm-topo/4-ary-2-tree-missing-sw-link.topo":      "map[uplinks-missing:1]",
		"ibdm-topo/IS3-128.topo":                           "map[]",
		"ibdm-topo/PartialGazelle.topo":                    "map[uplinks-missing:1]",
		"ibdm-topo/RhinoReindeer1100.topo":                 "map[]",
		"ibdm-topo/credit-loops.topo":                      "map[]",
		"ibsim-net/k-4-n-3-Full.topo":                      "map[]",
		"ibsim-net/qnib-netlist.clos3_2x_modSw":            "map[]",
		"routes/ibdm-RhinoBased512.lst":                    "map[]",
	} {
		found, counts := infer(corpus(t, name)), map[string]int{}
		for _, f := range faults(found) {
			counts[f.Code.Name]++
		}
		if got := fmt.Sprint(counts); got != want {
			t.Errorf("%s has %s, not %s:\n%s", name, got, want, texts(found))
		}
	}
}

func BenchmarkInfer(b *testing.B) {
	for name, build := range map[string]func(*testing.B) *topology.Graph{
		"selene":       func(b *testing.B) *topology.Graph { b.Helper(); return corpus(b, "ibnetdiscover/selene-compute.txt") },
		"fattree:36:3": func(*testing.B) *topology.Graph { return hardwaretest.FatTree(36, 3) },
	} {
		b.Run(name, func(b *testing.B) {
			f := viewOf(build(b))
			for b.Loop() {
				Infer(f)
			}
		})
	}
}
