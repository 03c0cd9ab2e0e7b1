// Package recap tells what happened to a fabric within a span of time, by cable and node and not by event.
package recap

import (
	"cmp"
	"slices"
	"time"

	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/history"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
)

// Report is all that happened. Its text is one screen of that, unless Full is set.
type Report struct {
	history.Span
	// Summary is set by AddWords, as are the State and Text of each entry.
	Summary    string      `json:"summary,omitempty"`
	BlindSpots []BlindSpot `json:"blind_spots"`
	// Entries are ranked, the worst first.
	Entries []*Entry `json:"entries"`
	// Elsewhere counts the entries that Narrow has left out.
	Elsewhere     int       `json:"elsewhere,omitzero"`
	Findings      []Finding `json:"findings"`
	Configuration []Change  `json:"configuration"`
	Reroutes      []Change  `json:"reroutes"`
	Manager       []Change  `json:"manager"`
	// Counted runs from the first to the last poll that the counts rest on.
	Counted history.Span `json:"counted,omitzero"`
	Full    bool         `json:"-"`

	atlas *atlas
	now   time.Time
}

// Entry is a cable, a node or a part of the switch, with all that happened to it.
type Entry struct {
	// Kind is cable, host (an adapter with its cable), switch or other.
	Kind  string        `json:"kind"`
	Where string        `json:"where"`
	Nodes []mad.GUID    `json:"nodes,omitempty"`
	Ports []survey.Port `json:"ports,omitempty"`
	// Hosts is a hostlist of those on the cable or the switch, or for a cable between switches, on either.
	Hosts    string         `json:"hosts"`
	Severity event.Severity `json:"severity"`
	// Stands tells that a fault is there now, even if the span has ended.
	Stands bool     `json:"stands"`
	Faults []*Fault `json:"faults"`
	State  string   `json:"state,omitempty"`
	Text   string   `json:"text,omitempty"`

	// words are Where as people say it.
	words    string
	hosts    *hostSet
	episodes []*episode
	// behind are the adapters that went with a switch, and cutOff their descriptions.
	behind []mad.GUID
	cutOff string
	// unseenDowns and errors are from the counters.
	unseenDowns int
	errors      map[string]uint64
	// isStillDown is for a link that only they tell of.
	isStillDown bool
	// isOld tells that all its faults have stood since before the span.
	isOld bool
}

// The kinds of entries.
const (
	ofCable  = "cable"
	ofHost   = "host"
	ofSwitch = "switch"
	ofOther  = "other"
)

// Fault is one sort of thing that happened to an entry, once or often.
type Fault struct {
	// What is one of the words below, or else the name of an event.
	What     string         `json:"what"`
	Severity event.Severity `json:"severity"`
	Count    int            `json:"count"`
	// CounterOnly is how many of Count no sweep saw, and Unseen how many began or ended while nobody was looking.
	CounterOnly int `json:"counter_only,omitzero"`
	Unseen      int `json:"unseen,omitzero"`
	// First is when it was first noticed, if that is known. Since is set if it happened unseen between Since and First.
	Since time.Time `json:"since,omitzero"`
	First time.Time `json:"first,omitzero"`
	// Last is when it last began or ended.
	Last time.Time `json:"last,omitzero"`
	// Earlier tells that it began before the span.
	Earlier bool `json:"began_earlier,omitzero"`
	// The time that it lasted within the span is exact only if these are equal.
	MinSeconds float64 `json:"min_seconds,omitzero"`
	MaxSeconds float64 `json:"max_seconds,omitzero"`
	Stands     bool    `json:"stands"`
	// ClearedBy has ended its alarm by hand, which repairs nothing.
	ClearedBy string            `json:"cleared_by,omitempty"`
	Errors    map[string]uint64 `json:"errors,omitempty"`
	// Message is that of its latest event.
	Message string `json:"message,omitempty"`
	// Reworded is when its alarm took those words, if it began with others.
	Reworded time.Time `json:"reworded,omitzero"`
	// Gone tells that the host has not come back, and that its socket has another cable.
	Gone bool `json:"gone,omitzero"`

	lasts bool
	// isUnconfirmed tells that its alarm was cleared by hand, and nothing shows a repair.
	isUnconfirmed bool
}

// What happens to cables and nodes.
const (
	flapped  = "flapped"
	down     = "down"
	silent   = "no-answer"
	slowed   = "slowed"
	erred    = "erred"
	moved    = "moved"
	replaced = "replaced"
	rerated  = "rate-changed"
	cameUp   = "came-up"
)

