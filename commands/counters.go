package commands

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/internal/manager/pm"
	"isrsh/shell"
)

const (
	// wordBytes is the unit of the data counters.
	wordBytes = 4
	// rateSpan lies between the two polls that give a command its rates.
	rateSpan   = 200 * time.Millisecond
	defaultTop = 20
)

func counterCommands() []*shell.Command {
	const which, order = " [NODES [PORT]]", " [sort COUNTER] [top N]"
	const (
		// A span makes a command of its own, so that "s" still means sort.
		inSpan      = " since TIME [until END]"
		showHelp    = "Show the busiest ports, those of some nodes, or all counters of one port; in all, or since a time"
		summaryHelp = "Show the traffic and errors of the whole fabric, or of some nodes; in all, or since a time"
	)
	where := []shell.Arg{nodeArg("NODES", "Hosts such as gpu[001-064], any other node, or a front-panel label"), portArg("PORT", 1)}
	args := append(slices.Clip(where), counterArg, numberArg("N", "How many ports to list", 1, topology.MaxTotalPorts))
	return slices.Concat(list(
		public("counters show"+which+order, showHelp, showCounters, args...),
		public("counters show"+which+order+inSpan+order, showHelp, showCounters,
			append(slices.Clip(args), sinceArg, untilArg)...).since(1),
		query("counters watch"+which+order+" [interval SECONDS] [count TIMES]", "Repeat counters show until Ctrl-C; a batch shows it once unless given a count", watchCounters,
			append(slices.Clip(args), numberArg("SECONDS", "Between two views, by default 1", 1, 3600), numberArg("TIMES", "How many views", 1, math.MaxInt32))...),
		query("counters summary [NODES]", summaryHelp, summarizeCounters, narrowingArg),
		query("counters summary [NODES]"+inSpan, summaryHelp, summarizeCounters, narrowingArg, sinceArg, untilArg).since(1),
		action("counters export FILE [NODES]", "Write every port's counters as CSV, such as PortCounters.csv", exportCounters, fileArg("The file to write"), narrowingArg),
		action("counters export FILE [NODES]"+inSpan, "Write what every port counted in a span of time as CSV", exportCounters,
			fileArg("The file to write"), narrowingArg, sinceArg, untilArg).since(1),
		action("zero-counters [traffic|errors]"+which+" [force]", "Clear the counters of all ports, of some nodes or of one port, and end their alarms", zeroCounters, where...),
	), perfqueryCommands(), portCheckCommands(), portManageCommands())
}

func showCounters(c call) (shell.Result, error) {
	s, err := c.counters(c.measure)
	if err != nil {
		return nil, err
	}
	return c.countersOf(s)
}

func (c call) warnOfSilence(s *pm.Snapshot) {
	silent, first := 0, topology.End{}
	for end, p := range s.All() {
		if p.Silent {
			if silent++; silent == 1 {
				first = end
			}
		}
	}
	if silent > 0 {
		c.Warnf("the counters of %s cannot be read now, such as %s", count(silent, "port"), s.Fabric.Port(first))
	}
}

// pollAfter waits and then polls.
func (c call) pollAfter(pause time.Duration) (*pm.Snapshot, error) {
	if err := c.pause(pause); err != nil {
		return nil, err
	}
	return c.poll()
}

// measure polls twice, so that the rates are those of now.
func (c call) measure() (s *pm.Snapshot, err error) {
	if s, err = c.Device.PM.Look(c.Context(), func() error { return c.pause(rateSpan) }); err == nil {
		c.warnOfSilence(s)
	}
	return s, err
}

// scope is the ports that "[NODES [PORT]]" names.
type scope struct {
	narrowing
	// ports has the one port of each node, by its index, or is nil for all ports.
	ports map[int]uint8
	text  string
}

func (s scope) holds(guid mad.GUID, port uint8) bool {
	if s.isAll() {
		return true
	}
	node, found := s.names.Graph.Find(guid)
	return found && s.has(node) && (s.ports == nil || s.ports[node] == port)
}

func (c call) scope(f view.Fabric) (s scope, err error) {
	var ends []topology.End
	if name := c.text("NODES"); naming.IsPanel(name) && !c.Has("PORT") {
		end, err := f.ResolvePanel(name)
		if err != nil {
			return s, err
		}
		s.narrowing, ends = narrowedTo(f.Directory, end), []topology.End{end}
	} else if s.narrowing, err = c.narrow(f.Directory, name); err != nil || s.isAll() {
		return scope{text: "all ports of the fabric"}, err
	}
	s.text = naming.Abridged(f.Names(s.nodes))
	if c.Has("PORT") {
		ends = make([]topology.End, len(s.nodes))
		for i, node := range s.nodes {
			if ends[i], err = c.portOf(f.Directory, node, "PORT"); err != nil {
				return s, err
			}
		}
	}
	if ends == nil {
		return s, nil
	}
	s.ports, s.text = map[int]uint8{}, fmt.Sprintf("port %v of %s", shell.Value[any](c.Call, "PORT"), s.text)
	if len(ends) == 1 {
		s.text = f.Port(ends[0])
	}
	for _, end := range ends {
		if f.Subnet.Info(end).State == 0 {
			return s, fmt.Errorf("%s is not cabled to this fabric", f.Port(end))
		}
		s.ports[end.Node] = end.Port
	}
	return s, nil
}

func zeroCounters(c call) (shell.Result, error) {
	f, err := c.fabric()
	if err != nil {
		return nil, err
	}
	where, err := c.scope(f)
	if err = cmp.Or(err, where.absent); err != nil {
		return nil, err
	}
	which, what := mad.ErrorCounters|mad.TrafficCounters, "counters"
	if c.Has("traffic") {
		which, what = mad.TrafficCounters, "traffic counters"
	} else if c.Has("errors") {
		which, what = mad.ErrorCounters, "error counters"
	}
	if err := c.mayDisturb(fmt.Sprintf("The %s of %s will be cleared.", what, where.text)); err != nil {
		return nil, err
	}
	cleared, failed, err := c.Device.PM.Zero(c.Context(), c.User.String(), which, where.holds)
	if err = cmp.Or(err, c.Device.Manager.Sweep(c.Context(), 0)); err != nil {
		return nil, err
	}
	if failed > 0 {
		err = fmt.Errorf("%s did not answer", count(failed, "port"))
	}
	return say(map[string]int{"cleared": cleared, "failed": failed}, "Cleared the %s of %s.", what, count(cleared, "port")), err
}

func watchCounters(c call) (shell.Result, error) {
	views, pause := c.number("TIMES"), time.Duration(cmp.Or(c.number("SECONDS"), 1))*time.Second
	if views == 0 && !c.Interactive() {
		views = 1
	}
	var absent error // a host that leaves ends no watch of the others
	s, err := c.measure()
	for shown := 1; err == nil; shown++ {
		var view shell.Result
		if view, absent = c.countersOf(counted{Snapshot: s}); view == nil {
			return nil, absent
		}
		err = c.Show(show(view, func(w io.Writer) {
			fmt.Fprintf(w, "--- %s\n", c.when(s.Time))
			view.WriteText(w)
			if absent != nil && shown != views {
				fmt.Fprintln(w, absent)
			}
		}))
		if err != nil || shown == views {
			break
		}
		s, err = c.pollAfter(pause)
	}
	if c.Interactive() && c.Context().Err() != nil {
		return nil, nil // Ctrl-C is the usual end
	}
	return nil, cmp.Or(err, absent)
}
