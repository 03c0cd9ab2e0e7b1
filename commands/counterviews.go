package commands

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/internal/manager/pm"
	"isrsh/shell"
)

// portCounters is one port since its counters were last zeroed, or in a span.
type portCounters struct {
	view.PortStatus
	Link string `json:"link"`
	// Counters and Rates have data in words, as perfquery does.
	Counters map[string]uint64  `json:"counters"`
	Rates    map[string]float64 `json:"rates"`
	// Saturated lists the counters that stand at their maximum, and AtLeast those that once did.
	Saturated []string `json:"saturated,omitempty"`
	AtLeast   []string `json:"at_least,omitempty"`
	XmitBytes uint64   `json:"xmit_bytes"`
	RcvBytes  uint64   `json:"rcv_bytes"`
	// Load is the busier direction's share of the link, in percent.
	Load float64 `json:"load_percent"`
	// Span is nil for the totals. Unread tells that the port did not answer at its start or end, and Course is only for a single port.
	Span   *countedSpan `json:"span,omitempty"`
	Unread bool         `json:"unread,omitempty"`
	Course []step       `json:"course,omitempty"`
	port   *pm.Port
	words  string
}

func describeCounters(f view.Fabric, end topology.End, p *pm.Port) portCounters {
	row := portCounters{PortStatus: f.Status(end), Link: f.Formal().Link(end), words: f.Link(end), Counters: map[string]uint64{}, Rates: map[string]float64{},
		XmitBytes: wordBytes * p.Count(mad.XmitData), RcvBytes: wordBytes * p.Count(mad.RcvData), port: p}
	for c := range mad.Counter(mad.CounterCount) {
		if row.Counters[c.String()], row.Rates[c.String()] = p.Count(c), p.Rates[c]; p.Saturated.Has(c) {
			row.Saturated = append(row.Saturated, c.String())
		} else if p.Short.Has(c) {
			row.AtLeast = append(row.AtLeast, c.String())
		}
	}
	if mbps := f.Graph.Port(end).DataMbps(); mbps > 0 {
		row.Load = min(100, 100*8*wordBytes*max(p.Rates[mad.XmitData], p.Rates[mad.RcvData])/1e6/float64(mbps))
	}
	return row
}

// bytesText is exact below a megabyte. Its units go by 1000.
func bytesText(bytes float64) string {
	if bytes < 1e6 {
		return fmt.Sprintf("%.0f B", bytes)
	}
	units := "MGTPE"
	for bytes /= 1e6; bytes >= 1000 && len(units) > 1; bytes /= 1000 {
		units = units[1:]
	}
	return fmt.Sprintf("%.2f %cB", bytes, units[0])
}

func dataRateText(wordsPerSecond float64) string { return bytesText(wordBytes*wordsPerSecond) + "/s" }

func countText(p *pm.Port, c mad.Counter) string {
	text := strconv.FormatUint(p.Count(c), 10)
	switch {
	case p.Saturated.Has(c):
		return text + " (saturated)"
	case p.Short.Has(c):
		return text + " or more"
	default:
		return text
	}
}

// byActivity puts the busiest ports first, then those with the most errors, then those that have carried most.
func byActivity(a, b *pm.Port) int {
	if order := cmp.Compare(b.Rates[mad.XmitData]+b.Rates[mad.RcvData], a.Rates[mad.XmitData]+a.Rates[mad.RcvData]); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(b.Errors(), a.Errors()),
		cmp.Compare(b.Count(mad.XmitData)+b.Count(mad.RcvData), a.Count(mad.XmitData)+a.Count(mad.RcvData)))
}

func hasCounted(p *pm.Port) bool {
	for c := range mad.Counter(mad.CounterCount) {
		if p.Count(c) != 0 {
			return true
		}
	}
	return false
}

// countersOf is the view of counters show.
func (c call) countersOf(s counted) (shell.Result, error) {
	where, err := c.scope(s.Fabric)
	if err != nil {
		return nil, s.span.explain(err)
	}
	where.absent = s.span.explain(where.absent)
	c.warnOfGaps(s, func(end topology.End) bool { return where.holds(s.Fabric.Graph.Nodes[end.Node].GUID, end.Port) })
	var ports []*pm.Port
	for i := range s.Ports {
		if p := &s.Ports[i]; where.holds(p.Node, p.Number) && (!where.isAll() || hasCounted(p)) {
			ports = append(ports, p)
		}
	}
	sorted, by, top := c.Has("COUNTER"), c.counter(), cmp.Or(c.number("N"), len(ports))
	switch {
	case sorted:
		slices.SortStableFunc(ports, func(a, b *pm.Port) int { return cmp.Compare(b.Count(by), a.Count(by)) })
	case where.isAll() || c.Has("N"):
		slices.SortStableFunc(ports, byActivity)
	default:
		rank := func(p *pm.Port) int {
			node, _ := s.Fabric.Graph.Find(p.Node)
			return where.rank[node]
		}
		slices.SortStableFunc(ports, func(a, b *pm.Port) int { return rank(a) - rank(b) })
	}
	if where.isAll() {
		top = cmp.Or(c.number("N"), defaultTop)
	}
	var rows []portCounters
	for _, p := range ports[:min(top, len(ports))] {
		node, _ := s.Fabric.Graph.Find(p.Node)
		row := describeCounters(s.Fabric, topology.End{Node: node, Port: p.Number}, p)
		row.Span, row.Unread = s.span, s.span != nil && p.Silent
		rows = append(rows, row)
	}
	if len(where.ports) == 1 {
		if s.span != nil {
			rows[0].Course, err = c.courseOf(rows[0].port, s.span)
		}
		return rows[0], cmp.Or(err, where.absent)
	}
	heading := "Link from\tOut\tIn\tLoad\tSent\tReceived\tErrors"
	if sorted {
		heading = strings.Replace(heading, "\t", "\t"+by.String()+"\t", 1)
	}
	listed := table(rows, heading, "No port has counted anything.", func(r portCounters) []any {
		if sorted {
			return slices.Insert(r.cells(), 1, any(countText(r.port, by)))
		}
		return r.cells()
	})
	return show(listed, func(w io.Writer) {
		s.span.writeHeading(w)
		if listed.WriteText(w); len(ports) > len(rows) {
			fmt.Fprintf(w, "and %s; top N lists more\n", count(len(ports)-len(rows), "more port"))
		}
	}), where.absent
}

