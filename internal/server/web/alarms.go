package web

import (
	"encoding/json"
	"time"

	"isrsh/internal/event"
	"isrsh/internal/text/spelling"
)

func (q request) alarms() error {
	const overdue = 15 * time.Minute
	switch latest := q.device.Health.Latest(); {
	case !q.device.IsChecking():
		q.list.lacks("the background check is off, so what only a fabric check finds raises no alarm")
	case latest == nil:
		q.list.lacks("the background check has not yet checked the fabric")
	case q.device.Health.Failure() != nil:
		q.list.lacks("the fabric was last checked at %s, and cannot be now: %v", latest.Time.Format(time.RFC3339), q.device.Health.Failure())
	case q.list.Time.Sub(latest.Time) > overdue:
		q.list.lacks("the fabric was last checked at %s", latest.Time.Format(time.RFC3339))
	}
	if !q.device.PM.Enabled() {
		q.list.lacks("counters are not polled, so no threshold raises an alarm")
	}
	return q.sendEvents("alarms show")
}

func (q request) eventsLog() error { return q.sendEvents("events show") }

// sendEvents lists the oldest first, but counts limit and offset from the newest.
func (q request) sendEvents(command string) error {
	if q.device.Manager.Snapshot().Subnet == nil {
		q.list.warnf("this switch is not the master, so it notices a change in the fabric only at its next poll or check")
	}
	for _, a := range q.device.Events.Alarms() {
		if a.Kind == event.PortLost {
			q.list.lacks("nothing is seen of the fabric: %s", a.Message)
		}
	}
	for _, filter := range [][2]string{{"since", "since"}, {"until", "until"}, {"nodes", "node"}, {"severity", "severity"}, {"event", "event"}} {
		if value := q.query[filter[0]]; value != "" {
			command += " " + filter[1] + " " + spelling.Quote(value)
		}
	}
	return q.fromCommand(command, q.list.lacks, func(result json.RawMessage) error {
		var events []json.RawMessage
		if err := json.Unmarshal(result, &events); err != nil {
			return err
		}
		from, to := q.query.window(len(events))
		q.list.Total, q.list.Items = len(events), events[len(events)-to:len(events)-from]
		return q.send(q.list)
	})
}
