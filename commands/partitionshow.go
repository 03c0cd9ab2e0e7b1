package commands

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/manager/pkeys"
	"isrsh/internal/text/spelling"
	"isrsh/partition"
	"isrsh/shell"
)

// partitionRow counts the end ports that are in the fabric now.
type partitionRow struct {
	Name    string  `json:"name"`
	PKey    string  `json:"pkey"`
	MTU     int     `json:"mtu"`
	Gbps    float64 `json:"rate_gbps"`
	SL      uint8   `json:"sl"`
	IPoIB   bool    `json:"ipoib"`
	Full    int     `json:"full_members"`
	Limited int     `json:"limited_members"`
}

func rowOf(p *partition.Partition, ports []pkeys.Port) partitionRow {
	row := partitionRow{
		Name: p.Name, PKey: p.Key.String(), SL: p.Flags.SL, IPoIB: p.IPoIB,
		MTU: cmp.Or(p.Flags.MTU, mad.MTU2048.Bytes()), Gbps: float64(cmp.Or(p.Flags.Mbps, mad.Rate10.Mbps())) / 1000,
	}
	for i := range ports {
		switch p.Membership(ports[i].Port) {
		case partition.Full:
			row.Full++
		case partition.Limited:
			row.Limited++
		}
	}
	return row
}

func partitionTable(rows ...partitionRow) shell.Result {
	return table(rows, "Name\tP_Key\tMTU\tGb/s\tSL\tIPoIB\tFull ports\tLimited ports", "", func(r partitionRow) []any {
		return []any{r.Name, r.PKey, r.MTU, r.Gbps, r.SL, spelling.YesOrNo(r.IPoIB), r.Full, r.Limited}
	})
}

type memberRow struct {
	Member     partition.Selector   `json:"member"`
	Membership partition.Membership `json:"membership"`
	Port       string               `json:"port,omitempty"`
}

func showPartitions(c call) (shell.Result, error) {
	now := c.Device.Config.Config()
	f, ports, err := c.endPorts(now)
	if err != nil {
		return nil, err
	}
	if settings.PathPolicyApplies(now) {
		c.Warnf("the QoS policy may give paths another SL than their partition's: see qos policy show")
	}
	policy := settings.Policy(now)
	if !c.Has("NAME") {
		var rows []partitionRow
		for i := range policy {
			rows = append(rows, rowOf(&policy[i], ports))
		}
		return partitionTable(rows...), nil
	}
	named, err := c.partitionIn(now)
	if err != nil {
		return nil, err
	}
	p := policy.Find(named.Key)
	detail := struct {
		partitionRow
		Members []memberRow `json:"members"`
		Groups  []string    `json:"groups,omitempty"`
		// Hosts are in it with all their adapters, and Partly with some.
		Hosts  []string `json:"hosts,omitempty"`
		Partly []string `json:"hosts_in_part,omitempty"`
	}{partitionRow: rowOf(p, ports), Members: []memberRow{}}
	detail.Hosts, detail.Partly = hostsIn(f.Directory, p, ports)
	for who, membership := range p.Members.All() {
		row := memberRow{Member: who, Membership: membership}
		if guid, notGUID := mad.ParseGUID(string(who)); notGUID == nil {
			row.Port = "(not in the fabric)"
			if end, found := f.ResolveGUID(guid); found && f.Graph.Port(end).GUID == guid {
				row.Port = f.Formal().Port(end)
			}
		}
		detail.Members = append(detail.Members, row)
	}
	for at, flags := range settings.Groups.All(now) {
		if at.Partition == p.Name {
			detail.Groups = append(detail.Groups, strings.TrimSpace(fmt.Sprintf("%v %v", at.Item, flags)))
		}
	}
	return show(detail, func(w io.Writer) {
		partitionTable(detail.partitionRow).WriteText(w)
		fmt.Fprintln(w)
		table(detail.Members, "Member\tMembership\tPort", "It has no members.", func(r memberRow) []any { return []any{r.Member, r.Membership, cmp.Or(r.Port, "-")} }).WriteText(w)
		if detail.Hosts != nil {
			fmt.Fprintln(w, "Hosts with all their adapters in it:", naming.Hostlist(detail.Hosts))
		}
		if detail.Partly != nil {
			fmt.Fprintln(w, "Hosts with only some of their adapters in it:", naming.Hostlist(detail.Partly))
		}
		for _, group := range detail.Groups {
			fmt.Fprintln(w, "Multicast group", group)
		}
	}), nil
}

// hostsIn lists the hosts in a partition, if the fabric has any of several adapters; otherwise its members say it all.
func hostsIn(names *naming.Directory, p *partition.Partition, ports []pkeys.Port) (whole, partly []string) {
	if !slices.ContainsFunc(names.Hosts(), func(host naming.Host) bool { return len(host.Nodes) > 1 }) {
		return nil, nil
	}
	inside, outside := map[string]bool{}, map[string]bool{}
	for i := range ports {
		if host := names.HostName(ports[i].Own.End.Node); p.Membership(ports[i].Port) == partition.None {
			outside[host] = true
		} else {
			inside[host] = true
		}
	}
	for _, host := range names.Hosts() {
		if inside[host.Name] && outside[host.Name] {
			partly = append(partly, host.Name)
		} else if inside[host.Name] {
			whole = append(whole, host.Name)
		}
	}
	return whole, partly
}
