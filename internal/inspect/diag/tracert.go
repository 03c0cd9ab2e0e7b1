package diag

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
)

// Trace is the result of ibtracert: a route as far as it goes.
type Trace struct {
	view.Fabric
	// Brief is the flag -n.
	Brief    bool
	From, To topology.End

	// outs are the ports by which the route leaves each node.
	outs    []topology.End
	arrived bool
}

// Follow asks each switch on the way where it sends a LID of To.
func (t *Trace) Follow(ctx context.Context, client *mad.Client, lid uint16) error {
	if lid == 0 {
		return fmt.Errorf("%s has no LID: no subnet manager has configured it", t.Name(t.To.Node))
	}
	for at := t.From; ; {
		node := &t.Graph.Nodes[at.Node]
		if t.arrived = (topology.End{Node: at.Node, Port: node.EndPort(at.Port)}) == t.To; t.arrived {
			return nil
		}
		out, err := WayOut(ctx, client, t.Fabric, at, lid, len(t.outs) == 0)
		if err != nil {
			return err
		}
		if slices.Contains(t.outs, out) {
			return fmt.Errorf("the route to LID %d runs in a loop through %s", lid, t.Port(out))
		}
		var info mad.PortInfo
		if err := client.Get(ctx, t.Subnet.Route(out), mad.AttrPortInfo, uint32(out.Port), &info); err != nil {
			return fmt.Errorf("%s: %w", t.Port(out), err)
		}
		peer, linked := t.Graph.Port(out).Peer()
		if info.State != mad.Active || !linked {
			return fmt.Errorf("the route to LID %d leaves by %s, whose state is %v", lid, t.Port(out), info.State)
		}
		t.outs, at = append(t.outs, out), peer
	}
}

// WayOut asks the node entered at a port where it sends a LID. A host sends only what starts there.
func WayOut(ctx context.Context, client *mad.Client, f view.Fabric, at topology.End, lid uint16, starts bool) (topology.End, error) {
	node := &f.Graph.Nodes[at.Node]
	if !node.IsSwitch() {
		if !starts {
			return at, fmt.Errorf("the route to LID %d ends at %s, which does not have it", lid, f.Port(at))
		}
		return at, nil
	}
	var info mad.SwitchInfo
	if err := client.Get(ctx, f.Subnet.Route(at), mad.AttrSwitchInfo, 0, &info); err != nil {
		return at, fmt.Errorf("%s: %w", f.Name(at.Node), err)
	}
	var request mad.Packet
	request.SMP(f.Subnet.Route(at), mad.Get, mad.AttrLinearTable, uint32(lid/mad.LinearBlockSize))
	reply, err := client.Query(ctx, &request)
	if err != nil {
		return at, fmt.Errorf("%s: %w", f.Name(at.Node), err)
	}
	port := reply.Data()[lid%mad.LinearBlockSize]
	if lid > info.LinearTop || port == 0 || int(port) > node.PortCount() {
		return at, fmt.Errorf("%s has no route to LID %d", f.Name(at.Node), lid)
	}
	return topology.End{Node: at.Node, Port: port}, nil
}

// WriteText implements shell.Result.
func (t *Trace) WriteText(w io.Writer) {
	kind := func(e topology.End) string {
		return [...]string{mad.Adapter: "ca", mad.Switch: "switch", mad.Router: "router"}[t.Graph.Nodes[e.Node].Type]
	}
	details := func(e topology.End) string {
		port := t.Graph.EndPort(e)
		return fmt.Sprintf("lid %d-%d \"%s\"", port.LID, int(port.LID)+port.LIDs()-1, t.Description(e.Node))
	}
	writeEnd := func(word string, e topology.End) {
		if guid := t.Graph.Nodes[e.Node].GUID; t.Brief {
			fmt.Fprintf(w, "%s {%v}[%d]\n", word, guid, e.Port)
		} else {
			fmt.Fprintf(w, "%s %s {%v} portnum %d %s\n", word, kind(e), guid, e.Port, details(e))
		}
	}
	writeEnd("From", t.From)
	for _, out := range t.outs {
		if in, _ := t.Graph.Port(out).Peer(); t.Brief {
			fmt.Fprintf(w, "[%d] -> {%v}[%d]\n", out.Port, t.Graph.EndPort(in).GUID, in.Port)
		} else {
			fmt.Fprintf(w, "[%d] -> %s port {%v}[%d] %s\n", out.Port, kind(in), t.Graph.EndPort(in).GUID, in.Port, details(in))
		}
	}
	if t.arrived {
		writeEnd("To", t.To)
	}
}

// MarshalJSON gives the ends, and each hop as the ports at the two ends of its link.
func (t *Trace) MarshalJSON() ([]byte, error) {
	hops := []map[string]view.Port{}
	for _, out := range t.outs {
		in, _ := t.Graph.Port(out).Peer()
		hops = append(hops, map[string]view.Port{"out": view.Identify(t.Directory, out), "in": view.Identify(t.Directory, in)})
	}
	return json.Marshal(map[string]any{"from": view.Identify(t.Directory, t.From), "to": view.Identify(t.Directory, t.To), "hops": hops, "arrived": t.arrived})
}
