package health

import (
	"slices"

	"isrsh/internal/event"
)

// Alarms are those that one part of the switch judges anew again and again.
type Alarms struct {
	Kinds []event.Kind
	// Cleared words the end of one. By default that repeats its message.
	Cleared func(event.Alarm) string
	// Restated alarms show the latest cause, and the others the one that raised them.
	Restated bool
	// Renamed tells that new words are no news, as when nodes have new names.
	Renamed bool
}

// AlarmKey tells a finding's alarm from the others of its event.
func (f Finding) AlarmKey() string {
	if f.Code.sharesAlarm {
		return f.Code.Name + " " + f.Key
	}
	return f.Key
}

type alarmID struct {
	kind int
	key  string
}

// Follow raises an alarm for each finding that has none, and clears those that have no finding.
func (own Alarms) Follow(log *event.Log, findings []Finding) {
	standing := slices.DeleteFunc(log.Alarms(), func(a event.Alarm) bool { return !slices.Contains(own.Kinds, a.Kind) })
	wanted := map[alarmID]bool{}
	for _, a := range standing {
		wanted[alarmID{a.ID, a.Key}] = false
	}
	for _, f := range findings {
		kind, about := f.Code.Alarm, event.Subject{Key: f.AlarmKey(), Source: f.Source}
		// A state folder of format 1 may hold alarms keyed by their text. They keep their ids and acknowledgements.
		if _, stored := wanted[alarmID{kind.ID, f.Cause}]; stored {
			about.Key = f.Cause
		}
		wanted[alarmID{kind.ID, about.Key}] = true
		log.Since(f.Since).Raise(kind, about, f.Cause, f.Nodes...)
		if own.Restated {
			log.Restate(kind, about, own.Renamed, f.Cause, f.Nodes...)
		}
	}
	for _, a := range standing {
		if !wanted[alarmID{a.ID, a.Key}] {
			log.Clear(a.Kind, a.Key, own.cleared(a))
		}
	}
}

func (own Alarms) cleared(a event.Alarm) string {
	if own.Cleared == nil {
		return "no longer so: " + a.What()
	}
	return own.Cleared(a)
}
