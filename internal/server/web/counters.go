package web

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"

	"isrsh/internal/history"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/view"
	"isrsh/internal/manager/pm"
	"isrsh/internal/server/login"
	"isrsh/internal/text/spelling"
)

const (
	listedPorts = 100
	// departedFor is how long the totals list a port whose node has left. A span finds it later.
	departedFor = 24 * time.Hour
	wordBytes   = 4
)

// counterSheet is what the polls so far have counted. Making it polls nothing, so a page may ask for it after each poll.
type counterSheet struct {
	From     time.Time     `json:"from,omitzero"`
	To       time.Time     `json:"to,omitzero"`
	Warnings []string      `json:"warnings"`
	Ports    int           `json:"ports"`
	Sending  int           `json:"ports_sending"`
	Loaded   int           `json:"ports_loaded"`
	Faulty   int           `json:"ports_with_errors"`
	HostRate float64       `json:"bytes_per_second_from_hosts"`
	Worst    []countedPort `json:"worst"`
	Busiest  []countedPort `json:"busiest"`
	Port     *countedPort  `json:"port,omitempty"`
}

type countedPort struct {
	view.Port
	// State is that of now: a port's state, absent, or unknown while the fabric is not seen.
	State string `json:"state"`
	// Peer is where its cable leads, or last led.
	Peer     *view.Port     `json:"peer,omitempty"`
	Sends    float64        `json:"sends"`
	Receives float64        `json:"receives"`
	Load     float64        `json:"load"`
	Errors   uint64         `json:"errors"`
	Unread   bool           `json:"unread,omitempty"`
	Counters []counterValue `json:"counters"`
}

type counterValue struct {
	Name      string  `json:"name"`
	IsError   bool    `json:"is_error"`
	Count     uint64  `json:"count"`
	Rate      float64 `json:"rate"`
	Saturated bool    `json:"saturated,omitempty"`
	AtLeast   bool    `json:"at_least,omitempty"`
}

func (s *server) counters(w http.ResponseWriter, r *http.Request, browser *login.Browser) error {
	var only *survey.Port
	if r.FormValue("node") != "" || r.FormValue("port") != "" {
		at, err := portOf(r)
		if err != nil {
			return err
		}
		only = &at
	}
	span, err := s.spanOf(r)
	if err != nil {
		return err
	}
	return s.document(w, r, browser.Name, func() error {
		sheet, err := s.countersIn(r.Context(), span, only)
		if err != nil {
			return err
		}
		return reply(w, http.StatusOK, sheet)
	})
}

// countersIn takes an empty span for the totals.
func (s *server) countersIn(ctx context.Context, span history.Span, only *survey.Port) (*counterSheet, error) {
	d, sheet := s.device, &counterSheet{Warnings: []string{}}
	now, _ := d.RecentView(ctx) // the past can be asked while the fabric cannot
	lost := d.PortError()
	if lost != nil {
		sheet.Warnings = append(sheet.Warnings, "nothing is counted now: "+noView(lost).Error())
	} else if !d.PM.Enabled() && span == (history.Span{}) {
		sheet.Warnings = append(sheet.Warnings, "polling is disabled, so the ports may have counted more since")
	}
	polled, departed := d.PM.Snapshot(), []pm.Port(nil)
	past := sync.OnceValue(func() view.Fabric {
		f, _ := d.ViewDuring(ctx, history.Span{From: d.Clock.Now().Add(-departedFor)}) // without it a GUID is the name
		return f
	})
	if span == (history.Span{}) {
		departed = d.PM.Departed(departedFor)
	} else {
		var err error
		if polled, err = s.countedDuring(ctx, span, sheet); err != nil {
			return nil, err
		}
		past = func() view.Fabric { return polled.Fabric }
	}
	if !polled.Time.IsZero() {
		sheet.To = polled.Time.In(d.Clock.Zone())
	}
	describe := func(p *pm.Port) countedPort {
		row := describePort(p, polled.Fabric, now, past)
		if lost != nil || now.Directory == nil {
			row.State = "unknown"
		}
		return row
	}
	ofAnyPort := sheet.Warnings
	worst, busiest := sheet.sumUp(polled, departed)
	if only != nil {
		worst, busiest, sheet.Warnings = nil, nil, ofAnyPort
		if p := polled.Port(only.Node, only.Number); p != nil {
			sheet.Port = new(describe(p))
		} else if i := slices.IndexFunc(departed, func(p pm.Port) bool { return p.Node == only.Node && p.Number == only.Number }); i >= 0 {
			sheet.Port = new(describe(&departed[i]))
		}
	}
	sheet.Worst = highest(worst, func(p *pm.Port) float64 { return float64(p.Errors()) }, describe)
	sheet.Busiest = highest(busiest, func(p *pm.Port) float64 { return p.Rates[mad.XmitData] }, describe)
	return sheet, nil
}

