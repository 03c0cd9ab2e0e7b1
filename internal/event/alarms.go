package event

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"isrsh/internal/ib/mad"
)

// Subject is what an event is about.
type Subject struct {
	// Key tells alarms of one kind apart. It stays the same across restarts and renames.
	Key string `json:"subject,omitempty"`
	// Source names it for a person.
	Source string `json:"source,omitempty"`
	// CutOff names the adapters that went with a switch, parted by commas, so that their hosts can be found later.
	CutOff string `json:"cut_off,omitempty"`
}

// LinkKey is the format of the Key of a LinkDown: the node GUID and the port number of each end.
const LinkKey = "0x%016x/%d 0x%016x/%d"

// Alarm is a fault that stands.
type Alarm struct {
	// Event raised it, and its Sequence is the alarm's id.
	Event
	AcknowledgedBy string `json:"acknowledged_by,omitempty"`
}

type alarmKey struct {
	kind    int
	subject string
}

// Raise records an event and starts its alarm, unless that stands already.
func (l *Log) Raise(kind Kind, about Subject, message string, nodes ...mad.GUID) {
	l.Since(time.Time{}).Raise(kind, about, message, nodes...)
}

// Restate records an event if an alarm stands with another message. The alarm keeps its id and takes the new words.
// It must be acknowledged again, unless it has only been reworded.
func (l *Log) Restate(kind Kind, about Subject, reworded bool, message string, nodes ...mad.GUID) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if a, stands := l.alarms[alarmKey{kind.ID, about.Key}]; stands && a.What() != message {
		e := Event{Kind: kind, Subject: about, Message: message, Nodes: nodes, Restates: a.Sequence}
		if reworded {
			e.User = a.AcknowledgedBy
		}
		l.add(e)
	}
}

// Clear ends an alarm, if it stands, and records the opposite of its kind.
func (l *Log) Clear(raised Kind, key, message string) (stood bool) {
	return l.Since(time.Time{}).Clear(raised, key, message)
}

// Returns reports whether an alarm that is ended by hand comes back while its fault stands.
// The others tell of something that happened, and ending them accepts it.
func (k Kind) Returns() bool {
	return !slices.Contains([]Kind{LinkDown, NodeDown, NotRejoined, ConfigLost, ConfigWeakened, HistoryLost, PartitionsOpened, PairConflict}, k)
}

// Dismiss ends an alarm by hand. See Kind.Returns.
func (l *Log) Dismiss(id uint64, user string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if key, stands := l.alarmKeys[id]; stands {
		a := l.alarms[key]
		l.add(Event{Kind: Resolved, Subject: a.Subject, Message: fmt.Sprintf("%s cleared alarm %d: %s", user, id, a.Message), Nodes: a.Nodes, Clears: id, Cleared: a.Kind, User: user})
	}
}

// Acknowledge marks an alarm as seen. It stands until its cause is gone.
func (l *Log) Acknowledge(id uint64, user string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	key, stands := l.alarmKeys[id]
	if !stands {
		return fmt.Errorf("no alarm %d stands; alarms show lists them", id)
	}
	if a := l.alarms[key]; a.AcknowledgedBy == "" {
		l.add(Event{Kind: Acknowledged, Subject: a.Subject, Message: fmt.Sprintf("%s acknowledged alarm %d: %s", user, id, a.Message), Nodes: a.Nodes, Acknowledges: id, User: user})
	}
	return nil
}

// Alarms returns those that stand, oldest first.
func (l *Log) Alarms() []Alarm {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.standing()
}

func (l *Log) standing() []Alarm {
	return slices.SortedFunc(maps.Values(l.alarms), func(a, b Alarm) int { return cmp.Compare(a.Sequence, b.Sequence) })
}

// follow lets the alarms follow an event, whether new or read from the journal.
func (l *Log) follow(e Event) {
	if e.Raises {
		l.stand(Alarm{Event: e})
	}
	if key, stands := l.alarmKeys[e.Clears]; stands {
		delete(l.alarms, key)
		delete(l.alarmKeys, e.Clears)
	}
	if key, stands := l.alarmKeys[e.Restates]; stands {
		a := l.alarms[key]
		a.Source, a.Message, a.Nodes, a.AcknowledgedBy = e.Source, e.Message, e.Nodes, e.User
		l.alarms[key] = a
	}
	if key, stands := l.alarmKeys[e.Acknowledges]; stands {
		l.alarms[key] = Alarm{l.alarms[key].Event, e.User}
	}
}

func (l *Log) stand(a Alarm) {
	key := alarmKey{a.ID, a.Key}
	l.alarms[key], l.alarmKeys[a.Sequence] = a, key
}

// IsLoss reports a link or a node that went down.
func (k Kind) IsLoss() bool { return k == LinkDown || k == NodeDown }
