package sm

import (
	"fmt"
	"time"

	"isrsh/internal/event"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/view"
	"isrsh/internal/manager/changes"
)

// viewOf names the nodes and ports of a subnet, for events.
func (m *Manager) viewOf(subnet *discover.Subnet) view.Fabric {
	f := view.Of(subnet, m.names())
	if m.labels != nil {
		f.Directory = f.WithLabels(m.labels())
	}
	return f
}

func (m *Manager) lookAt(subnet *discover.Subnet, began time.Time) changes.Look {
	return changes.Look{Subnet: subnet, Began: began, Config: m.orders.config, Names: func() *naming.Directory { return m.viewOf(subnet).Directory }}
}

// reportChanges raises an event for each difference from the fabric as it was last seen, in this term or before.
func (s *sweep) reportChanges() {
	faults := s.changes.Swept(changes.Look{Subnet: s.subnet, Began: s.began, Config: s.config, Names: s.names}, s.term.watching)
	s.findings, s.term.watching = append(s.findings, faults...), true
}

// reportSubnetUp raises its event the first time in a term that the switches have routes.
func (s *sweep) reportSubnetUp() {
	if s.term.up || s.routes.Plan == nil || s.tablesFailed {
		return
	}
	s.term.up = true
	census := s.subnet.Graph.Census()
	s.events.Add(event.SubnetUp, fmt.Sprintf("the subnet is up: switches %d, adapters %d, links %d",
		census.Switches, census.Adapters+census.Routers, census.Links))
}
