package job

import (
	"context"
	"slices"
	"time"

	"isrsh/internal/config/settings"
	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/routing"
	"isrsh/internal/inspect/congestion"
)

// recallTables takes the first that carry the job: the tables of that time, today's, or our own. The history has
// tables only as of a poll, so those that lose packets may just be older than the fabric, and prove nothing.
func (q *inquiry) recallTables(ctx context.Context) error {
	p := q.then
	stored, _, err := p.history.TablesAt(p.state.To.Add(-time.Millisecond))
	if err != nil {
		return err
	}
	if q.tryTables(func(guid mad.GUID) []byte { return stored[guid] }) {
		return nil
	}
	if p.tablesToday == nil {
		if p.tablesToday, err = p.today.Subnet.SomeLinearTables(ctx, q.Sources.Client, p.today.Subnet.Switches(), func(int, error) {}); err != nil {
			return err
		}
	}
	p.doubt = "the history has no tables that fit that time, so today's were followed"
	if q.tryTables(func(guid mad.GUID) []byte {
		if node, present := p.today.Graph.Find(guid); present {
			return p.tablesToday[node]
		}
		return nil
	}) {
		return nil
	}
	p.ownRoutes, p.doubt = true, "the history has no tables that fit that time, so these are our own"
	for _, engine := range []routing.Engine{routing.Balanced, routing.DeadlockFree} {
		if plan, err := routing.Compute(routing.Request{Graph: q.Graph, Engine: engine}); err == nil {
			q.tables = plan.Tables
			break
		}
	}
	return nil
}

// tryTables installs some, and reports whether they join the job's ports.
func (q *inquiry) tryTables(of func(mad.GUID) []byte) bool {
	q.tables = make(routing.Tables, len(q.Graph.Nodes))
	for _, node := range q.Subnet.Switches() {
		q.tables[node] = of(q.Graph.Nodes[node].GUID)
	}
	q.network = congestion.New(q.Directory, q.tables)
	return q.lay(nil)[allToAll].Lost == nil
}

// doubtRoutesThen is doubtRoutes for a period of the past.
func (q *inquiry) doubtRoutesThen(adapts bool) {
	p := q.then
	switch {
	case q.loads[allToAll].Lost != nil:
		q.doubt = "no tables join all of the job's ports in the fabric of that time"
	case p.doubt != "":
		q.doubt = p.doubt
	case q.ownRoutes():
		q.doubt = noRoutesInSource
	case adapts && (q.Sources.Twin != nil || settings.AdaptiveMask.Get(q.Sources.Config) != 0):
		q.doubt = "the history does not tell whether these switches routed adaptively; if so, the rates are only estimates"
	case p.passedOver > 0 || slices.ContainsFunc(p.events, p.reroutes):
		q.doubt = "they changed within the span, and only the last for each state of the fabric were followed"
	}
	if q.doubt != "" {
		q.skip("the real routes", q.doubt)
	}
}

// reroutes reports a change of the tables that does not merely follow one of the fabric.
func (p *period) reroutes(e event.Event) bool {
	const sweep = 10 * time.Second
	return e.Kind == event.Rerouted && e.Time.After(p.state.From.Add(sweep)) && e.Time.Before(p.state.To.Add(-sweep))
}
