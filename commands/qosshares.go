package commands

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/arbitration"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/qos"
	"isrsh/shell"
	"isrsh/sm"
)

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

// cutTables says where a port has no room for an entry that has a weight.
func cutTables(kinds []portKind, policy qos.Policy) (notes []string) {
	for _, kind := range kinds {
		check := func(name string, table qos.Table, size int) {
			note := fmt.Sprintf("some ports hold only the first %d entries of the %s table", size, name)
			lost := table[min(size, len(table)):]
			if size > 0 && slices.ContainsFunc(lost, func(e qos.Entry) bool { return e.Weight > 0 }) && !slices.Contains(notes, note) {
				notes = append(notes, note)
			}
		}
		set := tablesOf(policy, kind.Class)
		check("high", set.High, kind.HighCap)
		check("low", set.Low, kind.LowCap)
	}
	return notes
}

// laneShare is the part of a full link that the SLs of one lane have between them.
type laneShare struct {
	VL    int     `json:"vl"`
	SLs   []int   `json:"sls"`
	Share float64 `json:"share"`
}

func (k portKind) shares(policy qos.Policy) (lanes []laneShare) {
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
		lane := laneShare{VL: vl, Share: share}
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

func (l laneShare) cells() []any {
	var levels []string
	for _, sl := range l.SLs {
		levels = append(levels, strconv.Itoa(sl))
	}
	share := fmt.Sprintf("%.1f%%", 100*l.Share)
	if l.VL == dropVL {
		share = "dropped"
	} else if l.Share == 0 {
		share = "starved"
	}
	return []any{strings.Join(levels, ","), l.VL, share}
}

// portShares stands for all the ports that divide their links alike.
type portShares struct {
	Ports map[qos.Class]int `json:"ports"`
	VLs   int               `json:"vls"`
	MTU   int               `json:"mtu"`
	Lanes []laneShare       `json:"lanes"`
}

type qosReport struct {
	Enabled bool `json:"enabled"`
	// Notes say why the ports may hold something else.
	Notes  []string     `json:"notes,omitempty"`
	Shares []portShares `json:"shares"`
}

func showQoS(c call) (shell.Result, error) {
	now := c.Device.Config.Config()
	report := qosReport{Enabled: settings.QoSMode.Get(now), Shares: []portShares{}}
	switch snapshot := c.Device.Manager.Snapshot(); {
	case snapshot.Subnet == nil:
		report.Notes = []string{fmt.Sprintf("the subnet manager is %v, so the ports may hold other tables", snapshot.State)}
	case snapshot.LoadedQoS:
		report.Notes = []string{"the ports keep the tables they had when tables were loaded, until a QoS setting changes"}
	}
	if settings.QoSIsIdle(now) {
		c.Warnf(qosIsIdle)
	} else if !report.Enabled {
		return report, nil
	}
	f, err := c.fabric()
	if err != nil {
		return nil, err
	}
	kinds, policy := portKinds(f.Subnet, now), settings.QoSPolicy(now)
	report.Notes = append(report.Notes, cutTables(kinds, policy)...)
	for _, kind := range kinds {
		report.add(kind, kind.shares(policy))
	}
	return report, nil
}

func (r *qosReport) add(kind portKind, lanes []laneShare) {
	same := func(a, b laneShare) bool { return a.VL == b.VL && a.Share == b.Share && slices.Equal(a.SLs, b.SLs) }
	for _, group := range r.Shares {
		if group.VLs == kind.VLs && group.MTU == kind.mtu && slices.EqualFunc(group.Lanes, lanes, same) {
			group.Ports[kind.Class] += kind.ports
			return
		}
	}
	r.Shares = append(r.Shares, portShares{map[qos.Class]int{kind.Class: kind.ports}, kind.VLs, kind.mtu, lanes})
}

func (r qosReport) WriteText(w io.Writer) {
	switch {
	case r.Enabled:
		fmt.Fprintln(w, "QoS is enabled.")
	case len(r.Shares) > 0:
		fmt.Fprintln(w, "QoS is disabled. These would be the shares:")
	default:
		fmt.Fprintln(w, "QoS is disabled.")
	}
	for _, note := range r.Notes {
		fmt.Fprintf(w, "Note: %s.\n", note)
	}
	for _, group := range r.Shares {
		var ports []string
		for _, class := range slices.Sorted(maps.Keys(group.Ports)) {
			ports = append(ports, fmt.Sprintf("%d %s", group.Ports[class], class))
		}
		fmt.Fprintf(w, "\nPorts with %s and MTU %d: %s\n", count(group.VLs, "VL"), group.MTU, strings.Join(ports, ", "))
		table(group.Lanes, "SL\tVL\tShare of a full link", "", laneShare.cells).WriteText(w)
	}
}