func (s *server) countedDuring(ctx context.Context, span history.Span, sheet *counterSheet) (*pm.Snapshot, error) {
	d := s.device
	cut, note := d.History.Cut(span)
	switch {
	case span.From.After(d.Clock.Now()):
		return nil, badRequest("since is yet to come")
	case note != "" && !span.To.IsZero() && span.To.Before(cut.From):
		return nil, badRequest("%s", note)
	case note != "":
		sheet.Warnings = append(sheet.Warnings, note)
	}
	in, err := d.PM.Counted(cut)
	if errors.Is(err, history.ErrNoPolls) {
		return nil, badRequest("%v", err)
	} else if err != nil {
		return nil, err
	}
	f, err := d.ViewDuring(ctx, in.Span)
	if err != nil {
		return nil, err
	}
	sheet.From = in.Span.From.In(d.Clock.Zone())
	return pm.SnapshotOf(in, f), nil
}

// sumUp fills in the figures, and returns the ports that have errors and those that send.
func (sheet *counterSheet) sumUp(polled *pm.Snapshot, departed []pm.Port) (faulty, sending []*pm.Port) {
	const heavyLoad = 0.9
	unread, saturated := 0, 0
	for end, p := range polled.All() {
		sheet.Ports++
		if p.Errors() > 0 {
			faulty = append(faulty, p)
		}
		if p.Silent {
			unread++
		}
		if p.Saturated != 0 {
			saturated++
		}
		if p.Rates[mad.XmitData] == 0 {
			continue
		}
		sending = append(sending, p)
		if loadOf(p, polled.Fabric) >= heavyLoad {
			sheet.Loaded++
		}
		if polled.Fabric.Graph.Nodes[end.Node].IsHost() {
			sheet.HostRate += wordBytes * p.Rates[mad.XmitData]
		}
	}
	for i := range departed {
		if p := &departed[i]; p.Errors() > 0 && polled.Port(p.Node, p.Number) == nil {
			faulty = append(faulty, p)
		}
	}
	if unread > 0 {
		sheet.Warnings = append(sheet.Warnings, spelling.Count(unread, "port")+" could not always be read, and may have counted more")
	}
	if saturated > 0 {
		sheet.Warnings = append(sheet.Warnings, spelling.Count(saturated, "port")+" had a saturated counter, which counts no more")
	}
	sheet.Faulty, sheet.Sending = len(faulty), len(sending)
	return faulty, sending
}

func highest(ports []*pm.Port, by func(*pm.Port) float64, describe func(*pm.Port) countedPort) []countedPort {
	slices.SortStableFunc(ports, func(a, b *pm.Port) int { return cmp.Compare(by(b), by(a)) })
	listed := make([]countedPort, min(len(ports), listedPorts))
	for i := range listed {
		listed[i] = describe(ports[i])
	}
	return listed
}

// loadOf is the share of its link's rate that a port sends.
func loadOf(p *pm.Port, f view.Fabric) float64 {
	if f.Directory == nil {
		return 0
	}
	end, present := survey.Port{Node: p.Node, Number: p.Number}.In(f.Graph)
	if !present || f.Graph.Port(end).DataMbps() == 0 {
		return 0
	}
	return min(8*wordBytes*p.Rates[mad.XmitData]/1e6/float64(f.Graph.Port(end).DataMbps()), 1)
}

// describePort asks the past only for a port that has no link now.
func describePort(p *pm.Port, polled, now view.Fabric, past func() view.Fabric) countedPort {
	row := countedPort{Port: view.Port{Node: p.Node.String(), Type: mad.Adapter, GUID: p.Node, Port: p.Number}, State: "absent", Unread: p.Silent,
		Sends: wordBytes * p.Rates[mad.XmitData], Receives: wordBytes * p.Rates[mad.RcvData], Load: loadOf(p, polled), Errors: p.Errors()}
	for c := range mad.Counter(mad.CounterCount) {
		row.Counters = append(row.Counters, counterValue{c.String(), c.IsError(), p.Count(c), p.Rates[c], p.Saturated.Has(c), p.Short.Has(c)})
	}
	if status, present := statusIn(now, p); present {
		row.Port, row.State, row.Peer = status.Port, status.State.String(), status.Peer
	}
	if row.Peer == nil {
		if status, present := statusIn(past(), p); present {
			row.Port, row.Peer = status.Port, status.Peer
		}
	}
	return row
}

func statusIn(f view.Fabric, p *pm.Port) (status view.PortStatus, present bool) {
	if f.Directory == nil {
		return status, false
	}
	end, present := survey.Port{Node: p.Node, Number: p.Number}.In(f.Graph)
	if !present || f.Subnet.Info(end).State == 0 {
		return status, false
	}
	return f.Status(end), true
}
