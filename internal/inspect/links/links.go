// Package links judges the health of links: their state, their rate and their error counters.
package links

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/internal/manager/pm"
)

// Port is a port and what is amiss with it.
type Port struct {
	view.PortStatus
	Link string `json:"link"`
	// Words is what a text calls the link.
	Words string       `json:"-"`
	End   topology.End `json:"-"`
	// Errors are as the hardware holds them.
	Errors    map[string]uint64 `json:"errors,omitempty"`
	Saturated []string          `json:"saturated,omitempty"`
	// Faults leaves out the errors, which Findings adds.
	Faults health.Causes `json:"faults,omitempty"`

	place health.Place
}

// Findings returns all that is wrong. Each cause goes on from the link's name.
func (p Port) Findings() health.Causes {
	if p.Errors == nil {
		return p.Faults
	}
	return append(slices.Clip(p.Faults), health.PortErrors.At(p.place, "%s", CountersText(p.Errors, p.Saturated)))
}

func describe(f view.Fabric, end topology.End) Port {
	return Port{PortStatus: f.Status(end), Link: f.Formal().Link(end), Words: f.Link(end), End: end, place: health.AtPort(f.Directory, end)}
}

// Report is the outcome of Verify.
type Report struct {
	Nodes    int    `json:"nodes"`
	Ports    int    `json:"ports"`
	BadNodes int    `json:"bad_nodes"`
	BadPorts int    `json:"bad_ports"`
	Listed   []Port `json:"listed"`
}

// Verify checks the wanted ports of a poll. It lists the bad ones, and if asked also the sound links.
func Verify(s *pm.Snapshot, listSound bool, wanted func(topology.End) bool) Report {
	f, last, lastBad := s.Fabric, -1, -1
	report := Report{Listed: []Port{}}
	for end, p := range s.All() {
		if !wanted(end) {
			continue
		}
		report.Ports++
		if end.Node != last {
			report.Nodes, last = report.Nodes+1, end.Node
		}
		faults := linkFaults(f, end, p)
		errors, saturated := heldErrors(p)
		bad := faults != nil || errors != nil
		if bad {
			report.BadPorts++
		}
		if bad && end.Node != lastBad {
			report.BadNodes, lastBad = report.BadNodes+1, end.Node
		}
		if bad || listSound && f.Graph.Port(end).Linked() {
			row := describe(f, end)
			row.Faults, row.Errors, row.Saturated = faults, errors, saturated
			report.Listed = append(report.Listed, row)
		}
	}
	return report
}

func linkFaults(f view.Fabric, end topology.End, p *pm.Port) (faults []health.Finding) {
	add := func(code health.Code, cause string) {
		faults = append(faults, code.At(health.AtLink(f.Directory, end), "%s", cause))
	}
	if state := f.Subnet.Info(end).State; f.Subnet.IsUnread(end, mad.AttrPortInfo) {
		add(health.AttributeUnread, "its state cannot be read")
	} else if slices.Contains(f.Subnet.Silent, end) {
		add(health.LinkSilent, "the far end does not answer")
	} else if state != mad.Down && state != mad.Active {
		add(health.LinkInactive, "is in the state "+state.String())
	}
	if shortfall := f.Shortfall(end); shortfall != "" {
		add(health.LinkSlow, shortfall)
	}
	if p.Silent {
		add(health.CountersUnread, "its counters cannot be read")
	}
	return faults
}

// Degraded returns one end of each link that runs below what both its ends support.
func Degraded(f view.Fabric) (ports []Port) {
	for end := range f.Graph.Cables() {
		if shortfall := f.Shortfall(end); shortfall != "" {
			port := describe(f, end)
			port.Faults = health.Causes{health.LinkSlow.At(health.AtLink(f.Directory, end), "%s", shortfall)}
			ports = append(ports, port)
		}
	}
	return ports
}

// WithErrors returns the ports whose error counters are not zero.
func WithErrors(s *pm.Snapshot) (ports []Port) {
	for end, p := range s.All() {
		if errors, saturated := heldErrors(p); errors != nil {
			port := describe(s.Fabric, end)
			port.Errors, port.Saturated = errors, saturated
			ports = append(ports, port)
		}
	}
	return ports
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

// CountersText lists counters by name, and marks those that are saturated.
func CountersText(values map[string]uint64, saturated []string) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		part := fmt.Sprintf("%s=%d", name, values[name])
		if slices.Contains(saturated, name) {
			part += " (saturated)"
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, ", ")
}
