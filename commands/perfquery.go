package commands

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"isrsh/internal/ib/counters"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/view"
	"isrsh/internal/inspect/diag"
	"isrsh/shell"
)

func perfqueryCommands() []*shell.Command {
	address, node := nodeArg("ADDRESS", "A node"), narrowingArg
	ports := shell.Arg{Name: "PORTS", Help: "A port number, a front label, a list such as 1,4,8 or a range such as 1-10; 255 is all", Parse: parsePorts}
	mask := shell.Arg{Name: "MASK", Help: "The counters to reset, such as 0x0fff for the errors", Parse: func(text string) (any, error) {
		mask, err := strconv.ParseUint(text, 0, 24)
		if err != nil || mask == 0 {
			return nil, fmt.Errorf("%.40q is no mask from 0x1 to 0xffffff", text)
		}
		return int(mask), nil
	}}
	counters := shell.Arg{Name: "COUNTERS", Help: "Names parted by commas", Parse: func(text string) (any, error) {
		var counters []mad.Counter
		for name := range strings.SplitSeq(text, ",") {
			counter, err := mad.ParseCounter(name)
			if counters = append(counters, counter); err != nil {
				return nil, err
			}
		}
		return counters, nil
	}}
	return list(
		query("perfquery [ADDRESS [PORTS [MASK]]] [force]", "Show or reset a port's counters as the hardware holds them", perfquery, address, ports, mask).flags(
			shell.Flag{Short: "-x", Long: "--extended", Help: "The 64-bit counters"},
			shell.Flag{Short: "-a", Long: "--all_ports", Help: "The sum of all ports, or of those listed"},
			shell.Flag{Short: "-l", Long: "--loop_ports", Help: "Each port by itself"},
			shell.Flag{Short: "-r", Long: "--reset_after_read", Help: "Reset the counters after reading them"},
			shell.Flag{Short: "-R", Long: "--Reset_only", Help: "Only reset the counters"},
			guidFlag, lidFlag),
		query("ibqueryerrors [NODES] [force]", "List the ports that have counted errors", queryErrors, node).flags(
			shell.Flag{Short: "-s", Long: "--suppress", Help: "Leave these counters out", Value: &counters},
			shell.Flag{Short: "-c", Long: "--suppress-common", Help: "Leave PortRcvSwitchRelayErrors out"},
			shell.Flag{Short: "-G", Long: "--port-guid", Help: "Only these nodes", Value: &node},
			shell.Flag{Short: "-S", Help: "The same as -G", Value: &node},
			shell.Flag{Short: "-D", Long: "--Direct", Help: "Only the node at this directed route", Value: &shell.Arg{Name: "ROUTE", Help: "Such as 0,1,4"}},
			shell.Flag{Short: "-r", Long: "--report-port", Help: "Add each port's link"},
			shell.Flag{Long: "--threshold-file", Help: "Report only what is above its limit", Value: new(fileArg("Lines of COUNTER=N"))},
			shell.Flag{Long: "--data", Help: "Add the traffic of the ports with errors"},
			shell.Flag{Long: "--counters", Help: "Show only traffic, of all ports"},
			shell.Flag{Long: "--switch", Help: "Only switches"},
			shell.Flag{Long: "--ca", Help: "Only adapters"},
			shell.Flag{Long: "--router", Help: "Only routers"},
			shell.Flag{Long: "--skip-sl", Help: "Ask on SL 0, as this tool always does"},
			shell.Flag{Short: "-k", Long: "--clear-errors", Help: "Clear the error counters after reading them"},
			shell.Flag{Short: "-K", Long: "--clear-counts", Help: "Clear the traffic counters after reading them"}),
		query("vendstat ADDRESS", "Show a chip's hardware and firmware versions", vendstat, address).from(attested).flags(
			shell.Flag{Short: "-N", Long: "--N", Help: "General information, which is the default"}, guidFlag, lidFlag),
	)
}

