package recap

import (
	"fmt"
	"slices"
	"time"

	"isrsh/internal/event"
	"isrsh/internal/history"
	"isrsh/internal/ib/survey"
	"isrsh/internal/text/spelling"
)

// BlindSpot is a reason why more may have happened than a report has.
type BlindSpot struct {
	// Kind is cut, unreadable, not-stored, clock-set, not-watched, not-polled, unread, saturated or not-checked.
	Kind  string         `json:"kind"`
	Text  string         `json:"text"`
	Spans []history.Span `json:"spans,omitempty"`
	Ports []survey.Port  `json:"ports,omitempty"`
}

func (k *known) blindSpots() []BlindSpot {
	spots := []BlindSpot{}
	add := func(kind, text string, spans []history.Span, ports []survey.Port) {
		if !slices.ContainsFunc(spots, func(s BlindSpot) bool { return s.Text == text }) {
			spots = append(spots, BlindSpot{kind, text, spans, ports})
		}
	}
	if k.cutNote != "" {
		add("cut", k.cutNote+k.whyCut(), nil, nil)
	}
	for _, err := range k.faults {
		if err != nil {
			add("unreadable", err.Error(), nil, nil)
		}
	}
	if slices.ContainsFunc(k.events, k.tellsOfLoss) || slices.ContainsFunc(k.alarms, func(a event.Alarm) bool { return a.Kind == event.HistoryStopped }) {
		add("not-stored", "for a time the history or the event log could not be stored, and may lack what happened then", nil, nil)
	}
	if text := k.clockWords(); text != "" {
		add("clock-set", text, nil, nil)
	}
	if gaps := k.within(k.gaps); gaps != nil {
		add("not-watched", "nobody was looking "+k.during(gaps)+"; of what came and went then, only counters tell", gaps, nil)
	}
	if k.counted == nil {
		add("not-polled", "there are no two polls of the counters for this time, so errors and short flaps are unknown", nil, nil)
	} else {
		if pauses := k.within(slices.DeleteFunc(k.pauses, k.isNoNews)); pauses != nil {
			add("not-polled", "the counters were not polled "+k.during(pauses), pauses, nil)
		}
		unread, saturated := k.doubtfulPorts()
		if unread != nil {
			add("unread", "the counters of "+k.some(unread)+" could not be read at the first or the last poll", nil, unread)
		}
		if saturated != nil {
			add("saturated", "saturated counters hide new errors at "+k.some(saturated), nil, saturated)
		}
	}
	if !k.checking {
		add("not-checked", "the background check does not run, so findings may be missing or out of date", nil, nil)
	}
	return spots
}

// clockWords tell of the settings of the clock within the span, or over it.
func (k *known) clockWords() string {
	var settings []string
	for i := range k.events {
		if e := &k.events[i]; e.Kind == event.ClockSet {
			if was, err := time.Parse(time.RFC3339, e.Key); err == nil && k.holds(earlier(was, e.Time), e.Time) {
				settings = append(settings, e.Message)
			}
		}
	}
	if settings == nil {
		return ""
	}
	words := settings[len(settings)-1]
	if len(settings) > 1 {
		words += fmt.Sprintf(" (the last of %d settings)", len(settings))
	}
	return words + ", so earlier times and durations that cross it may be wrong"
}

func (k *known) whyCut() string {
	isSetAside := slices.ContainsFunc(k.alarms, func(a event.Alarm) bool { return a.Kind == event.HistoryLost }) ||
		slices.ContainsFunc(k.events, func(e event.Event) bool { return e.Kind == event.HistoryLost })
	if isSetAside {
		return "; a damaged one was set aside"
	}
	return ""
}

func (k *known) tellsOfLoss(e event.Event) bool {
	return (e.Kind == event.LogGap || e.Kind == event.HistoryStopped) && k.holds(e.Time, e.Time) || e.Cleared == event.HistoryStopped && k.holds(k.span.From, e.Time)
}

// isNoNews spares the reader a second line for the same stop, and one for a poll that is only not stored yet.
func (k *known) isNoNews(pause history.Span) bool {
	if pause.To.After(k.polled) && k.polled.After(pause.From) && k.now.Sub(k.polled) < time.Minute {
		return true
	}
	var shared time.Duration
	for _, gap := range k.gaps {
		shared += max(earlier(gap.To, pause.To).Sub(later(gap.From, pause.From)), 0)
	}
	return shared*10 >= pause.To.Sub(pause.From)*9
}

// within returns the parts of some spans that are in the report's, joined where they overlap.
func (k *known) within(spans []history.Span) (parts []history.Span) {
	slices.SortFunc(spans, func(a, b history.Span) int { return a.From.Compare(b.From) })
	for _, s := range spans {
		s = history.Span{From: later(s.From, k.span.From), To: earlier(s.To, k.span.To)}
		if last := len(parts) - 1; last >= 0 && !s.From.After(parts[last].To) {
			parts[last].To = later(parts[last].To, s.To)
		} else if s.To.After(s.From) {
			parts = append(parts, s)
		}
	}
	return parts
}

func (k *known) during(spans []history.Span) string {
	var total time.Duration
	longest := spans[0]
	for _, s := range spans {
		total += s.To.Sub(s.From)
		if s.To.Sub(s.From) > longest.To.Sub(longest.From) {
			longest = s
		}
	}
	words := fmt.Sprintf("from %s to %s", clock(longest.From, k.now), clock(longest.To, k.now))
	if len(spans) == 1 {
		return fmt.Sprintf("for %s, %s", length(total.Seconds()), words)
	}
	return fmt.Sprintf("%d times, for %s in all and longest %s", len(spans), length(total.Seconds()), words)
}

// doubtfulPorts returns those with a link whose counts may be too low.
func (k *known) doubtfulPorts() (unread, saturated []survey.Port) {
	if len(k.atlas.fabrics) == 0 {
		return nil, nil
	}
	g := k.atlas.fabrics[0].Graph
	for a, b := range g.Cables() {
		for _, at := range [...]survey.Port{survey.At(g, a), survey.At(g, b)} {
			if p := k.counted.Port(at.Node, at.Number); p == nil || p.Unread {
				unread = append(unread, at)
			} else if p.Saturated&watchedErrors != 0 {
				saturated = append(saturated, at)
			}
		}
	}
	return unread, saturated
}

func (k *known) some(ports []survey.Port) string {
	names := k.atlas.fabrics[0]
	end, _ := ports[0].In(names.Graph)
	if len(ports) == 1 {
		return names.Port(end)
	}
	return fmt.Sprintf("%s and %s", names.Port(end), spelling.Count(len(ports)-1, "more port"))
}
