// Package resilience tries single failures on a copy of a fabric, and ranks them by their harm.
package resilience

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
)

// Failure is one link or switch that fails, and what comes of it.
type Failure struct {
	// At is one end of a link, or port 0 of a switch.
	At topology.End
	// Alike counts the failures that this one stands for, itself included.
	Alike int
	// CutOff lists the hosts that lose the largest part of the fabric.
	CutOff []int
	// MaxLoad is the most host pairs on one link afterwards. Unrouted marks a fabric that the engine refuses.
	MaxLoad  int64
	Unrouted bool

	// own counts those of CutOff that are cabled to the switch that fails.
	own int
}

// Study says what to try.
type Study struct {
	Graph *topology.Graph
	// Reroute returns the report on the routes that a damaged graph would get, or nil. It is called from many goroutines.
	Reroute func(*topology.Graph) *routing.Report
	// Sample tries only one of each set of failures that look alike.
	Sample bool
}

// Run returns the failures of all switches and of all links between switches, the worst first.
func (s Study) Run(ctx context.Context) ([]Failure, error) {
	failures := s.Failures()
	jobs := make(chan *Failure)
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for failure := range jobs {
				s.try(failure)
			}
		})
	}
	for i := 0; i < len(failures) && ctx.Err() == nil; i++ {
		jobs <- &failures[i]
	}
	close(jobs)
	workers.Wait()
	slices.SortStableFunc(failures, func(a, b Failure) int {
		return cmp.Or(len(b.CutOff)-len(a.CutOff), cmp.Compare(b.weight(), a.weight()))
	})
	return failures, ctx.Err()
}

func (f Failure) weight() uint64 {
	if f.Unrouted {
		return 1 << 63
	}
	return uint64(f.MaxLoad)
}

// Failures lists what Run would try.
func (s Study) Failures() (failures []Failure) {
	g, looks, seen := s.Graph, s.looks(), map[string]int{}
	add := func(at topology.End, look string) {
		if i, found := seen[look]; found && s.Sample {
			failures[i].Alike++
			return
		}
		seen[look], failures = len(failures), append(failures, Failure{At: at, Alike: 1})
	}
	for node := range g.Nodes {
		if g.Nodes[node].IsSwitch() {
			add(topology.End{Node: node}, looks[node])
		}
	}
	for a, b := range g.Cables() {
		if g.Nodes[a.Node].IsSwitch() && g.Nodes[b.Node].IsSwitch() {
			add(a, fmt.Sprint(min(looks[a.Node], looks[b.Node]), max(looks[a.Node], looks[b.Node]), g.Port(a).DataMbps()))
		}
	}
	return failures
}

// looks describes each switch by its numbers of hosts and links, and by the most hosts and fewest links among its neighbours.
func (s Study) looks() []string {
	nodes := s.Graph.Nodes
	hosts, links := make([]int, len(nodes)), make([]int, len(nodes))
	for node := range nodes {
		for _, peer := range nodes[node].Links() {
			if nodes[peer.Node].IsSwitch() {
				links[node]++
			} else if nodes[peer.Node].IsHost() {
				hosts[node]++
			}
		}
	}
	looks := make([]string, len(nodes))
	for node := range nodes {
		maxHosts, fewestLinks := 0, topology.MaxPorts
		for _, peer := range nodes[node].Links() {
			if nodes[peer.Node].IsSwitch() {
				maxHosts, fewestLinks = max(maxHosts, hosts[peer.Node]), min(fewestLinks, links[peer.Node])
			}
		}
		// A switch with one or two links may be all that some part of the fabric hangs on.
		looks[node] = fmt.Sprint("(", hosts[node], links[node], maxHosts, min(fewestLinks, 3), ")")
	}
	return looks
}

func (s Study) try(f *Failure) {
	g := s.Graph.Clone()
	g.Disconnect(f.At)
	for port := range g.Nodes[f.At.Node].Links() {
		if f.At.Port == 0 {
			g.Disconnect(topology.End{Node: f.At.Node, Port: port})
		}
	}
	kept := MainPart(g, -1)
	for node := range g.Nodes {
		if !kept[node] && g.Nodes[node].IsHost() {
			f.CutOff = append(f.CutOff, node)
			if f.At.Port == 0 && isCabledTo(&s.Graph.Nodes[node], f.At.Node) {
				f.own++
			}
		}
	}
	if slices.Contains(kept, false) {
		g = g.Subgraph(kept)
	}
	if report := s.Reroute(g); report != nil {
		f.MaxLoad = report.MaxLoad
	} else {
		f.Unrouted = true
	}
}

func isCabledTo(host *topology.Node, node int) bool {
	for _, peer := range host.Links() {
		if peer.Node == node {
			return true
		}
	}
	return false
}

// MainPart marks the switches of the subnet with the most hosts, and all that is cabled to them. Of equals it takes that with the node home.
func MainPart(g *topology.Graph, home int) []bool {
	best, most := make([]bool, len(g.Nodes)), -1
	for _, switches := range g.Subnets() {
		part, hosts := make([]bool, len(g.Nodes)), 0
		for _, node := range switches {
			part[node] = true
			for _, peer := range g.Nodes[node].Links() {
				if !part[peer.Node] && g.Nodes[peer.Node].IsHost() {
					hosts++
				}
				part[peer.Node] = true
			}
		}
		if hosts > most || hosts == most && home >= 0 && part[home] {
			best, most = part, hosts
		}
	}
	return best
}
