package web

import (
	"cmp"
	"net/http"
	"strconv"
	"time"

	"isrsh/internal/config/clock"
	"isrsh/internal/config/settings"
	"isrsh/internal/history"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/server/login"
)

const (
	// noteHeader says that a span was cut, since the body is a bare array.
	noteHeader = "Isrsh-Note"
	// usualPolls is how far a graph goes back unless it is asked for more.
	usualPolls = 360
)

// sample has a port's mean rates, per second, over the Seconds that end at Time.
type sample struct {
	Time      time.Time `json:"time"`
	Seconds   float64   `json:"seconds"`
	Sends     float64   `json:"sends"`
	Receives  float64   `json:"receives"`
	Errors    float64   `json:"errors"`
	Waits     float64   `json:"waits"`
	Saturated bool      `json:"saturated,omitempty"`
}

func sampleOf(s history.Sample, zone *time.Location) sample {
	rate := func(c mad.Counter) float64 { return float64(s.Counts[c]) / s.Seconds }
	result := sample{Time: s.Span.To.In(zone), Seconds: s.Seconds, Sends: wordBytes * rate(mad.XmitData), Receives: wordBytes * rate(mad.RcvData),
		Waits: rate(mad.XmitWait), Saturated: s.Saturated != 0}
	for c := mad.Counter(0); c.IsError(); c++ {
		result.Errors += rate(c)
	}
	return result
}

func portOf(r *http.Request) (survey.Port, error) {
	guid, guidErr := mad.ParseGUID(r.FormValue("node"))
	port, portErr := strconv.ParseUint(r.FormValue("port"), 10, 8)
	if guidErr != nil || portErr != nil {
		return survey.Port{}, badRequest("give node=GUID and port=NUMBER")
	}
	return survey.Port{Node: guid, Number: uint8(port)}, nil
}

func (s *server) history(w http.ResponseWriter, r *http.Request, browser *login.Browser) error {
	at, err := portOf(r)
	if err != nil {
		return err
	}
	span, err := s.spanOf(r)
	if err != nil {
		return err
	}
	return s.document(w, r, browser.Name, func() error {
		stored, note, err := s.samplesOf(at.Node, at.Number, span)
		if err != nil {
			return err
		}
		if note != "" {
			w.Header().Set(noteHeader, note)
		}
		samples := make([]sample, len(stored))
		for i := range stored {
			samples[i] = sampleOf(stored[i], s.device.Clock.Zone())
		}
		return reply(w, http.StatusOK, samples)
	})
}

func (s *server) spanOf(r *http.Request) (span history.Span, err error) {
	var ends [2]clock.Moment
	for i, name := range [2]string{"since", "until"} {
		if text := r.FormValue(name); text != "" {
			if ends[i], err = clock.ParseMoment(text); err != nil {
				return span, badRequest("%s: %v", name, err)
			}
		}
	}
	if span.From, span.To, err = clock.Between(ends[0], ends[1], s.device.Clock.Now()); err != nil {
		return span, badRequest("%v", err)
	}
	return span, nil
}

// samplesOf takes a span without a start for the usual polls before its end.
func (s *server) samplesOf(node mad.GUID, port uint8, span history.Span) (samples []history.Sample, note string, err error) {
	d := s.device
	cut, note := d.History.Cut(span)
	if !span.To.IsZero() && span.To.Before(cut.From) {
		return nil, note, nil
	}
	if !span.From.IsZero() {
		samples, err = d.PM.Samples(node, port, cut)
		return samples, note, err
	}
	recent := history.Span{From: cmp.Or(cut.To, d.Clock.Now()), To: cut.To}
	recent.From = recent.From.Add(-usualPolls * time.Duration(settings.PMInterval.Get(d.Config.Config())) * time.Second)
	if samples, err = d.PM.Samples(node, port, recent); err == nil && len(samples) < 2 {
		samples, err = d.PM.Samples(node, port, cut) // polling has paused
	}
	return samples[max(len(samples)-usualPolls, 0):], "", err
}