// byWeight has the worst first. The empty word stands for all others.
var byWeight = []string{flapped, down, silent, slowed, erred, replaced, moved, "", rerated, cameUp}

func (f *Fault) weight() int {
	if i := slices.Index(byWeight, f.What); i >= 0 {
		return -i
	}
	return -slices.Index(byWeight, "")
}

// Change is an event that concerns no one place.
type Change struct {
	Time    time.Time `json:"time"`
	User    string    `json:"user,omitempty"`
	Message string    `json:"message"`
}

// Finding is one of the background check that stood within the span.
type Finding struct {
	Code     string         `json:"code"`
	Severity event.Severity `json:"severity"`
	Subject  string         `json:"subject"`
	Nodes    []mad.GUID     `json:"nodes,omitempty"`
	Cause    string         `json:"cause"`
	From     time.Time      `json:"from"`
	// To is zero while it stands.
	To time.Time `json:"to,omitzero"`
}

// Make never fails: what it cannot read is a blind spot.
func Make(sources Sources, asked history.Span) *Report { return read(sources, asked).report() }

func (k *known) report() *Report {
	r := &Report{Span: k.span, Entries: []*Entry{}, Findings: k.findingsOfNote(), atlas: k.atlas, now: k.now}
	r.Configuration, r.Reroutes, r.Manager = k.changes(event.ConfigChanged), k.changes(event.Rerouted), k.changes(event.ManagerState)
	l := newLedger(k)
	l.followEvents()
	if k.counted != nil {
		r.Counted = k.counted.Span
		l.addCounts(k.counted)
	}
	for _, e := range l.entries {
		if e.sumUp(k); len(e.Faults) > 0 {
			k.atlas.describe(e)
			r.Entries = append(r.Entries, e)
		}
	}
	slices.SortStableFunc(r.Entries, func(a, b *Entry) int { return compareEntries(b, a) })
	r.BlindSpots = k.blindSpots()
	return r
}

func (k *known) changes(kind event.Kind) []Change {
	changes := []Change{}
	for i := range k.events {
		if e := &k.events[i]; e.ID == kind.ID && k.holds(e.Time, e.Time) {
			changes = append(changes, Change{e.Time, e.User, e.Message})
		}
	}
	return changes
}

// findingsOfNote leaves out mere information, and the findings that only repeat an alarm.
func (k *known) findingsOfNote() []Finding {
	findings := []Finding{}
	for _, f := range k.findings {
		repeats := slices.Contains([]string{health.LinkDown.Name, health.SwitchLost.Name, health.AlarmStanding.Name}, f.Code.Name)
		if !repeats && f.Code.Severity.AtLeast(event.Warning) {
			findings = append(findings, Finding{f.Code.Name, f.Code.Severity, f.Source, f.Nodes, f.Cause, f.Span.From, f.Span.To})
		}
	}
	return findings
}

func level(s event.Severity) int { return slices.Index(event.Severities, s) }

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	default:
		return -1
	}
}

// isOutage tells that the link is down, silent or slow now.
func (f *Fault) isOutage() bool {
	return f.Stands && slices.Contains([]string{flapped, down, silent, slowed}, f.What)
}

// compareFaults takes the worse for the greater.
func compareFaults(a, b *Fault) int {
	return cmp.Or(compareBools(a.isOutage(), b.isOutage()), compareBools(a.Severity != event.Info, b.Severity != event.Info), cmp.Compare(a.weight(), b.weight()))
}

func compareEntries(a, b *Entry) int {
	x, y := a.Faults[0], b.Faults[0]
	if order := cmp.Or(compareBools(b.isOld, a.isOld), compareBools(a.Stands, b.Stands), cmp.Compare(level(a.Severity), level(b.Severity)), compareFaults(x, y)); order != 0 {
		return order
	}
	return cmp.Or(compareBools(a.Kind == ofSwitch, b.Kind == ofSwitch), cmp.Compare(len(a.behind), len(b.behind)), cmp.Compare(x.Count, y.Count),
		cmp.Compare(sum(x.Errors), sum(y.Errors)), compareBools(a.Kind == ofCable, b.Kind == ofCable), cmp.Compare(x.MinSeconds, y.MinSeconds))
}

func sum(counts map[string]uint64) (total float64) {
	for _, count := range counts {
		total += float64(count)
	}
	return total
}
