// Package routing computes and checks forwarding tables. Its functions are
// pure: the same graph gives the same tables, on any number of cores.
package routing

import (
	"errors"
	"fmt"
	"slices"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// Engine is a routing algorithm, by the name that users give it.
type Engine string

// The engines.
const (
	Balanced      Engine = "balanced-routing"
	Rearrangeable Engine = "rearrangeable"
	UpDown        Engine = "up-down"
	DeadlockFree  Engine = "deadlock-free"
)

// Request is a fabric to route. Its end ports must have their LIDs.
type Request struct {
	Graph  *topology.Graph
	Engine Engine
	// Spines are the roots for UpDown. Those not in the graph are passed over.
	Spines []mad.GUID
	// Stages is how many switches Rearrangeable must find on a path over the top, or 0 for any.
	Stages int
	// Avoid has one end of each link between switches that is to carry nothing, as far as it is Avoidable.
	Avoid []topology.End
}

// Compute routes a fabric from scratch. An error says why the engine cannot serve it.
func Compute(request Request) (*Plan, error) {
	p, err := prepare(request)
	if err != nil {
		return nil, err
	}
	if p == nil {
		return Adopt(request, make(Tables, len(request.Graph.Nodes))), nil
	}
	rank, err := p.chooseRanking(request)
	if err != nil {
		return nil, err
	}
	rows, irregular := p.fill(rank, request.Engine == Rearrangeable)
	plan := p.plan(request, rank, rows)
	if request.Engine != Rearrangeable || irregular {
		counted := p.tally(rows)
		b := newBalancer(p, rank, counted, request.Engine == Rearrangeable)
		// On a damaged tree most is gained by moving only what the damage displaced.
		if irregular && plan.Stages > 0 || request.Engine == Rearrangeable {
			b.balance(displacedEffort, b.isDisplaced)
		}
		if request.Engine != Rearrangeable {
			b.balance(fullEffort, func(int32, int, address) bool { return true })
		}
		if !b.moved {
			plan.counted = counted
		}
	}
	plan.home = newHome(p.network, plan)
	return plan, nil
}

// prepare returns nil for a fabric without switches, which needs no routes.
func prepare(request Request) (*pattern, error) {
	n, err := routable(request)
	if err != nil || n.size() == 0 {
		return nil, err
	}
	return newPattern(n), nil
}

func (p *pattern) chooseRanking(request Request) (ranking, error) {
	switch request.Engine {
	case Balanced:
		rank := p.byLevel()
		if m := p.totalHops(rank); m.connects() && m.hops == p.totalHops(nil).hops {
			return rank, nil
		}
		return p.search(shortestFirst), nil
	case Rearrangeable:
		return p.treeRanking(request.Stages)
	case UpDown:
		return p.upDownRanking(request.Spines)
	case DeadlockFree:
		return p.search(lightestFirst), nil
	default:
		return nil, fmt.Errorf("there is no engine %q", request.Engine)
	}
}

func (p *pattern) treeRanking(stages int) (ranking, error) {
	if c := p.sideways(); c != none {
		return nil, fmt.Errorf("the fabric is no fat tree: %q and %q are linked although they are on one level",
			p.node(p.channels[c].from).Description, p.node(p.channels[c].to).Description)
	}
	if found := p.stages(); stages != 0 && found != stages {
		return nil, fmt.Errorf("the topology is set to %d stages, but the fabric has %d", stages, found)
	}
	rank := p.byLevel()
	if m := p.totalHops(rank); !m.connects() {
		return nil, fmt.Errorf("the fabric is no whole fat tree: %w", p.errStranded(m, "goes up the tree and then down"))
	}
	return rank, nil
}

// sideways returns a channel that stays on its level, or none.
func (p *pattern) sideways() int32 {
	return int32(slices.IndexFunc(p.channels, func(c channel) bool { return p.level[c.from] == p.level[c.to] }))
}

func (p *pattern) stages() int { return 2*int(p.topLevel()) + 1 }

func (p *pattern) upDownRanking(spines []mad.GUID) (ranking, error) {
	var roots []int32
	for _, guid := range spines {
		if index, found := p.graph.Find(guid); found && p.switchOf[index] != none {
			roots = append(roots, p.switchOf[index])
		}
	}
	if len(spines) > 0 && len(roots) == 0 {
		return nil, errors.New("none of the switches in the spine list is in the fabric")
	}
	if len(roots) > 0 {
		rank := p.fromRoots(roots...)
		if m := p.totalHops(rank); !m.connects() {
			return nil, p.errStranded(m, "goes up toward the listed spines and then down")
		}
		return rank, nil
	}
	if rank := p.byLevel(); p.totalHops(rank).connects() {
		return rank, nil
	}
	var candidates []ranking
	for _, root := range p.promisingRoots(1) {
		candidates = append(candidates, p.fromRoots(root))
	}
	return p.best(candidates, shortestFirst), nil
}
