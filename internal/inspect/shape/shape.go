// Package shape infers how a fabric was meant to be cabled, and finds what departs from that.
package shape

import (
	"maps"

	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
)

// Shape is the pattern of a fabric.
type Shape struct {
	// Kind is FatTree, Dragonfly, SingleSwitch, SwitchPair, or "" if no pattern was recognised.
	Kind string `json:"kind"`
	// Summary says it in a line or two.
	Summary string `json:"summary"`
	// BisectionGbps is the data rate that one half of the hosts can send to the other.
	// Oversubscription is the ratio of what their own links carry to that.
	Oversubscription float64 `json:"oversubscription,omitempty"`
	BisectionGbps    float64 `json:"bisection_gbps,omitempty"`

	// Levels and Pods are by node. Leaves are at level 0. A switch above all pods has pod -1.
	// An adapter has the pod of its switch. Outside a fat tree or a dragonfly+, all are 0.
	Levels []int `json:"-"`
	Pods   []int `json:"-"`
	// Findings are the departures, and Unchecked says what the pattern was too unclear to judge.
	Findings  []health.Finding `json:"-"`
	Unchecked []string         `json:"-"`
	// Slow has both ends of each link that a warning calls slow.
	Slow map[topology.End]SlowLink `json:"-"`
}

// SlowLink is the rate at which a slow link should run, and the index of its finding.
type SlowLink struct {
	Width   mad.Width
	Speed   mad.Speed
	Finding int
}

// Mbps is what the link would carry if it were sound.
func (l SlowLink) Mbps() int { return rate{l.Width, l.Speed}.mbps() }

// Infer works from the cabling, the rates and the names alone.
func Infer(v view.Fabric) *Shape {
	return InferKnowing(v, func(topology.End) bool { return false })
}

// InferKnowing also trusts the rates that some ports support. Those of a twin are mostly made up.
func InferKnowing(v view.Fabric, isTold func(topology.End) bool) *Shape {
	f := newFabric(v, isTold)
	chips := newMesh(f, singly(f.switches), false)
	boxes := chips
	if len(f.directors) > 0 {
		boxes = newMesh(f, f.boxes(), false)
	}
	// Directors are judged as one switch each. Only where that shows no tree are they described by their chips.
	s, described := &Shape{Kind: boxes.kind()}, boxes
	switch s.Kind {
	case FatTree, Dragonfly:
		boxes.checkCables(s.Kind == Dragonfly)
	case "":
		boxes.reportLoops()
		f.skip("the switches form no pattern that is known here, so misplaced and missing cables between them cannot be told")
	default:
		boxes.reportLoops()
	}
	if s.Kind != FatTree && s.Kind != Dragonfly && len(f.directors) > 0 && chips.kind() == FatTree {
		s.Kind, described = FatTree, chips
	}
	for _, d := range f.directors {
		f.checkInside(d)
	}
	s.locate(chips)
	f.checkRates(s.Levels)
	boxes.reportOversubscribed()
	s.summarize(described, f.checkHosts())
	s.Findings, s.Unchecked, s.Slow = f.findings, f.unchecked, f.slow
	maps.DeleteFunc(s.Slow, func(_ topology.End, l SlowLink) bool { return s.Findings[l.Finding].Code.Severity == event.Info })
	return s
}

// KeepOnlyRates drops all findings but those of slow links, to which Slow goes on pointing.
func (s *Shape) KeepOnlyRates() {
	var kept []health.Finding
	moved := make([]int, len(s.Findings))
	for i, f := range s.Findings {
		if f.Code.Name == health.LinkSlow.Name {
			moved[i], kept = len(kept), append(kept, f)
		}
	}
	for end, link := range s.Slow {
		link.Finding = moved[link.Finding]
		s.Slow[end] = link
	}
	s.Findings = kept
}

// locate fills in the levels and the pods.
func (s *Shape) locate(chips *mesh) {
	nodes := chips.Graph.Nodes
	s.Levels, s.Pods = make([]int, len(nodes)), make([]int, len(nodes))
	if s.Kind != FatTree && s.Kind != Dragonfly {
		return
	}
	for v, pod := range chips.pods() {
		chip := chips.vertices[v].chips[0]
		s.Levels[chip], s.Pods[chip] = chips.vertices[v].level, pod
	}
	for node := range nodes {
		if peer, linked := nodes[node].Ports[nodes[node].FirstPort()].Peer(); linked {
			s.Pods[node] = s.Pods[peer.Node]
		}
	}
}
