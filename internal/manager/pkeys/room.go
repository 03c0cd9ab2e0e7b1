package pkeys

import (
	"fmt"

	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/partition"
)

// Intent is what the tables should hold. A policy may name members by Names.
type Intent struct {
	Policy partition.Policy
	Names  map[mad.GUID]string
}

// CheckRoom refuses a change that overflows the P_Key table of a host. A table that overflows
// already, as after an import, must only not get worse. Before is called only if needed.
func CheckRoom(subnet *discover.Subnet, before func() partition.Policy, after Intent) error {
	var earlier partition.Policy
	for _, port := range Ports(subnet, after.Names) {
		excess := port.excess(after.Policy)
		if excess == 0 || !port.NeedsAllKeys() {
			continue
		}
		if earlier == nil {
			earlier = before()
		}
		if excess > port.excess(earlier) {
			names, table, holder := naming.New(subnet.Graph, subnet.Self.Node, after.Names), port.Tightest(), "its P_Key table"
			if table == &port.Facing {
				holder = "the P_Key table of " + names.Port(table.End)
			}
			return fmt.Errorf("%s would be in %d partitions, but %s holds %d", names.Port(port.Own.End), table.Size+excess, holder, table.Size)
		}
	}
	return nil
}

// NeedsAllKeys is false for a switch's own port. ALL puts it in every partition, although it
// holds only a few keys; but it carries nothing but management, for which Default will do.
func (p *Port) NeedsAllKeys() bool { return p.Kind != partition.Switches }

// excess returns for how many of its partitions the port has no room.
func (p *Port) excess(policy partition.Policy) int {
	if size := p.Tightest().Size; size == 0 || size >= len(policy) {
		return 0
	}
	_, leftOut := p.Wanted(policy)
	return leftOut
}

// CrowdedSwitches says which switches get only some of their keys, or returns "".
func CrowdedSwitches(names *naming.Directory, ports []Port, policy partition.Policy) string {
	count, example := 0, ""
	for _, port := range ports {
		if port.NeedsAllKeys() {
			continue
		}
		excess := port.excess(policy)
		if excess == 0 {
			continue
		}
		if count++; count == 1 {
			example = fmt.Sprintf("%s is in %d partitions, but its P_Key table holds %d", names.Port(port.Own.End), port.Own.Size+excess, port.Own.Size)
		}
	}
	if count == 0 {
		return ""
	}
	return fmt.Sprintf("%s; switches that get only the keys that fit: %d, which does not affect the hosts", example, count)
}

// Overflow words the problem of hosts' ports that get only some of their keys.
func Overflow(names *naming.Directory, full []topology.End) string {
	return fmt.Sprintf("ports whose P_Key table has no room for all their partitions: %d, such as %s", len(full), names.Port(full[0]))
}

// Overflowing returns those ports.
func Overflowing(ports []Port, policy partition.Policy) (full []topology.End) {
	for i := range ports {
		if port := &ports[i]; port.NeedsAllKeys() && port.excess(policy) > 0 {
			full = append(full, port.Own.End)
		}
	}
	return full
}
