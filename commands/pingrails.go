package commands

import (
	"errors"
	"fmt"
	"io"

	"isrsh/internal/ib/topology"
	"isrsh/shell"
)

// ends returns the adapters that an argument names. If they are several, the argument via may pick one.
func (p *pinging) ends(arg, via string) ([]topology.End, error) {
	ends, err := p.names.ResolveHost(p.text(arg))
	switch {
	case err != nil:
		return nil, err
	case p.names.Graph.Nodes[ends[0].Node].IsSwitch():
		return nil, fmt.Errorf("%s is a switch, and RDMA runs between hosts", p.names.Name(ends[0].Node))
	case len(ends) > 1 && p.Has(via):
		end, err := p.names.Pick(ends, p.text(via))
		return []topology.End{end}, err
	default:
		return ends, nil
	}
}

// pingHosts pings on every rail between two hosts. Its result is that of the first pair that fails, or else the first, with all under "pairs".
func pingHosts(c call) (shell.Result, error) {
	p, err := c.pinging()
	if err != nil {
		return nil, err
	}
	from, err := p.ends("SOURCE", "DEVICE")
	if err != nil {
		return nil, err
	}
	to, err := p.ends("DESTINATION", "DEVICE2")
	if err != nil {
		return nil, err
	}
	var all struct {
		pingReport
		Pairs []pingReport `json:"pairs"`
	}
	failed := 0
	for i, pair := range p.names.Pairs(from, to) {
		report, err := p.ping(pair)
		if err != nil {
			return nil, err
		}
		if i == 0 || report.Cause != "" && failed == 0 {
			all.pingReport = report
		}
		if report.Cause != "" {
			failed++
		}
		all.Pairs = append(all.Pairs, report)
	}
	if failed > 0 {
		err = errors.New("the ping fails: " + all.Cause)
	}
	if len(all.Pairs) == 1 {
		return all.pingReport, err
	}
	return show(all, func(w io.Writer) {
		table(all.Pairs, "From\tTo\tSent\tReceived\tCause", "", func(r pingReport) []any { return []any{r.Source, r.Destination, r.Sent, r.Received, r.Cause} }).WriteText(w)
		fmt.Fprintf(w, "%s of adapters: %d pass, %d fail.\n", count(len(all.Pairs), "pair"), len(all.Pairs)-failed, failed)
		if all.Remedy != "" {
			fmt.Fprintln(w, "To mend it:", all.Remedy)
		}
	}), err
}
