// Package routing computes and checks forwarding tables. Its functions are
// pure: the same graph gives the same tables, on any number of cores.
package routing

import (
	"fmt"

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
	// NonCompute has the hosts and switches that do not count for the shape of a tree, and may take any safe way.
	NonCompute []mad.GUID
	// Stages is how many switches Rearrangeable must find on a path over the top, or 0 for any.
	Stages int
	// Avoid has one end of each link between switches that is to carry nothing, as far as it is Avoidable.
	Avoid []topology.End
}

// engine routes a fabric of one or more switches, or says why it cannot.
type engine func(p *pattern, request Request) (routes, error)

var enginesByName = map[Engine]engine{
	Balanced:      routeBalanced,
	Rearrangeable: routeRearrangeable,
	UpDown:        routeUpDown,
	DeadlockFree:  routeDeadlockFree,
}

// routes is all that an engine decides. Today's engines are free of credit
// loops on one lane; one that needs more would give each path's SL here.
type routes struct {
	rows [][]byte
	// rank is nil unless the routes were made to follow a ranking.
	rank ranking
	// counted is a tally of rows, if one is at hand.
	counted *tally
}

// Compute routes a fabric from scratch. An error says why the engine cannot serve it.
func Compute(request Request) (*Plan, error) {
	n, err := routable(request)
	if err != nil {
		return nil, err
	}
	if n.size() == 0 {
		return Adopt(request, make(Tables, len(request.Graph.Nodes))), nil
	}
	route, known := enginesByName[request.Engine]
	if !known {
		return nil, fmt.Errorf("there is no engine %q", request.Engine)
	}
	p := newPattern(n, request.NonCompute)
	r, err := route(p, request)
	if err != nil {
		return nil, err
	}
	plan := p.plan(request, r.rank, r.rows)
	plan.counted = r.counted
	plan.home = newHome(n, plan)
	return plan, nil
}
