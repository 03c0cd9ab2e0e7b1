package diag

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strings"

	"isrsh/internal/ib/counters"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
)

// Limit is a line of ibqueryerrors' threshold file: a counter is reported once it is above Most.
type Limit struct {
	Counter mad.Counter
	Most    uint64
}

// ErrorQuery is one run of ibqueryerrors, and after Read its result.
type ErrorQuery struct {
	view.Fabric
	Wanted     func(node int) bool
	Suppressed []mad.Counter
	Limits     []Limit
	// Data, OnlyData and Links are the flags --data, --counters and -r.
	Data, OnlyData, Links bool

	// Ends and Readings are parallel, with a node's ports side by side.
	Ends     []topology.End
	Readings []counters.Reading
}

// Read asks all ports of the wanted nodes.
func (q *ErrorQuery) Read(ctx context.Context, client *mad.Client) error {
	for _, node := range newestFirst(q.Fabric) {
		if !q.Wanted(node) {
			continue
		}
		if q.Graph.Nodes[node].IsSwitch() && q.Subnet.Nodes[node].Switch.EnhancedPort0 {
			q.Ends = append(q.Ends, topology.End{Node: node})
		}
		q.Ends = q.Sockets(q.Ends, node)
	}
	q.Readings = counters.Of(q.Fabric, q.Ends)
	return counters.Read(ctx, client, q.Readings)
}

// beyond lists the counters of a port that are above their limits.
func (q *ErrorQuery) beyond(r *counters.Reading) (fields []Field) {
	var most [mad.CounterCount]uint64
	for _, limit := range q.Limits {
		most[limit.Counter] = limit.Most
	}
	for _, c := range q.Suppressed {
		most[c] = math.MaxUint64
	}
	values := r.Values()
	for c := range mad.Counter(mad.CounterCount) {
		if mad.AdditionalSet.Has(c) && values[c] > most[c] && r.Err == nil && !q.OnlyData {
			fields = append(fields, Field{c.String(), values[c]})
		}
	}
	return fields
}

// BadPorts counts the ports with errors beyond their limits.
func (q *ErrorQuery) BadPorts() (count int) {
	for i := range q.Readings {
		count += bit(q.beyond(&q.Readings[i]) != nil)
	}
	return count
}

// Failures counts the ports that did not answer.
func (q *ErrorQuery) Failures() (count int) {
	for i := range q.Readings {
		count += bit(q.Readings[i].Err != nil)
	}
	return count
}

// scaled prints a counter in the stock tool's units, which go by 1024.
func scaled(value uint64, isData bool) string {
	amount, units, unit := float32(value), " KMGTPE", 0
	for whole := value / 1024; whole > 0; whole /= 1024 {
		amount, unit = amount/1024, unit+1
	}
	suffix := ""
	if isData {
		if amount, suffix = amount*4, "B"; amount/1024 > 1 {
			amount, unit = amount/1024, min(unit+1, len(units)-1)
		}
	}
	return fmt.Sprintf("%5.3f%s%s", amount, strings.TrimSpace(units[unit:unit+1]), suffix)
}

func trafficText(r *counters.Reading, withZeros bool) string {
	var text strings.Builder
	for i := range max(r.ExtendedCount(), 4) {
		value := r.Extended[i]
		if r.ExtendedCount() == 0 {
			value = uint64(r.Basic[mad.XmitData+mad.Counter(i)])
		}
		if value != 0 || withZeros {
			fmt.Fprintf(&text, " [%s == %d (%s)]", extendedNames[i], value, scaled(value, i < 2))
		}
	}
	return text.String()
}

func (q *ErrorQuery) errorText(r *counters.Reading) string {
	var text strings.Builder
	for _, f := range q.beyond(r) {
		if value, _ := f.Value.(uint64); r.HasAdditional() {
			fmt.Fprintf(&text, " [%s == %d (%s)]", f.Name, value, scaled(value, false))
		} else {
			fmt.Fprintf(&text, " [%s == %d]", f.Name, value)
		}
	}
	if text.Len() > 0 && q.Data {
		text.WriteString(trafficText(r, false))
	}
	return text.String()
}

func (q *ErrorQuery) writeLink(w io.Writer, e topology.End) {
	if l := (LinkInfo{Fabric: q.Fabric, Lines: true}); q.Links {
		fmt.Fprintf(w, "       Link info: %6d%4d[%2s] ==%s==>  %s\n", q.Graph.EndPort(e).LID, e.Port, l.front(e), l.link(e), l.remote(e))
	}
}

