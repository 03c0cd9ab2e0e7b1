package commands

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/internal/manager/pkeys"
	"isrsh/partition"
	"isrsh/shell"
)

// maxRelations keeps a report on many tenants readable. Its counts stay exact.
const maxRelations = 20

// hostPairs is the unordered pairs of host ports of which something is true.
type hostPairs struct {
	Count     int64      `json:"pairs"`
	Relations []relation `json:"between,omitempty"`
	Abridged  bool       `json:"abridged,omitempty"`
}

// relation is between each of Hosts and each of Peers, or without Peers among Hosts.
type relation struct {
	Hosts []string `json:"hosts"`
	Peers []string `json:"peers,omitempty"`
}

func pairsWhere(f view.Fabric, classes *pkeys.Classes, holds func(a, b *pkeys.Class) bool) (p hostPairs) {
	handles := func(ends []topology.End) (names []string) {
		for _, end := range ends {
			name := f.Handle(end.Node)
			if end.Port != f.Graph.Nodes[end.Node].FirstPort() {
				name += fmt.Sprintf(" port %d", end.Port)
			}
			names = append(names, name)
		}
		return slices.Sorted(slices.Values(names))
	}
	var found []pkeys.Relation
	p.Count, found, p.Abridged = classes.Pairs(maxRelations, holds)
	for _, r := range found {
		p.Relations = append(p.Relations, relation{handles(r.Hosts), handles(r.Peers)})
	}
	return p
}

func (p hostPairs) write(w io.Writer, label string) {
	fmt.Fprintf(w, "%-30s%d\n", label+":", p.Count)
	for _, r := range p.Relations {
		if r.Peers == nil {
			fmt.Fprintf(w, "    among %s\n", abridged(r.Hosts))
		} else {
			fmt.Fprintf(w, "    %s <-> %s\n", abridged(r.Hosts), abridged(r.Peers))
		}
	}
	if p.Abridged {
		fmt.Fprintln(w, "    and others")
	}
}

func abridged(names []string) string {
	const most = 4
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most-1], ", "), len(names)-most+1)
	}
	return strings.Join(names, ", ")
}

// readKeys returns the end ports with their tables as they are in the fabric, and words for those that cannot be read.
func (c call) readKeys(f view.Fabric, under config.Config) (ports []pkeys.Port, unread []string, err error) {
	ports, seen := pkeys.Ports(f.Subnet, c.Device.NamesUnder(under)), map[topology.End]bool{}
	err = pkeys.Read(c.Context(), c.Device.Client, f.Subnet, ports, func(end topology.End, err error) {
		if !seen[end] {
			seen[end], unread = true, append(unread, fmt.Sprintf("the P_Key table of %s cannot be read: %v", f.Port(end), err))
		}
	})
	return slices.DeleteFunc(ports, func(p pkeys.Port) bool { return !p.Own.Known || !p.Facing.Known || p.Own.Size == 0 }), unread, err
}

// keyForecast is what a configuration's partitions would do to the fabric.
type keyForecast struct {
	Tables int       `json:"pkey_tables_changed"`
	Gained hostPairs `json:"hosts_gaining_each_other"`
	Parted hostPairs `json:"hosts_losing_each_other"`
}

func (c call) forecastKeys(f view.Fabric, wanted config.Config) (k keyForecast, err error) {
	if c.Device.Manager.Snapshot().LoadedKeys && config.Same(config.Config{}, wanted, settings.PartitionSettings...) {
		return k, nil
	}
	ports, unread, err := c.readKeys(f, wanted)
	if len(unread) > 0 {
		c.Warnf("%s left out; %s", count(len(unread), "port"), unread[0])
	}
	var classes pkeys.Classes
	policy := settings.Policy(wanted)
	for i := range ports {
		port := &ports[i]
		keys, _ := port.Wanted(policy)
		for side, table := range port.Tables() {
			if !slices.Equal(table.Keys, keys[side]) {
				k.Tables++
			}
		}
		if f.Graph.Nodes[port.Own.End.Node].IsHost() {
			classes.Add(port.Own.End, port.Usable(f.Subnet), pkeys.Set(keys[0]))
		}
	}
	k.Gained = pairsWhere(f, &classes, func(a, b *pkeys.Class) bool { return !pkeys.Connects(a.Now, b.Now) && pkeys.Connects(a.After, b.After) })
	k.Parted = pairsWhere(f, &classes, func(a, b *pkeys.Class) bool { return pkeys.Connects(a.Now, b.Now) && !pkeys.Connects(a.After, b.After) })
	return k, err
}

