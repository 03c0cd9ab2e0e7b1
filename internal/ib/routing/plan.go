package routing

import (
	"bytes"
	"maps"
	"slices"
	"sync"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// Tables holds each switch's output port for each LID, indexed by node and
// then by LID. Rows are never changed once returned, so plans may share them.
type Tables [][]byte

// Port returns a switch's entry for a LID.
func (t Tables) Port(node, lid int) uint8 { return entryOf(t[node], lid) }

// Plan is a routed fabric.
type Plan struct {
	Graph  *topology.Graph
	Tables Tables
	Engine Engine
	// Roots are the node indexes of the switches at which routes turn down.
	Roots []int
	// Stages is how many switches lie on a path over the top, or 0 if the fabric is no tree.
	Stages int
	// Repaired marks tables that may differ from those of a full computation.
	Repaired bool

	net *network
	// allLinks is net with the avoided links too.
	allLinks func() *network
	// counted is a tally of these tables, or nil until they are verified.
	counted *tally
	rank    map[mad.GUID]int32
	home    *home
	// usual is the tally of the last tables that were at home, or nil if these are.
	usual *tally
}

// Order lists the switches from the top down: the engine let no route between hosts go up this order after going down.
func (p *Plan) Order() []mad.GUID {
	return slices.SortedFunc(maps.Keys(p.rank), func(a, b mad.GUID) int { return int(p.rank[a] - p.rank[b]) })
}

func (n *network) blankRow() []byte { return bytes.Repeat([]byte{mad.NoRoute}, n.topLID+1) }

func (p *pattern) plan(request Request, rank ranking, rows [][]byte) *Plan {
	byGUID := make(map[mad.GUID]int32, len(rank))
	for s, position := range rank {
		byGUID[p.node(int32(s)).GUID] = position
	}
	plan := p.newPlan(request, byGUID, rows)
	plan.Stages = p.treeStages()
	return plan
}

func (n *network) newPlan(request Request, byGUID map[mad.GUID]int32, rows [][]byte) *Plan {
	plan := &Plan{net: n, Graph: n.graph, Engine: request.Engine, Tables: n.tablesOf(rows), rank: byGUID}
	plan.allLinks = sync.OnceValue(func() *network { return n.withAvoided(request) })
	rank := n.recallRanking(byGUID)
	for s, own := range rank {
		if !slices.ContainsFunc(n.out(int32(s)), func(c channel) bool { return rank[c.to] < own }) {
			plan.Roots = append(plan.Roots, n.nodes[s])
		}
	}
	return plan
}

// recallRanking returns nil if a switch has no known rank.
func (n *network) recallRanking(known map[mad.GUID]int32) ranking {
	rank := make(ranking, n.size())
	for s := range rank {
		position, found := known[n.node(int32(s)).GUID]
		if !found {
			return nil
		}
		rank[s] = position
	}
	return rank
}

// treeStages is 0 for a fabric that is no tree.
func (p *pattern) treeStages() int {
	upper := int32(0)
	for _, s := range p.bearers {
		upper += p.compute[s] * min(p.level[s], 1)
	}
	// In a tree, hosts above the leaves are the exception.
	if all := slices.Max(p.firstHost); p.sideways() == none && 4*upper <= all {
		return p.stages()
	}
	return 0
}

// Origin says where the tables of a plan come from. The plan may be nil.
func (p *Plan) Origin() string {
	switch {
	case p == nil:
		return "none"
	case p.Engine == "":
		return "loaded tables"
	default:
		return string(p.Engine)
	}
}
