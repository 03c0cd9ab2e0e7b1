package commands

import (
	"fmt"
	"math"
	"slices"

	"isrsh/internal/config"
	"isrsh/internal/event"
	"isrsh/shell"
)

const eventFilterSyntax = "[since TIME] [node NODE] [severity SEVERITY] [event EVENT] [last COUNT]"

var severityArg = func() shell.Arg {
	kind := config.OneOf(event.Severities...)
	return shell.Arg{Name: "SEVERITY", Help: "The least severity: " + kind.Range, Values: func(*shell.Session, string) []string { return kind.Choices },
		Parse: func(text string) (any, error) { return kind.Parse(text) }}
}()

func eventFilterArgs() []shell.Arg {
	return []shell.Arg{sinceArg, nodeArg("NODE", "A node"), severityArg, eventGroupArg(), numberArg("COUNT", "Only the latest so many", 1, math.MaxInt32)}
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
	since, least, group := c.since(), shell.Value[event.Severity](c.Call, "SEVERITY"), c.text("EVENT")
	concerns := func(event.Event) bool { return true }
	if c.Has("NODE") {
		if concerns, err = c.eventsOf(c.text("NODE")); err != nil {
			return nil, err
		}
	}
	for i := range items {
		e := eventOf(&items[i])
		if !e.Time.Before(since) && e.Severity.AtLeast(least) && (group == "" || group == e.Name || group == e.CategoryWord()) && concerns(*e) {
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

// eventsOf selects the events of a node, which may have left the fabric.
func (c call) eventsOf(name string) (func(event.Event) bool, error) {
	f, err := c.fabric()
	if err != nil {
		return nil, err
	}
	guid, err := c.guidOf(f.Directory, name)
	if err == nil {
		return func(e event.Event) bool { return slices.Contains(e.Nodes, guid) }, nil
	}
	mentions := func(e event.Event) bool { return e.Mentions(name) }
	if slices.ContainsFunc(c.Device.Events.Events(), mentions) {
		return mentions, nil
	}
	return nil, err
}
