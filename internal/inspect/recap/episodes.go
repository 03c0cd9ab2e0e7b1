package recap

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"isrsh/internal/event"
)

// moment is when something happened: at latest, unless nobody saw it. Order is the place of its event in the log.
type moment struct {
	earliest, latest time.Time
	order            int
}

func momentOf(e *event.Event, order int) moment {
	if e.Since.IsZero() {
		return moment{e.Time, e.Time, order}
	}
	return moment{e.Since, e.Time, order}
}

func (m moment) isUnseen() bool { return !m.earliest.Equal(m.latest) }

const (
	beforeAll = -1
	notYet    = math.MaxInt
)

// episode is one fault from its start to its end, or one event that has no length.
type episode struct {
	kind event.Kind
	// start has no times if the alarm was raised before the events that were read.
	start, end moment
	message    string
	// alarm is the id of the alarm that stands for it now, and clearedBy the user who has ended one by hand.
	alarm     uint64
	clearedBy string
	clearedAt time.Time
	// hadAlarm is false for the node-down of a host or of a hung switch, which is only a notice.
	hadAlarm bool
	// untold is set if no event tells of its end.
	untold bool
	// isRepaired is set if the present fabric shows that end, and isGone if the host's socket has another cable.
	isRepaired, isGone bool
	// reworded is when its alarm last took other words than firstWords.
	reworded   time.Time
	firstWords string
	// fromRate and toRate are those of a link that has slowed.
	fromRate, toRate string
}

// startWith gives an episode the start of another that tells of the same, where that is earlier.
func (p *episode) startWith(other *episode) {
	p.start = moment{earlier(p.start.earliest, other.start.earliest), earlier(p.start.latest, other.start.latest), min(p.start.order, other.start.order)}
}

func (p *episode) reword(e *event.Event) {
	if p.message != e.What() {
		p.message, p.reworded = e.What(), e.Time
	}
	if p.message == p.firstWords {
		p.reworded = time.Time{}
	}
}

// recentEpisodes is as far back as an entry is searched for an open one, for a cable may flap all day.
const recentEpisodes = 64

func (p *episode) endBy(latest time.Time, order int) {
	p.end, p.untold = moment{p.start.latest, latest, order}, true
}

func (p *episode) isOpen() bool { return p.end.order == notYet }

func (p *episode) overlaps(other *episode) bool {
	return p.start.order < other.end.order && other.start.order < p.end.order
}

var whats = map[event.Kind]string{
	event.LinkDown: down, event.NodeDown: down, event.SilentNode: silent, event.NarrowLink: slowed, event.DegradedLink: slowed,
	event.PortMoved: moved, event.NodeReplaced: replaced, event.RateChanged: rerated, event.LinkUp: cameUp, event.NodeUp: cameUp,
}

func (p *episode) what() string { return cmp.Or(whats[p.kind], p.kind.Name) }

// changesOfNote are the events that a report has although they are mere information.
var changesOfNote = []event.Kind{
	event.PortMoved, event.NodeReplaced, event.RateChanged, event.FirmwareChanged, event.ModuleInserted, event.ModuleReplaced, event.ModuleReset,
	event.BoardFlashed, event.ImageActivated, event.ImageRolledBack, event.Reloaded,
}

type alarmKey struct {
	kind int
	key  string
}

// follower turns events into episodes.
type follower struct {
	*ledger
	// open has the latest episode of each alarm, which may have ended.
	open map[alarmKey]*episode
}

func (l *ledger) followEvents() {
	f := follower{l, map[alarmKey]*episode{}}
	f.resume()
	for i := range l.events {
		f.follow(&l.events[i], momentOf(&l.events[i], i))
	}
	standing := map[uint64]bool{}
	for _, a := range l.alarms {
		standing[a.Sequence] = true
	}
	for _, e := range l.entries {
		for _, p := range e.episodes {
			if p.isOpen() && !standing[p.alarm] {
				f.settle(e, p)
			}
		}
	}
	for _, e := range l.entries {
		l.dropSwitchOutages(e)
	}
	for _, e := range l.entries {
		e.dropRepeats()
	}
}

// resume opens the alarms that are older than the events: those that still stand, and those that an event ends.
func (f follower) resume() {
	raised := map[uint64]bool{}
	for i := range f.events {
		switch e := &f.events[i]; {
		case e.Raises:
			raised[e.Sequence] = true
		case e.Clears != 0 && !raised[e.Clears]:
			p := f.begin(e.Cleared, e, moment{order: beforeAll})
			p.alarm, p.hadAlarm = e.Clears, true
		}
	}
	for _, a := range f.alarms {
		if !raised[a.Sequence] {
			f.begin(a.Kind, &a.Event, momentOf(&a.Event, beforeAll))
		}
	}
}

// begin goes on with the episode of an alarm that was cleared by hand and has come back.
func (f follower) begin(kind event.Kind, e *event.Event, at moment) *episode {
	key := alarmKey{kind.ID, e.Key}
	p := f.open[key]
	if p == nil || !p.isOpen() {
		p = &episode{kind: kind, start: at, end: moment{order: notYet}, message: e.What(), firstWords: e.What()}
		entry := f.entryOf(kind, e)
		if kind == event.LinkDown {
			entry.endNotices(at)
		}
		f.open[key], entry.episodes = p, append(entry.episodes, p)
	}
	if p.reword(e); e.Raises {
		p.alarm, p.hadAlarm = e.Sequence, true
	}
	return p
}

