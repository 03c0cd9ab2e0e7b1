package check

import (
	"cmp"
	"maps"
	"slices"

	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/internal/text/spelling"
)

// cured completes a finding.
func cured(f health.Finding, impact int, remedy string) health.Finding {
	f.Impact, f.Remedy = max(impact, 1), remedy
	return f
}

// collective makes a finding one that each of its nodes has by itself.
func collective(f health.Finding, remedy string) health.Finding {
	f.Collective = true
	return cured(f, len(f.Nodes), remedy)
}

// list names a few nodes, and counts the rest.
func (e *evidence) list(nodes []int) string {
	var words []string
	for _, node := range distinct(nodes) {
		words = append(words, e.Name(node))
	}
	slices.SortFunc(words, naming.CompareNames)
	return spelling.Abridged(words)
}

// listPorts names a few ports, and counts the rest.
func (e *evidence) listPorts(ends []topology.End) string {
	words := make([]string, len(ends))
	for i, end := range ends {
		words[i] = e.Port(end)
	}
	slices.SortFunc(words, naming.CompareNames)
	return spelling.Abridged(words)
}

// atSeveral is the place of what several nodes have in common. The key must not depend on which they are.
func (e *evidence) atSeveral(key string, nodes []int) health.Place {
	place := health.Place{Subject: event.Subject{Key: key, Source: e.list(nodes)}}
	for _, node := range distinct(nodes) {
		place.Nodes = append(place.Nodes, e.Graph.Nodes[node].GUID)
	}
	return place
}

// byManager chooses between a command of ours and advice for another manager. On a twin the advice is for the real fabric.
func (e *evidence) byManager(ours, theirs string) string {
	if e.manages && !e.isTwin {
		return ours
	}
	return theirs
}

const (
	ourSweep   = "config sm sm-info sm-initiate-fabric-configuration set"
	theirSweep = "make the subnet manager sweep fully (SIGHUP for OpenSM), and read its log if this stays"
)

func (e *evidence) sweepAgain() string {
	if e.lacksMaster() {
		return "see to the subnet manager first: a master mends this with its first sweep"
	}
	return e.byManager(ourSweep, theirSweep)
}

// cableCure is for a link whose signal is bad.
const cableCure = "reseat and clean that cable, or else replace it; then clear its counters and check again"

// pick returns the words for one, or those for several.
func pick(count int, one, several string) string {
	if count == 1 {
		return one
	}
	return several
}

func distinct(nodes []int) []int { return slices.Compact(slices.Sorted(slices.Values(nodes))) }

func nodesOf(ends []topology.End) []int {
	nodes := make([]int, len(ends))
	for i, end := range ends {
		nodes[i] = end.Node
	}
	return nodes
}

func sortedKeys[K cmp.Ordered, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }

func compareEnds(a, b topology.End) int { return cmp.Or(a.Node-b.Node, cmp.Compare(a.Port, b.Port)) }