func (r portCounters) cells() []any {
	var faults []string
	for c := mad.Counter(0); c.IsError(); c++ {
		if r.port.Count(c) != 0 {
			faults = append(faults, c.String()+"="+countText(r.port, c))
		}
	}
	if r.Unread {
		faults = append(faults, "(not always read)")
	}
	return []any{r.words, dataRateText(r.port.Rates[mad.XmitData]), dataRateText(r.port.Rates[mad.RcvData]), fmt.Sprintf("%.0f%%", r.Load),
		bytesText(float64(r.XmitBytes)), bytesText(float64(r.RcvBytes)), cmp.Or(strings.Join(faults, ", "), "-")}
}

// WriteText shows all counters of the port.
func (r portCounters) WriteText(w io.Writer) {
	r.Span.writeHeading(w)
	fmt.Fprintf(w, "%s: %s, load %.0f%%\n", r.words, linkRate(r.PortStatus), r.Load)
	var counters []mad.Counter
	for c := range mad.Counter(mad.CounterCount) {
		counters = append(counters, c)
	}
	table(counters, "Counter\tCount\tPer second\tIn bytes", "", func(c mad.Counter) []any {
		cells := []any{c, countText(r.port, c), fmt.Sprintf("%.1f", r.port.Rates[c]), "-"}
		if c == mad.XmitData || c == mad.RcvData {
			cells[3] = bytesText(wordBytes*float64(r.port.Count(c))) + ", " + dataRateText(r.port.Rates[c])
		}
		return cells
	}).WriteText(w)
	writeCourse(w, r.Course)
}

func summarizeCounters(c call) (shell.Result, error) {
	s, only, err := c.narrowedCounters(c.measure)
	if err != nil {
		return nil, err
	}
	type total struct {
		Counter   string  `json:"counter"`
		Count     uint64  `json:"count"`
		Rate      float64 `json:"rate"`
		Ports     int     `json:"ports"`
		Saturated int     `json:"saturated_ports"`
		Worst     string  `json:"highest_at,omitempty"`
		most      uint64
		at        topology.End
	}
	var summary struct {
		Ports     int                     `json:"ports"`
		Up        int                     `json:"ports_up"`
		Faulty    int                     `json:"ports_with_errors"`
		HostBytes uint64                  `json:"bytes_sent_by_hosts"`
		HostRate  float64                 `json:"bytes_per_second_from_hosts"`
		Totals    [mad.CounterCount]total `json:"totals"`
		Span      *countedSpan            `json:"span,omitempty"`
	}
	summary.Span = s.span
	for end, p := range s.All() {
		if !only.has(end.Node) {
			continue
		}
		if summary.Ports++; s.Fabric.Subnet.Info(end).State > mad.Down {
			summary.Up++
		}
		if p.Errors() > 0 {
			summary.Faulty++
		}
		if s.Fabric.Graph.Nodes[end.Node].IsHost() {
			summary.HostBytes += wordBytes * p.Count(mad.XmitData)
			summary.HostRate += wordBytes * p.Rates[mad.XmitData]
		}
		for counter := range mad.Counter(mad.CounterCount) {
			t, n := &summary.Totals[counter], p.Count(counter)
			if t.Count, t.Rate, t.Ports = t.Count+n, t.Rate+p.Rates[counter], t.Ports+int(min(n, 1)); n > t.most {
				t.most, t.at = n, end
			}
			if p.Saturated.Has(counter) {
				t.Saturated++
			}
		}
	}
	for counter := range mad.Counter(mad.CounterCount) {
		t := &summary.Totals[counter]
		if t.Counter = counter.String(); t.most > 0 {
			t.Worst = s.Fabric.Formal().Link(t.at)
		}
	}
	return show(summary, func(w io.Writer) {
		format := "%s, %d up, %d with errors. Hosts have sent %s, and now send %s/s.\n"
		if s.span.writeHeading(w); s.span != nil {
			format = "%s, %d up at some time, %d with errors. Hosts sent %s, or %s/s.\n"
		}
		fmt.Fprintf(w, format, count(summary.Ports, "port"), summary.Up, summary.Faulty, bytesText(float64(summary.HostBytes)), bytesText(summary.HostRate))
		table(summary.Totals[:], "Counter\tAll ports\tPer second\tPorts\tSaturated\tHighest at", "", func(t total) []any {
			if t.Worst != "" {
				t.Worst = s.Fabric.Link(t.at)
			}
			return []any{t.Counter, t.Count, fmt.Sprintf("%.1f", t.Rate), t.Ports, t.Saturated, cmp.Or(t.Worst, "-")}
		}).WriteText(w)
	}), only.absent
}
