package commands

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"isrsh/internal/config"
	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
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

// filtered returns the items whose events pass eventFilterSyntax.
func filtered[T any](c call, items []T, eventOf func(*T) *event.Event) (passed []T, err error) {
	asked, err := c.span()
	if err != nil {
		return nil, err
	}
	least, group := shell.Value[event.Severity](c.Call, "SEVERITY"), c.text("EVENT")
	concerns := func(*event.Event) bool { return true }
	if c.Has("NODES") {
		if concerns, err = c.eventsOf(c.text("NODES")); err != nil {
			return nil, err
		}
	}
	for i := range items {
		e := eventOf(&items[i])
		if isWithin(asked, e.Time) && e.Severity.AtLeast(least) && (group == "" || group == e.Name || group == e.CategoryWord()) && concerns(e) {
			passed = append(passed, items[i])
		}
	}
	if c.Has("COUNT") {
		passed = passed[max(len(passed)-c.number("COUNT"), 0):]
	}
	return passed, nil
}

func showEvents(least event.Severity) handler {
	return func(c call) (shell.Result, error) {
		events := slices.DeleteFunc(slices.Clone(c.Device.Events.Events()), func(e event.Event) bool { return !e.Severity.AtLeast(least) })
		events, err := filtered(c, events, func(e *event.Event) *event.Event { return e })
		if err != nil {
			return nil, err
		}
		return table(events, "Time\tSeverity\tID\tEvent\tWhat happened", "There are no such events.", func(e event.Event) []any {
			return []any{c.when(e.Time), e.Severity, e.ID, e.Name, e.Message}
		}), nil
	}
}

// eventsOf selects the events of some nodes, which may have left the fabric.
func (c call) eventsOf(text string) (func(*event.Event) bool, error) {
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
	guids, byWords, mentioned := map[mad.GUID]bool{}, event.NewSearch(unknown...), map[string]bool{}
	for _, node := range known {
		guids[node.guid] = true
	}
	events := slices.Clip(c.Device.Events.Events())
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
