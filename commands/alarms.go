package commands

import (
	"cmp"
	"fmt"
	"math"
	"strconv"

	"isrsh/internal/event"
	"isrsh/shell"
)

func alarmViews() []*shell.Command {
	return list(public("alarms show "+eventFilterSyntax, "Show the faults that stand", showAlarms, eventFilterArgs()...))
}

func alarmCommands() []*shell.Command {
	id := numberArg("ID", "As alarms show gives it", 1, math.MaxInt)
	id.Help, id.Values = "An alarm, as alarms show gives it", func(s *shell.Session, _ string) (ids []string) {
		for _, a := range s.Data.(*login).Device.Events.Alarms() {
			ids = append(ids, strconv.FormatUint(a.Sequence, 10))
		}
		return ids
	}
	return list(
		action("alarm acknowledge all|ID", "Mark an alarm as seen; it stands until its cause is gone", onAlarms(func(c call, a event.Alarm) error {
			return c.Device.Events.Acknowledge(a.Sequence, c.User.Name)
		}), id),
		action("alarm clear all|ID", "End an alarm by hand, as for a host that is gone for good", onAlarms(func(c call, a event.Alarm) error {
			c.Device.ClearAlarm(a, c.User.Name)
			return nil
		}), id),
	)
}

func onAlarms(do func(call, event.Alarm) error) handler {
	return func(c call) (shell.Result, error) {
		found := c.Has("all")
		for _, a := range c.Device.Events.Alarms() {
			if c.Has("all") || a.Sequence == uint64(c.number("ID")) {
				if err := do(c, a); err != nil {
					return nil, err
				}
				found = true
			}
		}
		if !found {
			return nil, fmt.Errorf("no alarm %d stands; alarms show lists them", c.number("ID"))
		}
		return nil, nil
	}
}

func showAlarms(c call) (shell.Result, error) {
	type row struct {
		ID      uint64 `json:"id"`
		EventID int    `json:"event_id"`
		event.Alarm
	}
	alarms, err := filtered(c, c.Device.Events.Alarms(), nil, func(a *event.Alarm) *event.Event { return &a.Event })
	if err != nil {
		return nil, err
	}
	rows := make([]row, len(alarms))
	for i, a := range alarms {
		rows[i] = row{a.Sequence, a.ID, a}
	}
	return table(rows, "ID\tSince\tSeverity\tAlarm\tAcknowledged\tWhat is wrong", "No alarm stands.", func(r row) []any {
		return []any{r.ID, c.when(r.Time), r.Severity, r.Name, cmp.Or(r.AcknowledgedBy, "no"), r.Message}
	}), nil
}
