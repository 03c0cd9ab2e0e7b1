package commands

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"isrsh/internal/config/settings"
	"isrsh/internal/emulator/hostping"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/inspect/explain"
	"isrsh/internal/manager/pkeys"
	"isrsh/partition"
	"isrsh/shell"
)

// maxPingedHosts makes 16 million pairs, which take minutes.
const maxPingedHosts = 4096

// hosts returns those of NODES, of RACK and of the partition NAME, whether or not they are up.
func (p *pinging) hosts() ([]topology.End, error) {
	g, now, hosts := p.names.Graph, p.Device.Config.Config(), p.names.HostsByName()
	only, err := p.narrow(p.names, p.text("NODES"))
	if err = cmp.Or(err, only.absent); err != nil {
		return nil, err
	}
	hosts = slices.DeleteFunc(hosts, func(e topology.End) bool { return !only.has(e.Node) })
	if p.Has("RACK") {
		rack, err := p.rack()
		if err != nil {
			return nil, err
		}
		hosts = slices.DeleteFunc(hosts, func(e topology.End) bool {
			place, _ := settings.RackMembers.Get(now, g.Nodes[e.Node].GUID)
			return place.Rack != rack
		})
	}
	if p.Has("NAME") {
		defined, err := p.partitionIn(now)
		if err != nil {
			return nil, err
		}
		tenant := settings.Policy(now).Find(defined.Key)
		p.PKey = cmp.Or(p.PKey, uint16(defined.Key)|mad.FullMember)
		hosts = slices.DeleteFunc(hosts, func(e topology.End) bool {
			return tenant.Membership(pkeys.Describe(g, e, p.Device.Names())) == partition.None
		})
	}
	switch {
	case len(hosts) == 0:
		return nil, errors.New("there is no such host")
	case len(hosts) > maxPingedHosts:
		return nil, fmt.Errorf("that is %s, and the limit is %d: name a rack or a partition, or some nodes", count(len(hosts), p.noun(hosts)), maxPingedHosts)
	}
	return hosts, nil
}

// noun is what to call the ports that are pinged.
func (p *pinging) noun(hosts []topology.End) string {
	if slices.ContainsFunc(hosts, func(e topology.End) bool { return len(p.names.Adapters(e.Node)) > 1 }) {
		return "adapter"
	}
	return "host"
}

type pingMatrix struct {
	Hosts []string `json:"hosts"`
	// Rows has a character for each pair, a row for each source.
	Rows   []string    `json:"matrix"`
	Pairs  int         `json:"pairs"`
	Failed int         `json:"failed"`
	Groups []pingGroup `json:"causes"`
	noun   string
}

type pingGroup struct {
	Failures    int      `json:"failures"`
	Hosts       []string `json:"hosts,omitempty"`
	Source      string   `json:"sample_source"`
	Destination string   `json:"sample_destination"`
	Cause       string   `json:"cause"`
	Remedy      string   `json:"remedy,omitempty"`
}

const (
	allReturned, someLost, allLost = '.', 'x', 'X'
	maxCauses                      = 20
)

func pingAll(c call) (shell.Result, error) {
	p, err := c.pinging()
	if err != nil {
		return nil, err
	}
	hosts, err := p.hosts()
	if err != nil {
		return nil, err
	}
	matrix, err := hostping.All(c.Context(), p.hardware, hosts, p.Options)
	if err != nil {
		return nil, err
	}
	m := pingMatrix{Pairs: len(hosts) * len(hosts), Groups: []pingGroup{}, noun: p.noun(hosts)}
	for i, host := range hosts {
		row := bytes.Repeat([]byte{allReturned}, len(hosts))
		for _, f := range matrix.Failures[i] {
			if row[f.To] = allLost; f.Partly {
				row[f.To] = someLost
			}
		}
		m.Hosts, m.Rows, m.Failed = append(m.Hosts, explain.Host(p.names, host)), append(m.Rows, string(row)), m.Failed+len(matrix.Failures[i])
	}
	for i, group := range matrix.Groups(p.names.Graph) {
		f := group.Sample
		shown := pingGroup{Failures: group.Count, Source: m.Hosts[f.From], Destination: m.Hosts[f.To], Cause: string(f.Loss)}
		for _, host := range group.Hosts {
			shown.Hosts = append(shown.Hosts, m.Hosts[host])
		}
		if i < maxCauses {
			shown.Cause, shown.Remedy = p.why(hosts[f.From], hosts[f.To], f.Loss, f.At)
		}
		m.Groups = append(m.Groups, shown)
	}
	if m.Failed > 0 {
		return m, fmt.Errorf("%d of %d pairs fail", m.Failed, m.Pairs)
	}
	return m, nil
}

func (m pingMatrix) WriteText(w io.Writer) {
	m.writeGrid(w)
	fmt.Fprintf(w, "%s, %s: %d pass, %d fail.\n", count(len(m.Hosts), m.noun), count(m.Pairs, "pair"), m.Pairs-m.Failed, m.Failed)
	for _, g := range m.Groups[:min(len(m.Groups), maxCauses)] {
		failures, involve := count(g.Failures, "failure"), "involve"
		if g.Failures == 1 {
			involve += "s"
		} else if len(m.Groups) == 1 {
			failures = "all " + failures
		}
		switch len(g.Hosts) {
		case 0:
			fmt.Fprintf(w, "%s, as from %s to %s: %s\n", failures, g.Source, g.Destination, g.Cause)
		case 1:
			fmt.Fprintf(w, "%s %s %s: %s\n", failures, involve, g.Hosts[0], strings.Replace(g.Cause, "the port of "+g.Hosts[0], "its port", 1))
		default:
			fmt.Fprintf(w, "%s %s %s that reach no other, as from %s to %s: %s\n", failures, involve, count(len(g.Hosts), m.noun), g.Source, g.Destination, g.Cause)
		}
		if g.Remedy != "" {
			fmt.Fprintln(w, "  To mend it:", g.Remedy)
		}
	}
	if more := len(m.Groups) - maxCauses; more > 0 {
		fmt.Fprintf(w, "and %s; | json lists them\n", count(more, "more cause"))
	}
}

// writeGrid lets a cell stand for a block of hosts where one for each would not fit a terminal.
func (m pingMatrix) writeGrid(w io.Writer) {
	const widest = 60
	block, width := (len(m.Hosts)+widest-1)/widest, len(slices.MaxFunc(m.Hosts, func(a, b string) int { return len(a) - len(b) }))
	fmt.Fprintf(w, "Rows are clients and columns servers, in the same order. %c pass, %c some lost, %c all lost.\n", allReturned, someLost, allLost)
	if block > 1 {
		fmt.Fprintf(w, "Each row and column is %s, named by the first.\n", count(block, m.noun))
	}
	for first := 0; first < len(m.Rows); first += block {
		var line []byte
		for column := 0; column < len(m.Rows); column += block {
			cell := m.Rows[first][column]
			for _, row := range m.Rows[first:min(first+block, len(m.Rows))] {
				if strings.Trim(row[column:min(column+block, len(row))], string(cell)) != "" {
					cell = someLost
				}
			}
			line = append(line, cell)
		}
		fmt.Fprintf(w, "%-*s  %s\n", width, m.Hosts[first], line)
	}
}
