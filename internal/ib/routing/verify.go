package routing

import (
	"fmt"

	"isrsh/internal/ib/topology"
)

// Report is the verdict on a set of tables. With an LMC, each LID of a
// destination counts as a pair of its own.
type Report struct {
	// Hosts counts host ports; Pairs the ordered pairs of them, and Unreachable those without a route.
	Hosts              int
	Pairs, Unreachable int64
	// ManagementUnreachable counts the missing routes from a switch to any LID,
	// beyond those that Unreachable has.
	ManagementUnreachable int64
	// BetweenSwitches counts those of them that start at a switch without hosts
	// and lead to no host. Some managers' fat-tree engines leave these out.
	BetweenSwitches int64
	// Broken has the first few missing routes, those between switches aside.
	Broken []Broken
	// Hops counts the pairs by the number of switches that their route passes.
	Hops []int64
	// MaxLoad is the most pairs on one direction of a link between switches,
	// which leaves by Busiest. MeanLoad is over all such directions.
	MaxLoad  int64
	MeanLoad float64
	Busiest  topology.End
	// CreditLoop is a circle of output ports that routes between hosts make wait on each other.
	CreditLoop []topology.End
	// ManagementLoop is such a circle that needs routes from or to switches or
	// aggregation nodes as well. Those carry too little to fill its buffers.
	ManagementLoop []topology.End
}

// Broken is a route that does not arrive.
type Broken struct {
	// From is the switch at which it starts, and At the last that it reaches.
	From, At, LID int
	Loops         bool
}

const maxBroken = 10

// Err says what is wrong with the tables, or is nil if they are safe to use.
func (r *Report) Err() error {
	switch {
	case r.Unreachable > 0:
		return fmt.Errorf("%d of %d host pairs have no route", r.Unreachable, r.Pairs)
	case r.CreditLoop != nil:
		return fmt.Errorf("routes between hosts make a credit loop of %d links", len(r.CreditLoop))
	case r.ManagementUnreachable > 0:
		return fmt.Errorf("%d routes from or to switches are missing", r.ManagementUnreachable)
	default:
		return nil
	}
}

// Verify follows the tables from every switch to every LID, taking all traffic to share one lane.
func Verify(g *topology.Graph, tables Tables) *Report {
	n := newNetwork(g, nil)
	t := n.countAll(n.rowsOf(tables), true)
	report := t.report()
	if report.CreditLoop == nil {
		report.ManagementLoop = n.ends(findLoop(&t.turnIndex, t.anyTurning))
	}
	return report
}

func (n *network) ends(channels []int32) (ends []topology.End) {
	for _, c := range channels {
		ends = append(ends, n.end(c))
	}
	return ends
}
