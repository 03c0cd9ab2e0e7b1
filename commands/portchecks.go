package commands

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/internal/manager/pm"
	"isrsh/shell"
)

func portCheckCommands() []*shell.Command {
	return list(
		query("port-verify", "Check the state, width, speed and error counters of every link", verifyPorts).from(attested).flags(
			shell.Flag{Short: "-v", Long: "--verbose", Help: "List the sound links too"}),
		query("width-check", "List the links that run below the width or speed that both ends support", checkWidths),
		query("error-find", "List the ports whose error counters are not zero", findErrors),
	)
}

// checkedPort is a port and what is amiss with it.
type checkedPort struct {
	view.PortStatus
	Link string `json:"link"`
	// Errors are as the hardware holds them.
	Errors    map[string]uint64 `json:"errors,omitempty"`
	Saturated []string          `json:"saturated,omitempty"`
	Faults    []string          `json:"faults,omitempty"`
}

func heldErrors(p *pm.Port) (values map[string]uint64, saturated []string) {
	for c := mad.Counter(0); c.IsError() && !p.Silent; c++ {
		if p.Held(c) == 0 {
			continue
		}
		if values == nil {
			values = map[string]uint64{}
		}
		if values[c.String()] = p.Held(c); p.Saturated.Has(c) {
			saturated = append(saturated, c.String())
		}
	}
	return values, saturated
}

func (p checkedPort) problems() string {
	if p.Errors == nil {
		return strings.Join(p.Faults, "; ")
	}
	return strings.Join(append(slices.Clip(p.Faults), countersText(p.Errors, p.Saturated)), "; ")
}

func linkFaults(f view.Fabric, end topology.End, p *pm.Port) (faults []string) {
	if state := f.Subnet.Info(end).State; slices.Contains(f.Subnet.Silent, end) {
		faults = append(faults, "the far end does not answer")
	} else if state != mad.Down && state != mad.Active {
		faults = append(faults, "is in the state "+state.String())
	}
	if shortfall := f.Shortfall(end); shortfall != "" {
		faults = append(faults, shortfall)
	}
	if p.Silent {
		faults = append(faults, "its counters cannot be read")
	}
	return faults
}

func verifyPorts(c call) (shell.Result, error) {
	s, err := c.poll()
	if err != nil {
		return nil, err
	}
	report := struct {
		Nodes    int           `json:"nodes"`
		Ports    int           `json:"ports"`
		BadNodes int           `json:"bad_nodes"`
		BadPorts int           `json:"bad_ports"`
		Listed   []checkedPort `json:"listed"`
	}{Nodes: len(s.Fabric.Graph.Nodes), Ports: len(s.Ports), Listed: []checkedPort{}}
	f, lastBad, verbose := s.Fabric, -1, c.Has("-v")
	for end, p := range portsIn(s) {
		row := checkedPort{Faults: linkFaults(f, end, p)}
		row.Errors, row.Saturated = heldErrors(p)
		bad := row.Faults != nil || row.Errors != nil
		if bad {
			if report.BadPorts++; end.Node != lastBad {
				report.BadNodes, lastBad = report.BadNodes+1, end.Node
			}
		}
		if bad || verbose && f.Graph.Port(end).Linked() {
			row.PortStatus, row.Link = f.Status(end), f.Link(end)
			report.Listed = append(report.Listed, row)
		}
	}
	summary := "NO PROBLEMS DETECTED"
	if report.BadPorts > 0 {
		summary = fmt.Sprintf("ALARM: %s, %s", count(report.BadNodes, "bad node"), count(report.BadPorts, "bad port"))
		err = fmt.Errorf("found %s", count(report.BadPorts, "bad port"))
	}
	return show(report, func(w io.Writer) {
		if len(report.Listed) > 0 {
			table(report.Listed, "Link from\tRate\tProblems", "", func(p checkedPort) []any { return []any{p.Link, linkRate(p.PortStatus), p.problems()} }).WriteText(w)
		}
		fmt.Fprintf(w, "Checked %s and %s.\nSUMMARY: %s\n", count(report.Nodes, "node"), count(report.Ports, "port"), summary)
	}), err
}

func linkRate(p view.PortStatus) string {
	if p.Width == 0 {
		return p.State.String()
	}
	return fmt.Sprint(p.Width, " ", p.Speed)
}

func checkWidths(c call) (shell.Result, error) {
	f, err := c.scan()
	if err != nil {
		return nil, err
	}
	var rows []checkedPort
	for end := range f.Graph.Cables() {
		if shortfall := f.Shortfall(end); shortfall != "" {
			rows = append(rows, checkedPort{PortStatus: f.Status(end), Link: f.Link(end), Faults: []string{shortfall}})
		}
	}
	if rows != nil {
		err = fmt.Errorf("found %s", count(len(rows), "degraded link"))
	}
	return table(rows, "Link from\tProblem", "Every link runs at the width and speed that both ends support.",
		func(p checkedPort) []any { return []any{p.Link, p.problems()} }), err
}

func findErrors(c call) (shell.Result, error) {
	s, err := c.poll()
	if err != nil {
		return nil, err
	}
	c.warnOfSilence(s)
	var rows []checkedPort
	for end, p := range portsIn(s) {
		if values, saturated := heldErrors(p); values != nil {
			rows = append(rows, checkedPort{PortStatus: s.Fabric.Status(end), Link: s.Fabric.Link(end), Errors: values, Saturated: saturated})
		}
	}
	if rows != nil {
		err = fmt.Errorf("found errors at %s", count(len(rows), "port"))
	}
	return table(rows, "Link from\tErrors at its first end", "No port has counted an error.", func(p checkedPort) []any { return []any{p.Link, p.problems()} }), err
}
