package commands

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"isrsh/internal/config"
	"isrsh/internal/event"
	"isrsh/internal/history"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/inspect/recap"
	"isrsh/shell"
)

const eventFilterSyntax = spanSyntax + " [node NODES] [severity SEVERITY] [event EVENT] [last COUNT]"

var severityArg = func() shell.Arg {
	kind := config.OneOf(event.Severities...)
	return shell.Arg{Name: "SEVERITY", Help: "The least severity: " + kind.Range, Values: func(*shell.Session, string) []string { return kind.Choices },
		Parse: func(text string) (any, error) { return kind.Parse(text) }}
}()

func eventFilterArgs() []shell.Arg {
	return []shell.Arg{sinceArg, untilArg, narrowingArg, severityArg, eventGroupArg(), numberArg("COUNT", "Only the latest so many", 1, math.MaxInt32)}
}

func eventViews() []*shell.Command {
	return append(alarmViews(), list(
		public("events show "+eventFilterSyntax, "Show what has happened, oldest first", showEvents(event.Info), eventFilterArgs()...),
		public("terminal monitor [severity SEVERITY]", "Show each event in this session as it happens", monitor, severityArg),
		public("terminal no monitor", "Stop showing events", func(c call) (shell.Result, error) {
			c.Session.StopNotices()
			return nil, nil
		}),
	)...)
}

func monitor(c call) (shell.Result, error) {
	least := shell.Value[event.Severity](c.Call, "SEVERITY")
	c.Session.StartNotices(func(tell func(string)) func() {
		return c.Device.Events.Subscribe(func(e event.Event) {
			if e.Severity.AtLeast(least) || e.Clears != 0 && e.Cleared.Severity.AtLeast(least) {
				tell(fmt.Sprintf("* %s %s %s: %s", c.when(e.Time), e.Severity, e.Name, e.Message))
			}
		})
	})
	return nil, nil
}

// filtered returns the items whose events pass eventFilterSyntax. Known are further events that may tell of a node that has left.
func filtered[T any](c call, items []T, known []event.Event, eventOf func(*T) *event.Event) (passed []T, err error) {
	asked, err := c.span()
	if err != nil {
		return nil, err
	}
	least, group := shell.Value[event.Severity](c.Call, "SEVERITY"), c.text("EVENT")
	concerns := func(*event.Event) bool { return true }
	if c.Has("NODES") {
		if concerns, err = c.eventsOf(c.text("NODES"), known); err != nil {
			return nil, err
		}
	}
	for i := range items {
		e := eventOf(&items[i])
		if mayBeWithin(asked, e) && e.Severity.AtLeast(least) && (group == "" || group == e.Name || group == e.CategoryWord()) && concerns(e) {
			passed = append(passed, items[i])
		}
	}
	if c.Has("COUNT") {
		passed = passed[max(len(passed)-c.number("COUNT"), 0):]
	}
	return passed, nil
}

// mayBeWithin takes in an event that happened unseen, and was noticed only after the span.
func mayBeWithin(s span, e *event.Event) bool {
	return isWithin(s, e.Time) || !e.Since.IsZero() && e.Time.After(s.From) && isWithin(span{To: s.To}, e.Since)
}

// eventsSince returns those from the start of the command's span until now, or without a span, the event log.
func (c call) eventsSince() ([]event.Event, error) {
	asked, err := c.span()
	if err != nil || !c.Has(sinceArg.Name) && !c.Has(untilArg.Name) {
		return c.Device.Events.Events(), err
	}
	events, err := c.Device.History.Events(history.Span{From: asked.From})
	cut, note := c.Device.History.Cut(history.Span(asked))
	switch {
	case err != nil:
		c.Warnf("only the latest events are shown, since %v", err)
	case note == "", !c.Has(sinceArg.Name) && asked.To.IsZero(), !c.Has(sinceArg.Name) && !cut.From.Equal(cut.To):
	case len(events) > 0 && events[0].Time.Before(cut.From.Truncate(time.Second)):
		c.Warnf("the history begins at %s; of earlier events, only those that the event log still holds are shown", c.when(cut.From))
	default:
		c.Warnf("%s", note)
	}
	return events, nil
}

func showEvents(least event.Severity) handler {
	return func(c call) (shell.Result, error) {
		known, err := c.eventsSince()
		if err != nil {
			return nil, err
		}
		events := slices.DeleteFunc(slices.Clone(known), func(e event.Event) bool { return !e.Severity.AtLeast(least) })
		events, err = filtered(c, events, known, func(e *event.Event) *event.Event { return e })
		if err != nil {
			return nil, err
		}
		return table(events, "Time\tSeverity\tID\tEvent\tWhat happened", "There are no such events.", func(e event.Event) []any {
			return []any{c.when(e.Time), e.Severity, e.ID, e.Name, e.Message}
		}), nil
	}
}

// eventsOf selects the events of some nodes, which may have left the fabric.
func (c call) eventsOf(text string, stored []event.Event) (func(*event.Event) bool, error) {
	f, err := c.fabric()
	if err != nil {
		return nil, err
	}
	names, err := f.Expand(text)
	if err != nil {
		return nil, err
	}
	// A word that fits several nodes can still be looked for in the messages.
	known, unknown, refusal := c.nodeFinder(f.Directory).all(text)
	if refusal != nil {
		if unknown = names; len(names) > 1 {
			return nil, refusal
		}
	}
	guids, mentioned := map[mad.GUID]bool{}, map[string]bool{}
	for name, nodes := range recap.FormerNodes(c.Device.History, f, unknown) {
		mentioned[name] = true
		for _, guid := range nodes {
			guids[guid] = true
		}
	}
	byWords := event.NewSearch(unknown...)
	for _, node := range known {
		guids[node.guid] = true
	}
	events := slices.Concat(c.Device.Events.Events(), stored)
	for _, a := range c.Device.Events.Alarms() { // they may be older than the log
		events = append(events, a.Event)
	}
	for i := 0; i < len(events) && unknown != nil; i++ {
		for _, name := range byWords.In(&events[i]) {
			mentioned[name] = true
		}
	}
	if never := slices.DeleteFunc(slices.Clone(unknown), func(name string) bool { return mentioned[name] }); len(never) == len(names) {
		return nil, cmp.Or(refusal, f.Refuse(never))
	} else if len(never) > 0 {
		c.Warnf("neither the fabric nor the log has %s", naming.Abridged(never))
	}
	isAway := func(guid mad.GUID) bool {
		_, present := f.Graph.Find(guid)
		return !present
	}
	// A host that is there may have lost an adapter, which only its name leads to.
	byName := event.NewSearch(names...)
	return func(e *event.Event) bool {
		return slices.ContainsFunc(e.Nodes, func(guid mad.GUID) bool { return guids[guid] }) ||
			unknown != nil && byWords.In(e) != nil || slices.ContainsFunc(e.Nodes, isAway) && byName.In(e) != nil
	}, nil
}
