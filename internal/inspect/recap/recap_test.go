package recap

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"isrsh/internal/event"
	"isrsh/internal/history"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
)

// night is a log that a test writes by hand, of a fat tree.
type night struct {
	*event.Log
	names  *naming.Directory
	now    time.Time
	counts map[survey.Port]history.Counts
}

// hour counts from a midnight.
func hour(h float64) time.Time {
	return time.Date(2030, 6, 15, 0, 0, 0, 0, time.UTC).Add(time.Duration(h * float64(time.Hour)))
}

func newNight(tb testing.TB, radix, levels int) *night {
	tb.Helper()
	g, err := topology.FatTree(radix, levels)
	if err != nil {
		tb.Fatal(err)
	}
	n := &night{names: naming.New(g, 0, nil), counts: map[survey.Port]history.Counts{}}
	n.Log = event.NewLog(func() time.Time { return n.now }, nil)
	return n
}

func (n *night) host(serial int) topology.End { return n.names.HostsByName()[serial-1] }

func (n *night) uplink() topology.End {
	leaf, _ := n.names.Graph.Port(n.host(1)).Peer()
	return topology.End{Node: leaf.Node, Port: uint8(n.names.Graph.Nodes[leaf.Node].PortCount())}
}

// link tells at an hour that a link went down or came up. It did so unseen if since is given.
func (n *night) link(at float64, end topology.End, isUp bool, since ...float64) {
	g, log := n.names.Graph, n.Since(time.Time{})
	if n.now = hour(at); since != nil {
		log = n.Since(hour(since[0]))
	}
	peer, _ := g.Port(end).Peer()
	a, b := survey.At(g, end), survey.At(g, peer)
	about := event.Subject{Key: fmt.Sprintf(event.LinkKey, uint64(a.Node), a.Number, uint64(b.Node), b.Number)}
	if !isUp {
		log.Raise(event.LinkDown, about, "down", a.Node, b.Node)
	} else if !log.Clear(event.LinkDown, about.Key, "up") {
		log.AddAbout(event.LinkUp, about, "up", a.Node, b.Node)
	}
}

// countDowns adds to LinkDownedCounter at both ends of a link.
func (n *night) countDowns(end topology.End, more uint64) {
	peer, _ := n.names.Graph.Port(end).Peer()
	for _, each := range []topology.End{end, peer} {
		counts := n.counts[survey.At(n.names.Graph, each)]
		counts[mad.LinkDowned] += more
		n.counts[survey.At(n.names.Graph, each)] = counts
	}
}

// known is what the sources would hold at 08:00 of the hours from 01:00 on.
func (n *night) known(to float64) *known {
	g, span := n.names.Graph, history.Span{From: hour(1), To: hour(to)}
	k := &known{span: span, isOpen: to == 8, now: hour(8), polled: hour(8), alarms: n.Alarms(), atlas: newAtlas(n.names), checking: true, counted: &history.Counted{Span: span}}
	k.events = slices.DeleteFunc(slices.Clone(n.Events()), func(e event.Event) bool { return e.Time.Before(span.From) })
	for a, b := range g.Cables() {
		for _, p := range []survey.Port{survey.At(g, a), survey.At(g, b)} {
			k.counted.Ports = append(k.counted.Ports, history.Port{Node: p.Node, Number: p.Number, Counts: n.counts[p]})
		}
	}
	slices.SortFunc(k.counted.Ports, func(a, b history.Port) int {
		return comparePorts(survey.Port{Node: a.Node, Number: a.Number}, survey.Port{Node: b.Node, Number: b.Number})
	})
	return k
}

func linesOf(r *Report) []string {
	var text strings.Builder
	r.WriteText(&text)
	return strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")
}

