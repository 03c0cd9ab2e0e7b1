package diag

import (
	"context"
	"fmt"
	"strings"

	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
)

// checkMulticast floods each multicast LID by the tables in the switches.
func (v *Verdict) checkMulticast(ctx context.Context, sa SA, f view.Fabric) error {
	var groups []routing.Group
	groups, v.MembersKnown = sa.Memberships(ctx, f)
	tables, err := multicastTables(ctx, sa.Client, f)
	if err != nil {
		return err
	}
	faults := routing.VerifyMulticast(f.Graph, tables, groups)
	v.MulticastLIDs, v.BrokenMulticastLIDs = len(tables), len(faults)
	for _, fault := range faults[:min(len(faults), maxFaults)] {
		v.Faults = append(v.Faults, describeMulticast(f, fault))
	}
	if v.failure == nil && len(faults) > 0 {
		v.failure = fmt.Errorf("multicast LIDs with a loop or a member left out: %d", len(faults))
	}
	return nil
}

func (v *Verdict) multicastSummary() string {
	switch {
	case v.BrokenMulticastLIDs > 0:
		return fmt.Sprintf("LIDs with a loop or a member left out: %d", v.BrokenMulticastLIDs)
	case v.MulticastLIDs == 0:
		return "the tables are empty"
	case v.MembersKnown:
		return fmt.Sprintf("LIDs in use: %d; no loop, and every member is reached", v.MulticastLIDs)
	default:
		return fmt.Sprintf("LIDs in use: %d; no loop, and every host port in the tables is reached", v.MulticastLIDs)
	}
}

// Memberships asks the master for the multicast groups. That may fail on just the fabrics that need checking most, so a check goes on without.
func (sa SA) Memberships(ctx context.Context, f view.Fabric) (groups []routing.Group, known bool) {
	if sa.Key == 0 {
		return nil, false
	}
	records, err := recordsLike(ctx, sa, &mad.MemberRecord{}, 0)
	ports := map[mad.GUID]topology.End{}
	for end, port := range f.Graph.EndPorts() {
		ports[port.GUID] = end
	}
	asked := map[mad.GUID]bool{}
	for _, r := range records {
		if r.JoinState == 0 {
			continue
		}
		guid := r.PortGID.GUID()
		if _, isPort := ports[guid]; !isPort && !asked[guid] {
			asked[guid] = true
			if end, found := f.LIDs.Owner(int(sa.lidOf(ctx, r.PortGID))); found {
				ports[guid] = end
			}
		}
		end, present := ports[guid]
		if !present {
			continue
		}
		if len(groups) == 0 || groups[len(groups)-1].MLID != r.MLID {
			groups = append(groups, routing.Group{MLID: r.MLID})
		}
		group := &groups[len(groups)-1]
		group.Members = append(group.Members, routing.Member{Port: end, SendOnly: r.JoinState&(mad.JoinFull|mad.JoinNonMember) == 0})
	}
	return groups, err == nil
}

// lidOf returns the LID of the port that has an alias, or 0.
func (sa SA) lidOf(ctx context.Context, alias mad.GID) uint16 {
	like := mad.PathRecord{SGID: alias, DGID: alias, Paths: 1}
	paths, _ := recordsLike(ctx, sa, &like, mad.PathBySGID|mad.PathByDGID|mad.PathByPaths) // a member that is gone has none
	if len(paths) == 0 {
		return 0
	}
	return paths[0].SLID
}

// multicastTables returns the switch ports that are set for each multicast LID.
func multicastTables(ctx context.Context, client *mad.Client, f view.Fabric) (map[uint16][]topology.End, error) {
	tables := map[uint16][]topology.End{}
	for _, node := range f.Subnet.Switches() {
		info := &f.Subnet.Nodes[node].Switch
		entries := min(int(info.MulticastCap), mad.PermissiveLID-mad.FirstMulticastLID)
		if top := int(info.MulticastTop); top >= mad.FirstMulticastLID-1 {
			entries = min(entries, top+1-mad.FirstMulticastLID)
		}
		table, err := discover.MulticastTable(ctx, client, f.Subnet.NodeRoute(node), f.Graph.Nodes[node].PortCount(), entries)
		if err != nil {
			return nil, fmt.Errorf("switch %s: %w", f.Name(node), err)
		}
		for entry, ports := range table {
			for _, port := range ports {
				mlid := uint16(mad.FirstMulticastLID + entry)
				tables[mlid] = append(tables[mlid], topology.End{Node: node, Port: port})
			}
		}
	}
	return tables, nil
}

func describeMulticast(f view.Fabric, fault routing.MulticastFault) string {
	switch {
	case fault.Loop != nil:
		var ports []string
		for _, end := range fault.Loop {
			ports = append(ports, f.Port(end))
		}
		return fmt.Sprintf("multicast LID 0x%04x runs in a loop through %s", fault.MLID, strings.Join(ports, ", "))
	case fault.Sender == fault.Missed:
		return fmt.Sprintf("multicast LID 0x%04x does not reach its member %s", fault.MLID, f.Port(fault.Missed))
	default:
		return fmt.Sprintf("multicast LID 0x%04x does not reach its member %s from %s", fault.MLID, f.Port(fault.Missed), f.Port(fault.Sender))
	}
}
