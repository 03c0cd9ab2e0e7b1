package commands

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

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
		action("alarm clear all|ID", "End an alarm by hand, as for a host that is gone for good", clearAlarms, id),
	)
}

func clearAlarms(c call) (shell.Result, error) {
	names := map[bool][]string{}
	_, err := onAlarms(func(c call, a event.Alarm) error {
		c.Device.ClearAlarm(a, c.User.Name)
		if !slices.Contains(names[a.Returns()], a.Name) {
			names[a.Returns()] = append(names[a.Returns()], a.Name)
		}
		return nil
	})(c)
	for _, returns := range []bool{false, true} {
		if names[returns] != nil {
			c.Warnf("%s: %s", strings.Join(names[returns], ", "), afterClear(returns))
		}
	}
	return nil, err
}

func afterClear(returns bool) string {
	if returns {
		return "the alarm comes back when the switch next finds its fault"
	}
	return "the alarm does not come back, even while its fault stands"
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
		AfterClear string `json:"after_clear"`
	}
	alarms, err := filtered(c, c.Device.Events.Alarms(), nil, func(a *event.Alarm) *event.Event { return &a.Event })
	if err != nil {
		return nil, err
	}
	rows := make([]row, len(alarms))
	for i, a := range alarms {
		rows[i] = row{a.Sequence, a.ID, a, afterClear(a.Returns())}
	}
	return table(rows, "ID\tSince\tSeverity\tAlarm\tAcknowledged\tWhat is wrong", "No alarm stands.", func(r row) []any {
		return []any{r.ID, c.when(r.Time), r.Severity, r.Name, cmp.Or(r.AcknowledgedBy, "no"), r.Message}
	}), nil
}
