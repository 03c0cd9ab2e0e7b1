// Package lanes works out how the QoS settings divide the links of a fabric among the service levels.
package lanes

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/arbitration"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/qos"
	"isrsh/sm"
)

// Shares returns the ports of a subnet in groups that divide their links alike.
func Shares(subnet *discover.Subnet, c config.Config) []Group {
	groups, policy := []Group{}, settings.QoSPolicy(c)
	for _, kind := range portKinds(subnet, c) {
		groups = addTo(groups, kind, kind.shares(policy))
	}
	return groups
}

// Configured returns a class's arbitration tables as they are set, before they are fitted to any port.
func Configured(policy qos.Policy, class qos.Class) (high, low qos.Table) {
	high, low = policy[class].High, policy[class].Low
	if high == nil {
		high = policy[qos.All].High
	}
	if low == nil {
		low = policy[qos.All].Low
	}
	return high, low
}

// portKind is what ports with the same shares have in common, and how many there are.
type portKind struct {
	qos.Port
	mtu, ports int
}

func portKinds(subnet *discover.Subnet, c config.Config) (kinds []portKind) {
	counts := map[portKind]int{}
	for end, port := range sm.QoSPorts(subnet, c) {
		mtu := subnet.Info(end).MTUCap
		if peer, linked := subnet.Graph.Port(end).Peer(); linked {
			mtu = min(mtu, subnet.Info(peer).MTUCap)
		}
		counts[portKind{Port: port, mtu: mtu.Bytes()}]++
	}
	kinds = slices.SortedFunc(maps.Keys(counts), func(a, b portKind) int {
		return cmp.Or(cmp.Compare(a.Class, b.Class), b.VLs-a.VLs, b.mtu-a.mtu, b.LowCap-a.LowCap, b.HighCap-a.HighCap)
	})
	for i, kind := range kinds {
		kinds[i].ports = counts[kind]
	}
	return kinds
}

// CutTables says where a port has no room for an entry that has a weight.
func CutTables(subnet *discover.Subnet, c config.Config) (notes []string) {
	policy := settings.QoSPolicy(c)
	for _, kind := range portKinds(subnet, c) {
		check := func(name string, table qos.Table, size int) {
			note := fmt.Sprintf("some ports hold only the first %d entries of the %s table", size, name)
			lost := table[min(size, len(table)):]
			if size > 0 && slices.ContainsFunc(lost, func(e qos.Entry) bool { return e.Weight > 0 }) && !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
		high, low := Configured(policy, kind.Class)
		check("high", high, kind.HighCap)
		check("low", low, kind.LowCap)
	}
	return notes
}

// Lane is the part of a full link that the SLs of one lane have between them.
type Lane struct {
	VL    int     `json:"vl"`
	SLs   []int   `json:"sls"`
	Share float64 `json:"share"`
}

func (k portKind) shares(policy qos.Policy) (lanes []Lane) {
	tables := policy.Compile(k.Port)
	// A lane that no SL takes is never busy, and leaves its turns to the others.
	busy := func(table qos.Table) (weights []mad.Weight) {
		for _, entry := range table {
			if slices.Contains(tables.SLToVL[:], entry.VL) {
				weights = append(weights, mad.Weight(entry))
			}
		}
		return weights
	}
	shares := arbitration.Shares(busy(tables.High), busy(tables.Low), tables.HighLimit, k.mtu)
	if k.HighCap+k.LowCap == 0 {
		shares[0] = 1
	}
	for vl, share := range append(shares[:], 0) {
		lane := Lane{VL: vl, Share: share}
		for sl, taken := range tables.SLToVL {
			if int(taken) == vl {
				lane.SLs = append(lane.SLs, sl)
			}
		}
		if lane.SLs != nil {
			lanes = append(lanes, lane)
		}
	}
	return lanes
}

// Group stands for all the ports that divide their links alike.
type Group struct {
	Ports map[qos.Class]int `json:"ports"`
	VLs   int               `json:"vls"`
	MTU   int               `json:"mtu"`
	Lanes []Lane            `json:"lanes"`
}

func addTo(groups []Group, kind portKind, lanes []Lane) []Group {
	same := func(a, b Lane) bool { return a.VL == b.VL && a.Share == b.Share && slices.Equal(a.SLs, b.SLs) }
	for _, group := range groups {
		if group.VLs == kind.VLs && group.MTU == kind.mtu && slices.EqualFunc(group.Lanes, lanes, same) {
			group.Ports[kind.Class] += kind.ports
			return groups
		}
	}
	return append(groups, Group{map[qos.Class]int{kind.Class: kind.ports}, kind.VLs, kind.mtu, lanes})
}