func parsePorts(text string) (any, error) {
	if naming.IsLabel(text) {
		return text, nil
	}
	var ports []uint8
	for part := range strings.SplitSeq(text, ",") {
		from, to, isRange := strings.Cut(part, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.ParseUint(from, 0, 8)
		last, lastErr := strconv.ParseUint(to, 0, 8)
		if firstErr != nil || lastErr != nil || first > last || len(ports) > mad.AllPorts {
			return nil, fmt.Errorf("%.40q is no port number, list such as 1,4,8 or range such as 1-10", text)
		}
		for port := first; port <= last; port++ {
			ports = append(ports, uint8(port))
		}
	}
	return ports, nil
}

// agent returns the LID that ADDRESS stands for, by default the local one, and the port that goes with it.
func (c call) agent() (lid uint16, port uint8, err error) {
	to, err := c.target("ADDRESS")
	if err != nil {
		return 0, 0, err
	}
	if c.Has("ADDRESS") {
		lid, port = to.route.LID, to.port
	} else {
		var own mad.PortInfo
		err = c.Device.Client.Get(c.Context(), mad.Route{}, mad.AttrPortInfo, 0, &own)
		lid, port = own.LID, own.LocalPort
	}
	if lid == 0 {
		err = cmp.Or(err, errors.New("this is asked by LID, and no subnet manager has given that port one"))
	}
	return lid, port, err
}

func vendstat(c call) (shell.Result, error) {
	lid, _, err := c.agent()
	if err != nil {
		return nil, err
	}
	return diag.Vendstat(c.Context(), c.Device.Client, lid)
}

func perfquery(c call) (shell.Result, error) {
	lid, port, err := c.agent()
	if err != nil {
		return nil, err
	}
	q := diag.Perfquery{Client: c.Device.Client, LID: lid, Ports: []uint8{port}, Extended: c.Has("-x"), All: c.Has("-a"), Loop: c.Has("-l")}
	if label, is := c.label("PORTS"); is {
		if q.Ports[0], err = c.labelledPort(label); err != nil {
			return nil, err
		}
	} else if c.Has("PORTS") {
		q.Ports = shell.Value[[]uint8](c.Call, "PORTS")
	}
	resets := c.Has("-r") || c.Has("-R")
	if resets {
		if err := c.prepareToClear(fmt.Sprintf("Counters of LID %d will be cleared.", lid)); err != nil {
			return nil, err
		}
	}
	readings, summed, err := q.Read(c.Context())
	if err != nil {
		return nil, err
	}
	if resets {
		clearings := make([]counters.Clearing, len(readings))
		for i := range readings {
			all := readings[i].Clearing(mad.ErrorCounters | mad.TrafficCounters)
			if clearings[i].Reading = all.Reading; q.Extended {
				clearings[i].SelectExtended = cmp.Or(uint16(c.number("MASK")), all.SelectExtended)
				clearings[i].SelectAdditional = all.SelectAdditional // whatever the mask, as the stock tool does
			} else {
				clearings[i].Select = cmp.Or(mad.CounterSet(c.number("MASK")), all.Select)
			}
		}
		err = c.clearCounters(clearings, func(i int) string { return fmt.Sprintf("LID %d port %d", lid, readings[i].Port) })
	}
	if c.Has("-R") {
		return nil, err
	}
	return q.Show(readings, summed), err
}

// prepareToClear does for a query that clears counters what an action gets by its declaration,
// and lets the performance manager count what is about to go.
func (c call) prepareToClear(consequence string) error {
	if c.candidate != nil && c.candidate.atomic {
		return errors.New("--atomic cannot take back the clearing of counters")
	}
	if err := c.mayDisturb(consequence); err != nil {
		return err
	}
	return c.notice()
}

func (c call) clearCounters(clearings []counters.Clearing, name func(i int) string) error {
	err := c.Device.PM.Clear(c.Context(), c.User.String(), clearings, name)
	if i := slices.IndexFunc(clearings, func(one counters.Clearing) bool { return one.Err != nil }); i >= 0 && err == nil {
		err = fmt.Errorf("%s was not cleared: %w", name(i), clearings[i].Err)
	}
	c.Device.Audit.Add(c.User, c.String(), c.outcome(traits{}, err))
	return cmp.Or(err, c.notice())
}

func (c call) limits() (limits []diag.Limit, err error) {
	const flag = "--threshold-file"
	if !c.Has(flag) {
		return nil, nil
	}
	text, err := c.readText(flag)
	for i, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		name, value, _ := strings.Cut(line, "=")
		counter, nameErr := mad.ParseCounter(strings.TrimSpace(name))
		most, valueErr := strconv.ParseUint(strings.TrimSpace(value), 0, 64)
		if nameErr != nil || valueErr != nil {
			return nil, fmt.Errorf("%s:%d: %w", c.text(flag), i+1, cmp.Or(nameErr, errors.New("a line must be COUNTER=N")))
		}
		limits = append(limits, diag.Limit{Counter: counter, Most: most})
	}
	return limits, err
}

// queriedNodes tells the nodes that the flags of ibqueryerrors select.
func (c call) queriedNodes(f view.Fabric, only narrowing) func(node int) bool {
	kinds := map[mad.NodeType]bool{mad.Switch: c.Has("--switch"), mad.Adapter: c.Has("--ca"), mad.Router: c.Has("--router")}
	anyKind := !kinds[mad.Switch] && !kinds[mad.Adapter] && !kinds[mad.Router]
	return func(node int) bool { return only.has(node) && (anyKind || kinds[f.Graph.Nodes[node].Type]) }
}

func queryErrors(c call) (shell.Result, error) {
	f, err := c.scan()
	if err != nil {
		return nil, err
	}
	q := &diag.ErrorQuery{Fabric: f, Suppressed: shell.Value[[]mad.Counter](c.Call, "-s"), Data: c.Has("--data"), OnlyData: c.Has("--counters"), Links: c.Has("-r")}
	if c.Has("-c") {
		q.Suppressed = append(q.Suppressed, mad.RcvSwitchRelayErrors)
	}
	var which mad.CounterSet
	if c.Has("-k") {
		which |= mad.ErrorCounters | 1<<mad.XmitWait
	}
	if c.Has("-K") {
		which |= mad.TrafficCounters &^ (1 << mad.XmitWait)
	}
	var limitsErr error
	q.Limits, limitsErr = c.limits()
	only, err := c.addressed(f)
	if q.Wanted = c.queriedNodes(f, only); which != 0 {
		err = cmp.Or(err, only.absent)
	}
	if err = cmp.Or(err, limitsErr, f.CheckRouted()); err == nil && which != 0 {
		err = c.prepareToClear("The counters of every port that is read will be cleared.")
	}
	if err == nil {
		err = q.Read(c.Context(), c.Device.Client)
	}
	if err != nil {
		return nil, err
	}
	if bad, failed := q.BadPorts(), q.Failures(); bad > 0 {
		err = fmt.Errorf("errors beyond threshold at %s", count(bad, "port"))
	} else if failed > 0 {
		c.Warnf("%s did not answer", count(failed, "port"))
	}
	if which != 0 {
		clearings, shown := make([]counters.Clearing, len(q.Readings)), slices.Clone(q.Readings) // a failure to clear must not hide what was read
		for i := range shown {
			clearings[i] = shown[i].Clearing(which)
		}
		err = errors.Join(err, c.clearCounters(clearings, func(i int) string { return f.Port(q.Ends[i]) }))
	}
	return q, errors.Join(err, only.absent)
}