// endNotices is for a host whose link goes down again. It was back, although no event said so, as when it came with its switch.
func (e *Entry) endNotices(by moment) {
	for _, p := range e.episodes[max(len(e.episodes)-recentEpisodes, 0):] {
		if p.isOpen() && !p.hadAlarm {
			p.endBy(by.latest, by.order)
		}
	}
}

func (f follower) follow(e *event.Event, at moment) {
	switch {
	case e.Raises, e.Kind == event.NodeDown && len(e.Nodes) > 0, e.Kind == event.ModuleRemoved:
		f.begin(e.Kind, e, at)
	case e.Restates != 0:
		if p := f.open[alarmKey{e.ID, e.Key}]; p != nil && f.holds(e.Time, f.now) {
			p.reword(e)
		}
	case e.Clears != 0:
		if p := f.open[alarmKey{e.Cleared.ID, e.Key}]; p != nil && p.isOpen() {
			if p.alarm = 0; e.User != "" {
				p.clearedBy, p.clearedAt = e.User, e.Time
			} else if p.end = at; p.what() == slowed {
				f.entryOf(e.Cleared, e).endSlowness(at, func(*episode) bool { return true })
			}
		}
	case e.Kind == event.LinkUp, e.Kind == event.NodeUp, e.Kind == event.NodeReplaced:
		entry := f.entryOf(e.Kind, e)
		for _, p := range entry.episodes[max(len(entry.episodes)-recentEpisodes, 0):] {
			if p.isOpen() && p.alarm == 0 && p.what() == down {
				p.end = at
			}
		}
		entry.episodes = append(entry.episodes, &episode{kind: e.Kind, start: at, end: at, message: f.withOldName(e)})
	case e.Severity.AtLeast(event.Warning), slices.Contains(changesOfNote, e.Kind):
		entry := f.entryOf(e.Kind, e)
		entry.episodes = append(entry.episodes, &episode{kind: e.Kind, start: at, end: at, message: e.What()})
		switch p := f.open[alarmKey{event.ModuleRemoved.ID, e.Key}]; {
		case e.Kind == event.RateChanged:
			entry.followRate(e, at)
		case (e.Kind == event.ModuleInserted || e.Kind == event.ModuleReplaced) && p != nil && p.isOpen():
			p.end = at
		}
	}
}

var rateWords = regexp.MustCompile(` (slowed|sped up|changed) from (\S+ \S+) to (\S+ \S+)$`)

// followRate takes a link for slow from when it falls until it has its old rate again, with or without an alarm.
func (e *Entry) followRate(changed *event.Event, at moment) {
	words := rateWords.FindStringSubmatch(changed.What())
	if words == nil {
		return
	}
	verb, from, to := words[1], words[2], words[3]
	e.endSlowness(at, func(p *episode) bool { p.toRate = to; return p.fromRate == to })
	if verb == "slowed" {
		e.episodes = append(e.episodes, &episode{kind: event.DegradedLink, start: at, end: moment{order: notYet}, message: changed.What(), fromRate: from, toRate: to})
	}
}

// endSlowness ends the episodes of followRate from the first that is over.
func (e *Entry) endSlowness(at moment, isOver func(*episode) bool) {
	ends := false
	for _, p := range e.episodes[max(len(e.episodes)-recentEpisodes, 0):] {
		if p.isOpen() && p.fromRate != "" {
			if ends = isOver(p) || ends; ends {
				p.end = at
			}
		}
	}
}

// withOldName names a replaced node of which the event knows only the GUID.
func (f follower) withOldName(e *event.Event) string {
	if words, isBare := strings.CutSuffix(e.What(), " "+e.Key); isBare && len(e.Nodes) > 1 {
		if names, node := f.atlas.find(e.Nodes[1]); names != nil {
			return fmt.Sprintf("%s %s (%s)", words, names.Description(node), e.Key)
		}
	}
	return e.What()
}

// absorb takes in a later episode that tells of the same.
func (p *episode) absorb(other *episode) {
	// A host is away for longer than its link is down, if another host gets that port.
	if p.untold || !other.untold && other.end.order > p.end.order {
		p.end, p.untold, p.isRepaired = other.end, other.untold, other.isRepaired
	}
	p.isGone = p.isGone || other.isGone
	if p.startWith(other); p.what() == slowed && (other.hadAlarm || !p.hadAlarm) {
		p.message = other.message
	}
	p.clearedBy, p.hadAlarm = cmp.Or(other.clearedBy, p.clearedBy), p.hadAlarm || other.hadAlarm
}

// dropRepeats leaves one episode of those that tell of the same, as the link-down and the node-down of a host do.
func (e *Entry) dropRepeats() {
	if len(e.episodes) < 2 {
		return
	}
	var kept []*episode
	var loss *episode
	latest, returned := map[string]*episode{}, false
	for _, p := range e.episodes {
		what := p.what()
		returned = returned || what == down || what == silent || what == moved || what == replaced
		if before := latest[what]; before != nil && before.overlaps(p) {
			before.absorb(p)
			continue
		}
		if what == silent {
			loss = p
			if before := latest[down]; before != nil && !before.hadAlarm && before.overlaps(p) {
				kept = slices.DeleteFunc(kept, func(other *episode) bool { return other == before })
				delete(latest, down)
				p.startWith(before)
			}
		}
		if what == down && !p.hadAlarm && loss != nil && loss.overlaps(p) {
			loss.startWith(p)
			continue
		}
		if what == cameUp && latest[cameUp] != nil {
			continue
		}
		kept, latest[what] = append(kept, p), p
	}
	e.episodes = slices.DeleteFunc(kept, func(p *episode) bool { return returned && p.what() == cameUp })
}