func (k keyForecast) writeKeys(w io.Writer) {
	fmt.Fprintf(w, "%-30s%d\n", "P_Key tables changed:", k.Tables)
	k.Gained.write(w, "Pairs that gain each other")
	k.Parted.write(w, "Pairs that lose each other")
}

// keyVerdict is what the P_Key tables in the fabric allow.
type keyVerdict struct {
	OK        bool      `json:"ok"`
	Hosts     int       `json:"host_ports"`
	Connected hostPairs `json:"connected"`
	Limited   hostPairs `json:"both_limited"`
	Strangers hostPairs `json:"no_shared_partition"`
	Faults    []string  `json:"faults,omitempty"`
}

func verifyPartitions(c call) (shell.Result, error) {
	f, err := c.scan()
	if err != nil {
		return nil, err
	}
	now := c.Device.Config.Config()
	ports, unread, err := c.readKeys(f, now)
	if err != nil {
		return nil, err
	}
	// Tables that another manager wrote, or that were loaded, are not held against our settings.
	snapshot := c.Device.Manager.Snapshot()
	v, policy, managed := keyVerdict{Faults: unread}, settings.Policy(now), snapshot.State == mad.SMMaster && !snapshot.LoadedKeys
	var classes pkeys.Classes
	for i := range ports {
		port := &ports[i]
		if fault := keyFault(f, port, policy); managed && fault != "" {
			v.Faults = append(v.Faults, fault)
		}
		if f.Graph.Nodes[port.Own.End.Node].IsHost() {
			v.Hosts++
			classes.Add(port.Own.End, port.Usable(f.Subnet), nil)
		}
	}
	v.Connected = pairsWhere(f, &classes, func(a, b *pkeys.Class) bool { return pkeys.Connects(a.Now, b.Now) })
	v.Limited = pairsWhere(f, &classes, func(a, b *pkeys.Class) bool { return !pkeys.Connects(a.Now, b.Now) && pkeys.Share(a.Now, b.Now) })
	v.Strangers = pairsWhere(f, &classes, func(a, b *pkeys.Class) bool { return !pkeys.Share(a.Now, b.Now) })
	if v.OK = v.Faults == nil; !v.OK {
		return v, fmt.Errorf("%s in the P_Key tables", count(len(v.Faults), "fault"))
	}
	return v, nil
}

func keyFault(f view.Fabric, port *pkeys.Port, policy partition.Policy) string {
	const mend = "; sm-info sm-initiate-fabric-configuration set mends that"
	keys, leftOut := port.Wanted(policy)
	if leftOut > 0 {
		return fmt.Sprintf("%s has no room for %d of its partitions", f.Port(port.Own.End), leftOut)
	}
	for side, table := range port.Tables() {
		if has, wants := pkeys.Set(table.Keys), pkeys.Set(keys[side]); !slices.Equal(has, wants) {
			return fmt.Sprintf("%s holds %#04x and should hold %#04x%s", f.Port(table.End), has, wants, mend)
		}
	}
	if at := port.Facing.End; port.Facing.Size > 0 {
		if in, out := pkeys.Enforcement(f.Subnet, at); in != f.Subnet.Info(at).EnforceInbound || out != f.Subnet.Info(at).EnforceOutbound {
			return f.Port(at) + " does not enforce partitions" + mend
		}
	}
	return ""
}

func (v keyVerdict) WriteText(w io.Writer) {
	fmt.Fprintf(w, "%-30s%d\n", "Host ports:", v.Hosts)
	v.Connected.write(w, "Pairs that reach each other")
	v.Limited.write(w, "Apart, both only limited")
	v.Strangers.write(w, "Apart, no shared partition")
	for _, fault := range v.Faults[:min(len(v.Faults), maxRelations)] {
		fmt.Fprintln(w, "Fault:", fault)
	}
}
