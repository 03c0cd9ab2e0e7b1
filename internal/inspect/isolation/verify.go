// Package isolation reads the P_Key tables of a fabric, and says which hosts
// reach each other by them, now or under another policy.
package isolation

import (
	"context"
	"fmt"
	"io"
	"slices"

	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/internal/manager/pkeys"
	"isrsh/internal/text/spelling"
	"isrsh/partition"
)

// read returns the end ports whose tables could be read, and a finding for each of the others.
func read(ctx context.Context, client *mad.Client, f view.Fabric, names map[mad.GUID]string) (ports []pkeys.Port, unread []health.Finding, err error) {
	ports, seen := pkeys.Ports(f.Subnet, names), map[topology.End]bool{}
	err = pkeys.Read(ctx, client, f.Subnet, ports, func(end topology.End, err error) {
		if !seen[end] {
			seen[end] = true
			unread = append(unread, health.PKeysUnread.At(health.AtPort(f.Directory, end), "the P_Key table of %s cannot be read: %v", f.Port(end), err))
		}
	})
	return slices.DeleteFunc(ports, func(p pkeys.Port) bool { return !p.Own.Known || !p.Facing.Known || p.Own.Size == 0 }), unread, err
}

// Verdict is what the P_Key tables in the fabric allow.
type Verdict struct {
	OK        bool          `json:"ok"`
	Hosts     int           `json:"host_ports"`
	Connected Pairs         `json:"connected"`
	Limited   Pairs         `json:"both_limited"`
	Strangers Pairs         `json:"no_shared_partition"`
	Faults    health.Causes `json:"faults,omitempty"`
}

// Verify reads the tables. It holds them against the intent only if that is binding:
// tables that another manager wrote, or that were loaded, owe nothing to our settings.
func Verify(ctx context.Context, client *mad.Client, f view.Fabric, intent pkeys.Intent, binding bool) (*Verdict, error) {
	ports, unread, err := read(ctx, client, f, intent.Names)
	if err != nil {
		return nil, err
	}
	v := &Verdict{Faults: unread}
	var classes pkeys.Classes
	for i := range ports {
		port := &ports[i]
		if binding {
			v.Faults = append(v.Faults, firstFault(f, port, intent.Policy)...)
		}
		if f.Graph.Nodes[port.Own.End.Node].IsHost() {
			v.Hosts++
			classes.Add(port.Own.End, port.Usable(f.Subnet), nil)
		}
	}
	v.Connected = pairsWhere(f, &classes, func(a, b *pkeys.Class) bool { return pkeys.Connects(a.Now, b.Now) })
	v.Limited = pairsWhere(f, &classes, func(a, b *pkeys.Class) bool { return !pkeys.Connects(a.Now, b.Now) && pkeys.Share(a.Now, b.Now) })
	v.Strangers = pairsWhere(f, &classes, func(a, b *pkeys.Class) bool { return !pkeys.Share(a.Now, b.Now) })
	v.OK = len(v.Faults) == 0
	return v, nil
}

// firstFault returns at most one way in which a port departs from the policy.
func firstFault(f view.Fabric, port *pkeys.Port, policy partition.Policy) []health.Finding {
	wrong := func(at topology.End, how string) []health.Finding {
		const remedy = "sm-info sm-initiate-fabric-configuration set"
		return []health.Finding{health.PKeyTableWrong.At(health.AtPort(f.Directory, at), "%s %s; %s mends that", f.Port(at), how, remedy).MendedBy("config sm " + remedy)}
	}
	keys, leftOut := port.Wanted(policy)
	if leftOut > 0 && port.NeedsAllKeys() {
		return []health.Finding{health.PKeyTableFull.At(health.AtPort(f.Directory, port.Own.End), "%s has no room for %d of its partitions", f.Port(port.Own.End), leftOut)}
	}
	for side, table := range port.Tables() {
		if has, wants := pkeys.Set(table.Keys), pkeys.Set(keys[side]); !slices.Equal(has, wants) {
			return wrong(table.End, fmt.Sprintf("holds %#04x and should hold %#04x", has, wants))
		}
	}
	if at := port.Facing.End; port.Facing.Size > 0 {
		if in, out := pkeys.Enforcement(f.Subnet, at); in != f.Subnet.Info(at).EnforceInbound || out != f.Subnet.Info(at).EnforceOutbound {
			return wrong(at, "does not enforce partitions")
		}
	}
	return nil
}

// Err says why the tables fail the check, or is nil.
func (v Verdict) Err() error {
	if v.OK {
		return nil
	}
	return fmt.Errorf("%s in the P_Key tables", spelling.Count(len(v.Faults), "fault"))
}

// WriteText implements shell.Result.
func (v Verdict) WriteText(w io.Writer) {
	fmt.Fprintf(w, "%-30s%d\n", "Host ports:", v.Hosts)
	v.Connected.write(w, "Pairs that reach each other")
	v.Limited.write(w, "Apart, both only limited")
	v.Strangers.write(w, "Apart, no shared partition")
	for _, fault := range v.Faults[:min(len(v.Faults), maxRelations)] {
		fmt.Fprintln(w, "Fault:", fault.Cause)
	}
}
