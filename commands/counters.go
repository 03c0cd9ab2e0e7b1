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
	const which, order = " [NODE [PORT]]", " [sort COUNTER] [top N]"
	where := []shell.Arg{nodeArg("NODE", "A node or a front-panel label"), numberArg("PORT", "The chip's port number", 1, topology.MaxPorts)}
	args := append(slices.Clip(where), counterArg, numberArg("N", "How many ports to list", 1, topology.MaxTotalPorts))
	return slices.Concat(list(
		public("counters show"+which+order, "Show the busiest ports, those of a node, or all counters of one port", func(c call) (shell.Result, error) {
			s, err := c.measure()
			if err != nil {
				return nil, err
			}
			return c.countersOf(s)
		}, args...),
		query("counters watch"+which+order+" [interval SECONDS] [count TIMES]", "Repeat counters show until Ctrl-C; a batch shows it once unless given a count", watchCounters,
			append(slices.Clip(args), numberArg("SECONDS", "Between two views, by default 1", 1, 3600), numberArg("TIMES", "How many views", 1, math.MaxInt32))...),
		query("counters summary", "Show the traffic and errors of the whole fabric", summarizeCounters),
		action("counters export FILE", "Write every port's counters as CSV, such as PortCounters.csv", exportCounters, fileArg("The file to write")),
		action("zero-counters [traffic|errors]"+which+" [force]", "Clear the counters of all ports, of a node or of one port, and end their alarms", zeroCounters, where...),
	), perfqueryCommands(), portCheckCommands(), portManageCommands())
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
	resume := c.Idle()
	select {
	case <-time.After(pause):
		resume()
		return c.poll()
	case <-c.Context().Done():
		return nil, c.Context().Err()
	}
}

// measure polls twice, so that the rates are those of now.
func (c call) measure() (s *pm.Snapshot, err error) {
	if _, err = c.poll(); err == nil {
		s, err = c.pollAfter(rateSpan)
	}
	if err == nil {
		c.warnOfSilence(s)
	}
	return s, err
}

// scope is the ports that "[NODE [PORT]]" names. Its zero fields stand for any.
type scope struct {
	node mad.GUID
	port uint8
	text string
}

func (s scope) holds(node mad.GUID, port uint8) bool {
	return (s.node == 0 || node == s.node) && (s.port == 0 || port == s.port)
}

func (c call) scope(f view.Fabric) (scope, error) {
	var end topology.End
	var err error
	switch name := c.text("NODE"); {
	case !c.Has("NODE"):
		return scope{text: "all ports of the fabric"}, nil
	case c.Has("PORT"):
		end, err = c.port(f.Directory, "")
	case naming.IsPanel(name):
		end, err = f.ResolvePanel(name)
	default:
		if end, err = f.Resolve(name); err != nil {
			return scope{}, c.explainAbsence(name, err)
		}
		return scope{node: f.Graph.Nodes[end.Node].GUID, text: f.Name(end.Node)}, nil
	}
	if err != nil {
		return scope{}, err
	}
	if f.Subnet.Info(end).State == 0 {
		return scope{}, fmt.Errorf("%s is not cabled to this fabric", f.Port(end))
	}
	return scope{f.Graph.Nodes[end.Node].GUID, end.Port, f.Port(end)}, nil
}

func zeroCounters(c call) (shell.Result, error) {
	f, err := c.fabric()
	if err != nil {
		return nil, err
	}
	where, err := c.scope(f)
	if err != nil {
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
	s, err := c.measure()
	for shown := 1; err == nil; shown++ {
		var view shell.Result
		if view, err = c.countersOf(s); err != nil {
			break
		}
		err = c.Show(show(view, func(w io.Writer) {
			fmt.Fprintf(w, "--- %s\n", c.when(s.Time))
			view.WriteText(w)
		}))
		if err != nil || shown == views {
			break
		}
		s, err = c.pollAfter(pause)
	}
	if c.Interactive() && c.Context().Err() != nil {
		return nil, nil // Ctrl-C is the usual end
	}
	return nil, err
}
