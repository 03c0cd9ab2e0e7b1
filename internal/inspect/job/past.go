package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/history"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/view"
	"isrsh/internal/inspect/check"
	"isrsh/internal/text/spelling"
)

// maxPeriods bounds the work on a fabric that changed often. What the other changes did is still told by their events.
const maxPeriods = 4

// past is what the history has of the span in which a job ran.
type past struct {
	history *history.History
	span    history.Span
	zone    *time.Location
	today   view.Fabric
	// counted is nil if there were no polls.
	counted  *history.Counted
	events   []event.Event
	episodes []history.Episode
	// outagesAround has those between the polls too, which the counters have seen.
	outages, outagesAround []*outage
	// passedOver counts the states of the fabric that have no period.
	passedOver int
	// knowsAbsent tells that some host that was away had been there before.
	knowsAbsent bool

	tablesToday routing.Tables
	ticks       map[survey.Port]mad.Tick
}

// period is a part of the span, which is judged by one state of the fabric.
type period struct {
	*past
	history.Span
	// state is when the fabric was in that state.
	state history.Span
	// ownRoutes tells that the real routes are unknown, and doubt why they may have been others than those followed.
	ownRoutes bool
	doubt     string
}

// ExplainPast is Explain for a span of time, by the fabric, the tables and the counters that the history has of it.
// It asks today's fabric only what its ports are able to, and for its tables if the history has none.
func ExplainPast(ctx context.Context, question Question, h *history.History, span history.Span) (*Explanation, error) {
	p, err := recall(question, h, span)
	if err != nil {
		return nil, err
	}
	periods, err := p.periods()
	if err != nil {
		return nil, err
	}
	var inquiries []*inquiry
	for _, then := range periods {
		q, err := then.inquire(ctx, question)
		if err != nil {
			return nil, err
		}
		inquiries = append(inquiries, q)
	}
	if !slices.ContainsFunc(inquiries, func(q *inquiry) bool { return len(q.hosts) > 0 || p.knowsAbsent }) {
		return nil, fmt.Errorf("%s %w", p.during(p.span), inquiries[0].Refuse(inquiries[0].absent))
	}
	q := merge(inquiries)
	if err := q.noteUnseen(); err != nil {
		return nil, err
	}
	q.judge()
	return q.Explanation, ctx.Err()
}

func recall(question Question, h *history.History, span history.Span) (p *past, err error) {
	p = &past{history: h, span: span, zone: question.Now.Location(), today: question.Sources.Fabric}
	if p.counted, err = question.Sources.PM.Counted(span); err != nil && !errors.Is(err, history.ErrNoPolls) {
		return nil, err
	}
	if span.To.IsZero() {
		p.span.To = question.Now
	}
	around := p.span
	if p.counted != nil {
		ends := []time.Time{around.From, around.To, p.counted.Span.From, p.counted.Span.To}
		around.From, around.To = slices.MinFunc(ends, time.Time.Compare), slices.MaxFunc(ends, time.Time.Compare)
	}
	if p.events, err = h.Events(around); err != nil {
		return nil, err
	}
	p.outagesAround = outagesIn(p.events, around)
	p.events = slices.DeleteFunc(p.events, func(e event.Event) bool { return e.Time.Before(p.span.From) || e.Time.After(p.span.To) })
	p.outages = outagesIn(p.events, p.span)
	p.episodes, err = h.Findings(span)
	return p, err
}

func length(s history.Span) time.Duration { return s.To.Sub(s.From) }

// periods divides the span among the states of the fabric that lasted longest.
func (p *past) periods() ([]*period, error) {
	changes, err := p.history.FabricChanges(p.span)
	var periods []*period
	from := p.span.From
	for _, to := range append(changes, p.span.To) {
		state := history.Span{From: from, To: to}
		periods, from = append(periods, &period{past: p, Span: state, state: state}), to
	}
	slices.SortStableFunc(periods, func(a, b *period) int { return cmp.Compare(length(b.state), length(a.state)) })
	p.passedOver = max(len(periods)-maxPeriods, 0)
	periods = periods[:len(periods)-p.passedOver]
	slices.SortFunc(periods, func(a, b *period) int { return a.From.Compare(b.From) })
	periods[0].From, periods[len(periods)-1].To = p.span.From, p.span.To
	for i := 1; i < len(periods); i++ {
		periods[i-1].To = periods[i].From
	}
	return periods, err
}

func (p *period) inquire(ctx context.Context, question Question) (*inquiry, error) {
	stored, found, err := p.history.FabricAt(p.state.From)
	if !found {
		return nil, cmp.Or(err, errors.New("the history does not have the fabric of that time"))
	}
	question.Sources.Fabric = p.today.Past(stored.Graph, stored.Self, stored.Names, question.Sources.Names)
	question.Sources.Alarms, question.Swept = nil, false
	q := newInquiry(question)
	q.then, q.Counters = p, q.countedIn(p.counted)
	q.Groups = func(uint8) []routing.SwitchGroups { return nil }
	if err := q.findHosts(ctx); err != nil {
		return nil, err
	}
	q.shape, q.checked = check.Cabling(q.Sources), check.WithoutReading(q.Sources)
	q.findRails()
	for _, step := range []func(context.Context) error{q.recallTables, q.followRoutes, q.readCounters} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	if err := q.findAbsentThen(); err != nil {
		return nil, err
	}
	q.checkLinks()
	q.checkSlowBeside()
	q.checkCabling(q.shape.Findings)
	q.date(0, p.state)
	q.checkOutages()
	q.checkErrorsThen()
	if err := q.checkWorstTime(ctx); err != nil {
		return nil, err
	}
	if err := q.takeFindings(ctx, q.findingsThen()); err != nil {
		return nil, err
	}
	if q.ratesCompare() {
		q.ratePatterns()
	}
	return q, q.findOthers(ctx)
}

