package history

import (
	"fmt"
	"time"
)

// Span is a stretch of time by the switch's clock. A zero To is now.
type Span struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
}

var endOfTime = time.UnixMilli(1 << 62)

// end takes in all that is recorded if the span is open, even what a clock that was set back has left in the future.
func (s Span) end() time.Time {
	if s.To.IsZero() {
		return endOfTime
	}
	return s.To
}

func (s Span) overlaps(other Span) bool {
	return !s.From.After(other.end()) && !other.From.After(s.end())
}

// Cut returns the part of a span that the history holds, and a note if it starts later for that.
func (h *History) Cut(s Span) (cut Span, note string) {
	now, begin := h.options.Now(), h.earliest()
	if s.To.After(now) {
		s.To = time.Time{}
	}
	if !s.From.Before(begin) {
		return s, ""
	}
	note = fmt.Sprintf("the history begins at %s, so nothing earlier is known", begin.In(now.Location()).Format(time.DateTime))
	if s.From = begin; s.end().Before(begin) {
		s.To = begin
	}
	return s, note
}

// earliest obeys the limit in days at once, although the writer drops what is older only now and then.
func (h *History) earliest() time.Time {
	now := h.options.Now()
	oldest := now.AddDate(0, 0, -h.options.Limits().Days)
	h.mu.Lock()
	defer h.mu.Unlock()
	return later(earlier(h.begin, now), oldest)
}

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