func TestOneCable(t *testing.T) {
	const fell, rose = false, true
	for name, c := range map[string]struct {
		script     func(n *night, end topology.End)
		state, say string
	}{
		"flaps that sweeps and counters both saw": {func(n *night, end topology.End) {
			for i := range 6 {
				n.link(2+float64(i)/2, end, fell)
				n.link(2.25+float64(i)/2, end, rose)
			}
			n.countDowns(end, 6)
		}, "over", "flapped 6 times from 02:00:00 to 04:45:00, down for 1h30m in all;"},
		"more flaps by the counters": {func(n *night, end topology.End) {
			n.link(2, end, fell)
			n.link(3, end, rose)
			n.countDowns(end, 4)
		}, "over", "flapped 4 times (3 only by LinkDownedCounter) from 02:00:00 to 03:00:00, down for 1h00m in all;"},
		"began before the span and ended in it": {func(n *night, end topology.End) {
			n.link(0.5, end, fell)
			n.link(3, end, rose)
		}, "over", "down from before 01:00:00 to 03:00:00, for 2h00m of this span;"},
		"lasted all through it": {func(n *night, end topology.End) {
			n.link(0.5, end, fell)
			n.link(7, end, rose)
		}, "over", "down from before 01:00:00 to 07:00:00, for 5h00m of this span;"},
		"older, and stands": {func(n *night, end topology.End) { n.link(-48, end, fell) },
			"STANDS", "down since 2030-06-13 00:00:00, for 5h00m of this span;"},
		"cleared by hand, and repaired later": {func(n *night, end topology.End) {
			n.link(2, end, fell)
			n.Dismiss(1, "ann")
			n.link(5, end, rose)
		}, "over", "down from 02:00:00 to 05:00:00, for 3h00m, alarm cleared by hand by ann;"},
		"began unseen": {func(n *night, end topology.End) {
			n.link(4, end, fell, 2)
			n.link(5, end, rose)
		}, "over", "down from between 02:00:00 and 04:00:00 (unseen) to 05:00:00, for 1h00m to 3h00m;"},
		"noticed only after the span": {func(n *night, end topology.End) { n.link(7, end, fell, 5) },
			"STANDS", "down since between 05:00:00 and 07:00:00 (unseen), for at most 1h00m of this span;"},
		"ended before it": {func(n *night, end topology.End) {
			n.link(0.25, end, fell)
			n.link(0.5, end, rose)
		}, "", ""},
		"began after it": {func(n *night, end topology.End) { n.link(7, end, fell) }, "", ""},
	} {
		n := newNight(t, 4, 2)
		c.script(n, n.uplink())
		lines := linesOf(n.known(6).report())
		if c.say == "" && len(lines) == 1 && strings.HasSuffix(lines[0], "no fault of a cable or node was seen.") {
			continue
		}
		if len(lines) != 2 || !strings.HasPrefix(lines[1], c.state+" ") || !strings.HasSuffix(lines[1], ": "+c.say+" 2 hosts node[001-002]") {
			t.Errorf("%s: want %s and %q, got\n%s", name, c.state, c.say, strings.Join(lines, "\n"))
		}
	}
}

func TestASwitchThatRestartedUnseenIsOneLine(t *testing.T) {
	n := newNight(t, 8, 2)
	leaf := n.uplink().Node
	for port := range n.names.Graph.Nodes[leaf].Links() {
		n.countDowns(topology.End{Node: leaf, Port: port}, 1)
	}
	if r := n.known(8).report(); len(r.Entries) != 1 || r.Entries[0].Where != n.names.Name(leaf) || r.Entries[0].Hosts != "node[001-004]" {
		t.Error(strings.Join(linesOf(r), "\n"))
	}
}

func TestAThousandFaultsHideNoOther(t *testing.T) {
	n := newNight(t, 16, 3)
	for _, end := range n.names.HostsByName()[:1000] {
		n.link(2, end, false)
	}
	n.countDowns(n.uplink(), 9)
	n.AddBy(event.ConfigChanged, "eve", "revision 1 by eve: 100%s \x1b[2J\nSTANDS")
	r := n.known(8).report()
	lines := linesOf(r)
	text := strings.Join(lines, "\n")
	for _, want := range []string{"faults at 1001 places, still standing at 1000", "more like it; ", "-1000]\n", "flapped 9 times", "100%s  [2J STANDS", `"full"`} {
		if !strings.Contains(text, want) || len(lines) > screenLines {
			t.Fatalf("want %q on one screen:\n%s", want, text)
		}
	}
	if r.Full = true; len(linesOf(r)) != 1+1001+1 {
		t.Errorf("in full it has %d lines", len(linesOf(r)))
	}
}

func TestWhatStoodBeforeGivesWay(t *testing.T) {
	n := newNight(t, 16, 2)
	for i := range 30 {
		n.now = hour(0)
		about := event.Subject{Key: fmt.Sprint("uplinks-missing ", i)}
		n.Raise(event.CheckWarning, about, "uplinks-missing: 15 uplinks")
		n.link(2, n.host(i+1), false)
		n.link(3, n.host(i+1), true)
	}
	lines := linesOf(n.known(8).report())
	if text := strings.Join(lines, "\n"); strings.Count(text, "\nover ") != 17 || strings.Count(text, "\nSTANDS ") != 1 || !strings.Contains(text, "now: uplinks-missing: 15 uplinks\n        and 29 more like it") {
		t.Error(text)
	}
}