// date says of the faults from an index on when they stood, unless that was all the time.
func (q *inquiry) date(first int, s history.Span) {
	for i := first; i < len(q.faults) && (s.From.After(q.then.span.From) || s.To.Before(q.then.span.To)); i++ {
		q.faults[i].Cause = q.then.during(s) + ": " + q.faults[i].Cause
	}
}

func (p *past) when(t time.Time) string { return t.In(p.zone).Format(time.DateTime) }

func (p *past) during(s history.Span) string {
	from, to := p.when(s.From), p.when(s.To)
	if from == to {
		return "at " + from
	}
	if day := len(time.DateOnly); from[:day] == to[:day] {
		to = to[day+1:]
	}
	return "from " + from + " to " + to
}

func (q *inquiry) worstPace() float64 {
	pace := math.Inf(1)
	for _, f := range q.faults {
		pace = min(pace, f.pace)
	}
	return pace
}

// merge gives the faults of all periods to the inquiry whose grounds are to be shown: the one with the worst, of those with hosts.
func merge(inquiries []*inquiry) *inquiry {
	slices.SortStableFunc(inquiries, func(a, b *inquiry) int {
		return cmp.Or(min(len(b.hosts), 1)-min(len(a.hosts), 1), cmp.Compare(a.worstPace(), b.worstPace()),
			len(b.faults)-len(a.faults), cmp.Compare(length(b.then.state), length(a.then.state)))
	})
	q, faults, away := inquiries[0], map[[2]string]fault{}, map[string]bool{}
	for _, other := range inquiries {
		for _, f := range other.faults {
			key := [2]string{f.Code.Name, f.Key}
			if kept, has := faults[key]; !has || f.pace < kept.pace {
				faults[key] = f
			}
			for _, name := range f.drop {
				away[name] = away[name] || f.stops() && isAmong(f.Finding, health.LinkDown, health.SwitchLost)
			}
		}
		q.Links.Slow, q.Links.Erring = max(q.Links.Slow, other.Links.Slow), max(q.Links.Erring, other.Links.Erring)
		for _, s := range other.Skipped {
			if !slices.ContainsFunc(q.Skipped, func(own check.Skipped) bool { return own.Check == s.Check }) {
				q.Skipped = append(q.Skipped, s)
			}
		}
	}
	// The loss of a link tells more than the absence that follows from it.
	q.faults = slices.DeleteFunc(slices.Collect(maps.Values(faults)), func(f fault) bool {
		return isAmong(f.Finding, health.NodeAbsent, health.AdapterMissing) && !slices.ContainsFunc(f.drop, func(name string) bool { return !away[name] })
	})
	slices.SortFunc(q.faults, func(a, b fault) int { return cmp.Or(cmp.Compare(a.Code.Name, b.Code.Name), cmp.Compare(a.Key, b.Key)) })
	return q
}

// noteUnseen says what time the explanation is about, and what the history does not have of it.
func (q *inquiry) noteUnseen() error {
	p := q.then
	q.Span = &Span{From: p.span.From.In(p.zone).Truncate(time.Second), To: p.span.To.In(p.zone).Truncate(time.Second), words: p.during(p.span)}
	if p.counted != nil {
		q.Span.Polls = history.Span{From: p.counted.Span.From.In(p.zone), To: p.counted.Span.To.In(p.zone)}
		q.Span.words += "; counted " + p.during(p.counted.Span)
		const slack = 2 * time.Minute
		if p.counted.Span.From.Sub(p.span.From) > slack || p.span.To.Sub(p.counted.Span.To) > slack {
			q.skip("errors and waiting", "the counters were polled only "+p.during(p.counted.Span))
		}
	}
	if length(p.state) < length(p.span) {
		q.Span.shown = "the fabric changed; the lines below show it " + p.during(p.state)
	}
	if p.passedOver > 0 {
		q.skip("brief states", fmt.Sprintf("routes were followed in the %d longest of the fabric's %d states; of the others only the events count", maxPeriods, maxPeriods+p.passedOver))
	}
	q.skip("partitions, lanes and drains", "the history has only the faults that a daemon's background check found in them")
	gaps, err := p.history.Gaps(p.span)
	if len(gaps) > 0 {
		var words []string
		for _, gap := range gaps {
			words = append(words, p.during(gap))
		}
		q.skip("part of the time", "nobody watched the fabric "+spelling.Abridged(words))
	}
	return err
}

// Span is the time that an explanation is about.
type Span struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
	// Polls are those between which errors were counted. It is zero if there were none.
	Polls history.Span `json:"counted,omitzero"`

	words, shown string
}
