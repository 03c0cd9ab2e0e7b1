package device

import (
	"fmt"
	"maps"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/manager/pkeys"
)

// NamesUnder returns the names that nodes would have under a configuration.
func (d *Device) NamesUnder(c config.Config) map[mad.GUID]string {
	names := map[mad.GUID]string{}
	maps.Copy(names, d.views.mapped)
	maps.Insert(names, settings.NodeNames.All(c))
	return names
}

// checkPartitions refuses an unsound policy, and one that overflows a P_Key table. A
// table that overflows already, as a newcomer's may, must only not get worse.
func (d *Device) checkPartitions(before, after config.Config) error {
	if config.Same(before, after, settings.PartitionSettings...) && config.Same(before, after, settings.NodeNames.Decl, settings.Racks.Decl, settings.RackMembers.Decl) {
		return nil
	}
	policy, err := settings.CheckPartitions(after)
	subnet := d.Manager.Snapshot().Subnet
	if subnet == nil {
		d.views.mu.Lock()
		subnet = d.views.latest.Subnet
		d.views.mu.Unlock()
	}
	if err != nil || subnet == nil {
		return err
	}
	names := d.NamesUnder(after)
	var earlier []pkeys.Port
	earlierPolicy := policy
	for i, port := range pkeys.Ports(subnet, names) {
		table := port.Tightest()
		if table.Size == 0 || table.Size >= len(policy) {
			continue
		}
		_, excess := port.Wanted(policy)
		if excess == 0 {
			continue
		}
		if earlier == nil {
			earlier, earlierPolicy = pkeys.Ports(subnet, d.NamesUnder(before)), settings.Policy(before)
		}
		if _, known := earlier[i].Wanted(earlierPolicy); excess > known {
			directory, holder := naming.New(subnet.Graph, subnet.Self.Node, names), "its P_Key table"
			if table == &port.Facing {
				holder = "the P_Key table of " + directory.Port(table.End)
			}
			return fmt.Errorf("%s would be in %d partitions, but %s holds %d", directory.Port(port.Own.End), table.Size+excess, holder, table.Size)
		}
	}
	return nil
}
