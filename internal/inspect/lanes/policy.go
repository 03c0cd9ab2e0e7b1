package lanes

import (
	"fmt"
	"slices"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/pathpolicy"
	"isrsh/internal/manager/pathqos"
	"isrsh/internal/text/spelling"
	"isrsh/partition"
)

// Idle is the warning about tables that are set while QoS is disabled.
const Idle = "QoS is disabled, so its tables have no effect until config qos enable"

// Review is a QoS policy held against a fabric.
type Review struct {
	// Ports counts those of each group.
	Ports map[string]int
	// Warnings tell where the policy has no effect, or a surprising one.
	Warnings []string

	policy     pathpolicy.Policy
	bound      *pathqos.Policy
	partitions partition.Policy
}

// ReviewPolicy judges the policy as if QoS were enabled. Names are those that users gave to nodes.
func ReviewPolicy(subnet *discover.Subnet, c config.Config, names map[mad.GUID]string) *Review {
	r := &Review{Ports: map[string]int{}, policy: settings.PathPolicy(c), bound: pathqos.Configured(subnet, c, names), partitions: settings.Definitions(c)}
	if r.bound == nil {
		return r
	}
	if !settings.QoSMode.Get(c) {
		r.warnf("QoS is disabled, so its policy has no effect until config qos enable")
	}
	var ports []*pathpolicy.Port
	var places []*pathpolicy.Place
	for end := range subnet.Graph.EndPorts() {
		port := r.bound.Port(end)
		ports, places = append(ports, port), append(places, r.bound.Place(port))
	}
	r.reviewLanes(r.reviewRules(places), Shares(subnet, c))
	r.reviewPartitions()
	r.reviewGroups(ports)
	r.reviewULPs()
	return r
}

func (r *Review) warnf(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(r.Warnings, warning) {
		r.Warnings = append(r.Warnings, warning)
	}
}

func (r *Review) hasPartition(keys pathpolicy.Ranges) bool {
	return slices.ContainsFunc(r.partitions, func(p partition.Partition) bool { return keys.Has(uint64(p.Key)) })
}

// reviewRules returns those that can match.
func (r *Review) reviewRules(places []*pathpolicy.Place) (live []*pathpolicy.Match) {
	for i, obstacle := range r.bound.Obstacles(places) {
		switch m := &r.bound.Matches[i]; {
		case obstacle != "":
			r.warnf("%s never matches: %s", m.Title(), obstacle)
		case m.PKeys() != nil && !r.hasPartition(m.PKeys()):
			r.warnf("%s never matches: no partition has such a P_Key", m.Title())
		case m.Level.PKeys != nil && !r.hasPartition(m.Level.PKeys):
			r.warnf("%s leaves its hosts without a path: no partition has a P_Key of level %s", m.Title(), m.Level.Name)
		default:
			live = append(live, m)
		}
	}
	return live
}

func (r *Review) reviewLanes(matches []*pathpolicy.Match, groups []Group) {
	for _, m := range matches {
		for _, group := range groups {
			switch i := slices.IndexFunc(group.Lanes, func(l Lane) bool { return slices.Contains(l.SLs, m.Level.SL) }); {
			case i < 0:
			case group.Lanes[i].VL == mad.ManagementVL:
				r.warnf("%s gives SL %d, which ports map to VL 15: its hosts get no path through them", m.Title(), m.Level.SL)
			case group.Lanes[i].Share == 0:
				r.warnf("%s gives SL %d, whose VL %d is starved: see qos show", m.Title(), m.Level.SL, group.Lanes[i].VL)
			}
		}
	}
}

// reviewPartitions tells of SLs that were set for partitions, and are lost to the default.
func (r *Review) reviewPartitions() {
	var lost []string
	sl := r.bound.Default().Level.SL
	for _, p := range r.partitions {
		hasRule := func(m pathpolicy.Match) bool { return m.PKeys().Has(uint64(p.Key)) && !m.NeedsMore() }
		if sl != pathpolicy.Unset && p.Flags.SL != 0 && int(p.Flags.SL) != sl && !slices.ContainsFunc(r.bound.Matches, hasRule) {
			lost = append(lost, fmt.Sprintf("%s (SL %d)", p.Name, p.Flags.SL))
		}
	}
	if lost != nil {
		r.warnf("the policy's default gives SL %d also to paths in %s; only multicast keeps a partition's SL", sl, spelling.Abridged(lost))
	}
}

func (r *Review) reviewGroups(ports []*pathpolicy.Port) {
	for i := range r.policy.Groups {
		group := &r.policy.Groups[i]
		members := slices.DeleteFunc(slices.Clone(ports), func(port *pathpolicy.Port) bool { return !group.Has(port) })
		if r.Ports[group.Name] = len(members); len(members) == 0 {
			r.warnf("the port group %s has no port of this fabric", group.Name)
			continue
		}
		absent := group.NamesNotAmong(members)
		for _, name := range group.Partitions {
			if !slices.ContainsFunc(r.partitions, func(p partition.Partition) bool { return p.Name == name }) {
				absent = append(absent, "partition "+name)
			}
		}
		if absent != nil {
			r.warnf("the port group %s names what this fabric lacks: %s", group.Name, spelling.Abridged(absent))
		}
	}
}

func (r *Review) reviewULPs() {
	_, levels := r.policy.Names()
	for i, u := range r.policy.ULPs {
		switch {
		case u.IsDefault() && levels[pathpolicy.Key(pathpolicy.DefaultLevel)] != "":
			r.warnf("ulp %d (default) has no effect beside the level DEFAULT", u.Number)
		case u.IsDefault() && slices.ContainsFunc(r.policy.ULPs[i+1:], pathpolicy.ULP.IsDefault):
			r.warnf("ulp %d (default) has no effect, since a later one is the default", u.Number)
		case u.Protocol == "ipoib":
			r.reviewIPoIB(u)
		}
	}
}

func (r *Review) reviewIPoIB(u pathpolicy.ULP) {
	if !r.hasPartition(u.PKeys()) {
		r.warnf("OpenSM would ignore the whole policy, since ulp %d is for IPoIB in no partition", u.Number)
	}
	for _, p := range r.partitions {
		if u.PKeys().Has(uint64(p.Key)) && p.IPoIB && int(p.Flags.SL) != u.SL {
			r.warnf("ulp %d gives SL %d to all paths in partition %s, not only IPoIB's, and its multicast stays on SL %d", u.Number, u.SL, p.Name, p.Flags.SL)
		}
	}
}

// FirstFaults cuts a policy's warnings down to as many as one reads.
func FirstFaults(warnings []string) []string {
	const most = 30
	if len(warnings) <= most {
		return warnings
	}
	return append(warnings[:most:most], fmt.Sprintf("and %d more such faults in the QoS policy", len(warnings)-most))
}
