package forecast

import (
	"maps"
	"slices"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/internal/manager/pkeys"
	"isrsh/internal/manager/sa"
	"isrsh/internal/text/spelling"
	"isrsh/partition"
)

func (r *review) reviewPartitions() {
	if settings.SameMemberships(r.Before, r.After) {
		return
	}
	before, after := settings.Policy(r.Before), settings.Policy(r.After)
	r.reviewBroadcastGroups(before, after)
	f, known := r.fabric()
	if !known {
		return
	}
	ports := pkeys.Ports(f.Subnet, r.Names())
	admitted := r.reviewNewMembers(ports, after)
	if crowded := pkeys.CrowdedSwitches(f.Directory, ports, after); crowded != "" && crowded != pkeys.CrowdedSwitches(f.Directory, ports, before) {
		r.warnf("%s", crowded)
	}
	var exposed []string
	for i := range after {
		p, was := &after[i], before.Find(after[i].Key)
		if i > 0 && isExposed(f.Graph, ports, p, &after[0]) && (was == nil || admitted[p.Name] || !isExposed(f.Graph, ports, was, &before[0])) {
			exposed = append(exposed, p.Name)
		}
		r.reviewJoins(f, ports, was, p)
	}
	const closes = "still reach other hosts through " + partition.DefaultName + "; member add " + partition.DefaultName + " all limited closes that"
	if len(exposed) == 1 {
		r.warnf("%s is not isolated: its members %s", exposed[0], closes)
	} else if exposed != nil {
		r.warnf("%s are not isolated: their members %s", spelling.Abridged(exposed), closes)
	}
}

// reviewNewMembers tells of those that stand for no port, and returns the partitions that have new ones.
func (r *review) reviewNewMembers(ports []pkeys.Port, after partition.Policy) (admitted map[string]bool) {
	admitted = map[string]bool{}
	isPresent := map[partition.Selector]bool{}
	for i := range ports {
		isPresent[partition.Selector(mad.GUID(ports[i].GUID).String())] = true
	}
	var absent []string
	for at := range settings.Members.Changed(r.Before, r.After) {
		if _, stays := settings.Members.Get(r.After, at); !stays {
			continue
		}
		admitted[at.Partition] = true
		if _, judged := isPresent[at.Item]; judged {
			continue
		}
		probe := partition.Partition{Members: partition.Members{Racks: after[0].Members.Racks}}
		_, notGUID := mad.ParseGUID(string(at.Item))
		isPresent[at.Item] = notGUID != nil && probe.Members.Set(at.Item, partition.Full) == nil &&
			slices.ContainsFunc(ports, func(port pkeys.Port) bool { return probe.Membership(port.Port) != partition.None })
		if !isPresent[at.Item] {
			absent = append(absent, string(at.Item))
		}
	}
	if absent != nil {
		r.warnf("no port in the fabric is %s now; one that appears will get the key", spelling.Abridged(absent))
	}
	return admitted
}

// isExposed reports whether a member of a tenant reaches an outsider through the
// default partition. The manager's host is no leak: it must reach every port.
func isExposed(g *topology.Graph, ports []pkeys.Port, tenant, common *partition.Partition) bool {
	var inside, outside, anyFull bool
	for i := range ports {
		if port := &ports[i]; !port.Self && g.Nodes[port.Own.End.Node].IsHost() {
			member := tenant.Membership(port.Port) != partition.None
			inside, outside, anyFull = inside || member, outside || !member, anyFull || common.Membership(port.Port) == partition.Full
		}
	}
	return inside && outside && anyFull
}

// hasIPoIB reports a broadcast group in the link-local scope, where hosts look for it.
func hasIPoIB(p *partition.Partition) bool {
	const linkLocal = 1 << 2
	return p != nil && p.IPoIB && (p.Flags.Scopes == 0 || p.Flags.Scopes&linkLocal != 0)
}

