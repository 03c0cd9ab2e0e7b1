package routing

import (
	"bytes"
	"maps"
	"slices"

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
	// counted is a tally of these tables once they are verified, and until then perhaps of earlier ones.
	counted *tally
	rank    map[mad.GUID]int32
	home    *home
	// grown tells that home has routes that no full computation chose.
	grown bool
}

// Order lists the switches from the top down: no route between hosts goes up this order after going down.
func (p *Plan) Order() []mad.GUID {
	return slices.SortedFunc(maps.Keys(p.rank), func(a, b mad.GUID) int { return int(p.rank[a] - p.rank[b]) })
}

func (n *network) blankRow() []byte { return bytes.Repeat([]byte{mad.NoRoute}, n.topLID+1) }

func (p *pattern) plan(request Request, rank ranking, rows [][]byte) *Plan {
	plan := &Plan{net: p.network, Graph: p.graph, Engine: request.Engine, Tables: make(Tables, len(p.graph.Nodes)), rank: map[mad.GUID]int32{}}
	for s := range int32(p.size()) {
		plan.Tables[p.nodes[s]], plan.rank[p.node(s).GUID] = rows[s], rank[s]
		if !slices.ContainsFunc(p.out(s), func(c channel) bool { return rank[c.to] < rank[s] }) {
			plan.Roots = append(plan.Roots, p.nodes[s])
		}
	}
	upper := int32(0)
	for _, s := range p.bearers {
		upper += p.hosts[s] * min(p.level[s], 1)
	}
	// In a tree, hosts above the leaves are the exception.
	if all := slices.Max(p.firstHost); p.sideways() == none && 4*upper <= all {
		plan.Stages = p.stages()
	}
	return plan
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
