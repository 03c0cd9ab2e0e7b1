package event

import (
	"strings"
	"time"

	"isrsh/internal/ib/mad"
)

// Recorder adds events to a log that happened at some time since an earlier look.
type Recorder struct {
	log   *Log
	since time.Time
}

// Since returns a recorder for what happened unseen after a time. With the zero time it happens now.
func (l *Log) Since(t time.Time) Recorder { return Recorder{l, t} }

// AddAbout is Log.AddAbout.
func (r Recorder) AddAbout(kind Kind, about Subject, message string, nodes ...mad.GUID) {
	r.log.mu.Lock()
	defer r.log.mu.Unlock()
	r.log.add(Event{Since: r.since, Kind: kind, Subject: about, Message: message, Nodes: nodes})
}

// Raise is Log.Raise.
func (r Recorder) Raise(kind Kind, about Subject, message string, nodes ...mad.GUID) {
	r.log.mu.Lock()
	defer r.log.mu.Unlock()
	if _, stands := r.log.alarms[alarmKey{kind.ID, about.Key}]; !stands {
		r.log.add(Event{Since: r.since, Kind: kind, Subject: about, Message: message, Nodes: nodes, Raises: true})
	}
}

// Clear is Log.Clear.
func (r Recorder) Clear(raised Kind, key, message string) (stood bool) {
	return r.end(raised, raised.opposite(), key, message)
}

// Resolve ends an alarm that has lost its point, although the opposite of its kind has not happened.
func (r Recorder) Resolve(raised Kind, key, message string) { r.end(raised, Resolved, key, message) }

func (r Recorder) end(raised, by Kind, key, message string) (stood bool) {
	r.log.mu.Lock()
	defer r.log.mu.Unlock()
	a, stood := r.log.alarms[alarmKey{raised.ID, key}]
	if stood {
		r.log.add(Event{Since: r.since, Kind: by, Subject: a.Subject, Message: message, Nodes: a.Nodes, Clears: a.Sequence, Cleared: raised})
	}
	return stood
}

const spanWords = " (unseen, between "

// markSpan puts the span into the message, so that it shows wherever the event goes.
func (e *Event) markSpan() {
	if e.Since.IsZero() {
		return
	}
	if e.Since.After(e.Time) {
		e.Since = e.Time // the clock was set back
	}
	e.Since = e.Since.Truncate(time.Millisecond).In(e.Time.Location())
	end := e.Time.Format(time.DateTime)
	end = strings.TrimPrefix(end, e.Since.Format(time.DateOnly)+" ")
	e.Message += spanWords + e.Since.Format(time.DateTime) + " and " + end + ")"
}

// What returns the message without the span of an event that nobody saw.
func (e *Event) What() string {
	if at := strings.LastIndex(e.Message, spanWords); at >= 0 && !e.Since.IsZero() {
		return e.Message[:at]
	}
	return e.Message
}