func (r *review) reviewBroadcastGroups(before, after partition.Policy) {
	if flagged := func(p partition.Partition) bool { return p.IPoIB }; slices.ContainsFunc(before, flagged) && !slices.ContainsFunc(after, flagged) {
		r.warnf("no partition has the flag ipoib, so IPoIB has no broadcast group")
		return
	}
	for i := range after {
		if p := &after[i]; hasIPoIB(before.Find(p.Key)) && !hasIPoIB(p) {
			r.warnf("%s keeps no link-local broadcast group: IPoIB ends there once the hosts that have joined are gone", p.Name)
		}
	}
}

// obstacle is what keeps a member out of its partition's broadcast group.
type obstacle int

const (
	noObstacle obstacle = iota
	tooSlow
	tooSmall
)

func obstacleTo(p *partition.Partition, subnet *discover.Subnet, port *pkeys.Port) obstacle {
	if !hasIPoIB(p) || !subnet.Graph.Nodes[port.Own.End.Node].IsHost() {
		return noObstacle
	}
	groupMTU, rate := pkeys.GroupCodes(p.Flags)
	switch mtu, mbps := sa.LinkCapacity(subnet, port.Own.End); {
	case mbps >= rate.Mbps() && mtu >= groupMTU, p.Membership(port.Port) == partition.None:
		return noObstacle
	case mbps < rate.Mbps():
		return tooSlow
	default:
		return tooSmall
	}
}

// reviewJoins tells of the hosts that are newly shut out of a partition's IPoIB.
func (r *review) reviewJoins(f view.Fabric, ports []pkeys.Port, was, p *partition.Partition) {
	shutOut := map[obstacle][]string{}
	for i := range ports {
		if why := obstacleTo(p, f.Subnet, &ports[i]); why != noObstacle && why != obstacleTo(was, f.Subnet, &ports[i]) {
			shutOut[why] = append(shutOut[why], f.HostName(ports[i].Own.End.Node))
		}
	}
	mtu, rate := pkeys.GroupCodes(p.Flags)
	if hosts := slices.Compact(slices.Sorted(slices.Values(shutOut[tooSlow]))); hosts != nil {
		r.warnf("%s cannot join the IPoIB group of %s, for want of a link of %g Gb/s: %s",
			spelling.Count(len(hosts), "host"), p.Name, float64(rate.Mbps())/1000, naming.Abridged(hosts))
	}
	if hosts := slices.Compact(slices.Sorted(slices.Values(shutOut[tooSmall]))); hosts != nil {
		r.warnf("%s cannot join the IPoIB group of %s, for want of an MTU of %d: %s", spelling.Count(len(hosts), "host"), p.Name, mtu.Bytes(), naming.Abridged(hosts))
	}
}

// IPoIB is what a configuration would do to the partitions' multicast groups.
type IPoIB struct {
	// Groups counts the partitions whose broadcast group or further groups would come, go or change.
	Groups int `json:"partitions_with_other_groups"`
	// ShutOut counts the hosts' ports whose links would newly keep them out of a partition's broadcast group.
	ShutOut int `json:"ports_shut_out_of_ipoib"`
}

func foreseeIPoIB(subnet *discover.Subnet, ports []pkeys.Port, now, wanted config.Config) (c IPoIB) {
	before, after := settings.Policy(now), settings.Policy(wanted)
	shutOut := map[int]bool{}
	for i := range after {
		was, p := before.Find(after[i].Key), &after[i]
		if !sameGroups(p, was) {
			c.Groups++
		}
		for j := range ports {
			if obstacleTo(p, subnet, &ports[j]) != noObstacle && obstacleTo(was, subnet, &ports[j]) == noObstacle {
				shutOut[j] = true
			}
		}
	}
	for i := range before {
		if after.Find(before[i].Key) == nil && !sameGroups(&before[i], nil) {
			c.Groups++
		}
	}
	c.ShutOut = len(shutOut)
	return c
}

// sameGroups takes nil for a partition that does not exist.
func sameGroups(a, b *partition.Partition) bool {
	if b == nil {
		b = &partition.Partition{}
	}
	return a.IPoIB == b.IPoIB && (!a.IPoIB || a.Flags == b.Flags) && maps.Equal(a.Groups, b.Groups)
}
