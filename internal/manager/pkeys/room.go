package pkeys

import (
	"fmt"

	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/partition"
)

// Intent is what the tables should hold. A policy may name members by Names.
type Intent struct {
	Policy partition.Policy
	Names  map[mad.GUID]string
}

// CheckRoom refuses a change that overflows a P_Key table. A table that overflows
// already, as a newcomer's may, must only not get worse. Before is called only if needed.
func CheckRoom(subnet *discover.Subnet, before func() Intent, after Intent) error {
	var earlier Intent
	var earlierPorts []Port
	for i, port := range Ports(subnet, after.Names) {
		table := port.Tightest()
		if table.Size == 0 || table.Size >= len(after.Policy) {
			continue
		}
		_, excess := port.Wanted(after.Policy)
		if excess == 0 {
			continue
		}
		if earlierPorts == nil {
			earlier = before()
			earlierPorts = Ports(subnet, earlier.Names)
		}
		if _, known := earlierPorts[i].Wanted(earlier.Policy); excess > known {
			names, holder := naming.New(subnet.Graph, subnet.Self.Node, after.Names), "its P_Key table"
			if table == &port.Facing {
				holder = "the P_Key table of " + names.Port(table.End)
			}
			return fmt.Errorf("%s would be in %d partitions, but %s holds %d", names.Port(port.Own.End), table.Size+excess, holder, table.Size)
		}
	}
	return nil
}