func (q *ErrorQuery) writeTraffic(w io.Writer, ends []topology.End, readings []counters.Reading) {
	guid := uint64(q.Graph.Nodes[ends[0].Node].GUID)
	fmt.Fprintf(w, "Data Counters for 0x%x \"%s\"\n", guid, q.Description(ends[0].Node))
	for i, end := range ends {
		if readings[i].Err == nil {
			fmt.Fprintf(w, "   GUID 0x%x port %d:%s\n", guid, end.Port, trafficText(&readings[i], true))
			q.writeLink(w, end)
		}
	}
}

// writeErrors shows one node, and returns how many ports the stock tool would say that it checked.
func (q *ErrorQuery) writeErrors(w io.Writer, ends []topology.End, readings []counters.Reading) (checked int, bad bool) {
	node := &q.Graph.Nodes[ends[0].Node]
	line := func(e topology.End, port any, text string) {
		switch {
		case bad:
		case node.IsSwitch():
			fmt.Fprintf(w, "Errors for 0x%x \"%s\"\n", uint64(node.Ports[0].GUID), q.Description(e.Node))
		default:
			fmt.Fprintf(w, "Errors for \"%s\"\n", q.Description(e.Node))
		}
		bad = true
		fmt.Fprintf(w, "   GUID 0x%x port %v:%s\n", uint64(q.Graph.EndPort(e).GUID), port, text)
	}
	if readings[0].Capabilities&mad.CapAllPortSelect != 0 && node.IsSwitch() {
		text := q.errorText(new(sumOf(readings)))
		if text == "" {
			return node.PortCount(), false
		}
		line(ends[0], "ALL", text)
	}
	for i, end := range ends {
		if text := q.errorText(&readings[i]); text != "" {
			line(end, end.Port, text)
			q.writeLink(w, end)
		}
	}
	return len(ends), bad
}

// WriteText implements shell.Result.
func (q *ErrorQuery) WriteText(w io.Writer) {
	var nodes, badNodes, ports int
	for first, next := 0, 0; first < len(q.Ends); first, nodes = next, nodes+1 {
		for next < len(q.Ends) && q.Ends[next].Node == q.Ends[first].Node {
			next++
		}
		checked, bad := next-first, false
		if q.OnlyData {
			q.writeTraffic(w, q.Ends[first:next], q.Readings[first:next])
		} else {
			checked, bad = q.writeErrors(w, q.Ends[first:next], q.Readings[first:next])
		}
		ports, badNodes = ports+checked, badNodes+bit(bad)
	}
	fmt.Fprintf(w, "\n## Summary: %d nodes checked, %d bad nodes found\n", nodes, badNodes)
	fmt.Fprintf(w, "##          %d ports checked, %d ports have errors beyond threshold\n## Thresholds: ", ports, q.BadPorts())
	for _, limit := range q.Limits {
		fmt.Fprintf(w, "[%v = %d]", limit.Counter, limit.Most)
	}
	if fmt.Fprintln(w); q.Failures() > 0 {
		fmt.Fprintf(w, "##          %d PMA query failures\n", q.Failures())
	}
	fmt.Fprint(w, "## Suppressed:")
	for _, c := range q.Suppressed {
		fmt.Fprint(w, " ", c)
	}
	fmt.Fprintln(w)
}

// MarshalJSON gives the ports that the text shows, and those that failed.
func (q *ErrorQuery) MarshalJSON() ([]byte, error) {
	type row struct {
		view.PortStatus
		Counters Fields `json:"counters"`
		Failure  string `json:"failure,omitempty"`
	}
	rows := []row{}
	for i, end := range q.Ends {
		r := &q.Readings[i]
		fields, failure := q.beyond(r), ""
		if r.Err != nil {
			failure = r.Err.Error()
		} else if q.OnlyData || q.Data && fields != nil {
			for c := mad.XmitData; c <= mad.RcvPackets; c++ {
				fields = append(fields, Field{c.String(), r.Value(c)})
			}
		}
		if fields != nil || failure != "" {
			rows = append(rows, row{q.Status(end), Fields{List: fields}, failure})
		}
	}
	return json.Marshal(rows)
}