func TestNewWordsHaveTheirOwnTime(t *testing.T) {
	n, about := newNight(t, 4, 2), event.Subject{Key: "uplinks-missing"}
	n.now = hour(2)
	n.Raise(event.CheckWarning, about, "has 15")
	for i, want := range []string{"6h00m, as of 03:00:00: has 14", "6h00m: has 15"} {
		n.now = hour(float64(3 + i))
		n.Restate(event.CheckWarning, about, false, want[len(want)-len("has 14"):])
		if line := linesOf(n.known(8).report())[1]; !strings.HasSuffix(line, "since 02:00:00, for "+want) {
			t.Errorf("want %q, got %q", want, line)
		}
	}
}

func TestAFallOfRateIsAFaultUntilTheOldRateIsBack(t *testing.T) {
	n := newNight(t, 4, 2)
	g, end := n.names.Graph, n.uplink()
	peer, _ := g.Port(end).Peer()
	a, b := survey.At(g, end), survey.At(g, peer)
	about := event.Subject{Key: fmt.Sprintf(event.LinkKey, uint64(a.Node), a.Number, uint64(b.Node), b.Number)}
	for i, step := range [][3]string{
		{"slowed from 4X HDR to 1X HDR", "STANDS", "slowed since between 02:00:00 and 03:00:00 (unseen), for 5h00m to 6h00m (from 4X HDR to 1X HDR)"},
		{"sped up from 1X HDR to 2X HDR", "STANDS", "slowed since between 02:00:00 and 03:00:00"},
		{"sped up from 2X HDR to 4X HDR", "over", "slowed from between 02:00:00 and 03:00:00 (unseen) to 05:00:00, for 1h00m to 3h00m"},
	} {
		n.now = hour(float64(3 + i))
		n.Since(hour(float64(2+i))).AddAbout(event.RateChanged, about, "the link "+step[0], a.Node, b.Node)
		if line := linesOf(n.known(8).report())[1]; !strings.HasPrefix(line, step[1]) || !strings.Contains(line, step[2]) {
			t.Errorf("want %q, got %q", step, line)
		}
	}
}

func TestALinkThatOnlyCountersTellOfStandsWhileItIsDown(t *testing.T) {
	n := newNight(t, 4, 2)
	n.countDowns(n.uplink(), 1)
	k := n.known(8)
	now := newNight(t, 4, 2)
	now.names.Graph.Disconnect(now.uplink())
	k.fabric = view.Fabric{Subnet: &discover.Subnet{Graph: now.names.Graph}, Directory: now.names}
	if line := linesOf(k.report())[1]; !strings.HasPrefix(line, "STANDS") || !strings.Contains(line, "and is down now") {
		t.Error(line)
	}
}

func TestBlindSpots(t *testing.T) {
	for want, blind := range map[string]func(k *known){
		"nobody was looking 2 times, for 2h30m in all and longest from 01:00:00 to 03:00:00": func(k *known) {
			k.gaps = []history.Span{{From: hour(0), To: hour(3)}, {From: hour(4), To: hour(4.5)}}
			k.pauses = k.gaps[1:2:2]
		},
		"not polled for 1h00m, from 07:00:00 to 08:00:00": func(k *known) { k.pauses = []history.Span{{From: hour(7), To: hour(8)}} },
		"no two polls":            func(k *known) { k.counted = nil },
		"could not be read":       func(k *known) { k.counted.Ports[0].Unread = true },
		"saturated counters hide": func(k *known) { k.counted.Ports[0].Saturated = 1 << mad.SymbolErrors },
		"the history cannot":      func(k *known) { k.faults = []error{nil, fmt.Errorf("the history cannot be read: %d", 1)} },
		"background check":        func(k *known) { k.checking = false },
	} {
		k := newNight(t, 4, 2).known(8)
		blind(k)
		if lines := linesOf(k.report()); len(lines) != 2 || !strings.HasSuffix(lines[0], "but not all is known.") || !strings.Contains(lines[1], want) {
			t.Errorf("want %q, got\n%s", want, strings.Join(lines, "\n"))
		}
	}
}

// BenchmarkReport has each of 11,664 hosts go down twice. Reading the history is left out.
func BenchmarkReport(b *testing.B) {
	n := newNight(b, 36, 3)
	for _, end := range n.names.HostsByName() {
		for i := range 4 {
			n.link(2, end, i%2 == 1)
		}
		n.countDowns(end, 2)
	}
	k := n.known(8)
	for b.Loop() {
		linesOf(k.report())
	}
}
