// Package shape infers how a fabric was meant to be cabled, and finds what departs from that.
package shape

import (
	"isrsh/internal/event/health"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/view"
)

// Shape is the pattern of a fabric.
type Shape struct {
	// Kind is "fat tree", "dragonfly+", or "" if no pattern was recognised.
	Kind string `json:"kind"`
	// Summary says it in a line or two.
	Summary string `json:"summary"`
	// Oversubscription is the worst ratio of a level's bandwidth from below to that upward.
	Oversubscription float64 `json:"oversubscription,omitempty"`
	BisectionGbps    float64 `json:"bisection_gbps,omitempty"`

	// Levels and Pods are by node. Leaves are at level 0. A switch above all pods has pod -1.
	Levels []int `json:"-"`
	Pods   []int `json:"-"`
	// Findings are the departures, and Unchecked says what the pattern was too unclear to judge.
	Findings  []health.Finding `json:"-"`
	Unchecked []string         `json:"-"`
}

// Infer works from the cabling and the names alone.
func Infer(f view.Fabric) *Shape {
	return &Shape{Levels: routing.Levels(f.Graph), Pods: make([]int, len(f.Graph.Nodes)), Unchecked: []string{"no pattern was recognised"}}
}
