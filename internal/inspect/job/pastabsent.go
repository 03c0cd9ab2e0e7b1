package job

import (
	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/history"
	"isrsh/internal/ib/naming"
	"isrsh/internal/text/spelling"
)

// findAbsentThen tells the hosts that had left the fabric from the names that it never had.
func (q *inquiry) findAbsentThen() error {
	if q.absent == nil {
		return nil
	}
	before, found, err := q.then.history.FabricDuring(history.Span{To: q.then.state.From})
	if err != nil {
		return err
	}
	var left, unknown, cables []string
	if unknown = q.absent; found {
		names := naming.New(before.Graph, 0, before.Names)
		unknown = nil
		for _, name := range q.absent {
			if ends, _ := names.LookUp(name); len(ends) > 0 {
				left, cables = append(left, name), append(cables, names.Link(ends[0]))
			} else {
				unknown = append(unknown, name)
			}
		}
	}
	absence := func(names []string, format string, args ...any) health.Finding {
		list := naming.Abridged(names)
		return health.NodeAbsent.At(health.Place{Subject: event.Subject{Key: list, Source: list}}, format, append([]any{spelling.Count(len(names), "host"), list}, args...)...)
	}
	if left != nil {
		q.then.knowsAbsent = true
		gone := absence(left, "%s had left the fabric: %s, last seen on the link from %s", spelling.Abridged(cables))
		q.find(gone.MendedBy("check that each is on and cabled, and that its leaf answers; report tells when and why it left"), 0).drop = left
	}
	if unknown != nil {
		q.find(absence(unknown, "no adapter in the fabric had the name of %s: %s").MendedBy("check the spelling"), 0).drop = unknown
	}
	return nil
}
