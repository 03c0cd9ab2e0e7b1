package commands

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/shell"
)

func fabricViews() []*shell.Command {
	return list(
		public("ports show [NODES]", "Show the ports of this switch, or of some nodes, with what is cabled to them", showPorts, narrowingArg),
		public("routing show", "Show the routing engine in force, its roots, and how good its routes are", showRouting),
	)
}

// frontPorts lists the ports of this switch that take a cable, in the order of its panel.
func frontPorts(f view.Fabric) (ports []topology.End) {
	place, placed := f.Layout.Place(f.Home)
	if !placed {
		return portsOf(f, f.Home)
	}
	for _, node := range place.Chassis.Chips {
		ports = append(ports, slices.DeleteFunc(portsOf(f, node), func(e topology.End) bool { return f.Layout.FrontPort(e) == 0 })...)
	}
	slices.SortStableFunc(ports, func(a, b topology.End) int {
		first, _ := f.Layout.Place(a.Node)
		second, _ := f.Layout.Place(b.Node)
		return cmp.Or(first.Slot-second.Slot, f.Layout.FrontPort(a)-f.Layout.FrontPort(b))
	})
	return ports
}

// portsOf leaves out an adapter's ports that lie outside the subnet.
func portsOf(f view.Fabric, node int) (ports []topology.End) {
	for number := 1; number <= f.Graph.Nodes[node].PortCount(); number++ {
		if end := (topology.End{Node: node, Port: uint8(number)}); f.Subnet.Info(end).State != 0 {
			ports = append(ports, end)
		}
	}
	return ports
}

func showPorts(c call) (shell.Result, error) {
	f, err := c.fabric()
	if err != nil {
		return nil, err
	}
	only, err := c.narrow(f.Directory, c.text("NODES"))
	if err != nil {
		return nil, err
	}
	var ports []topology.End
	if only.isAll() {
		ports = frontPorts(f)
	}
	for _, node := range only.nodes {
		ports = append(ports, portsOf(f, node)...)
	}
	rows := make([]view.PortStatus, len(ports))
	for i, end := range ports {
		rows[i] = f.Status(end)
	}
	return table(rows, "Panel\tChip\tPort\tState\tLink\tCabled to", "There are no ports.", func(p view.PortStatus) []any {
		cells := []any{cmp.Or(p.Panel, "-"), p.Short, p.Port.Port, p.State, "-", "-"}
		if p.Phys == mad.Disabled {
			cells[3] = p.Phys
		}
		if p.Width != 0 {
			cells[4] = fmt.Sprint(p.Width, " ", p.Speed)
		}
		if p.Peer != nil {
			cells[5] = fmt.Sprintf("%s, LID %d", portText(*p.Peer), p.Peer.LID)
		}
		return cells
	}), only.absent
}

// whereabouts is where one cable of a node goes.
type whereabouts struct {
	view.PortStatus
	Chassis   string `json:"chassis,omitempty"`
	Board     string `json:"board,omitempty"`
	Slot      int    `json:"slot,omitempty"`
	FrontPort int    `json:"front_port,omitempty"`
}

func whereis(c call) (shell.Result, error) {
	f, err := c.fabric()
	if err != nil {
		return nil, err
	}
	only := narrowedTo(f.Directory, f.Subnet.Self)
	switch name := c.text("NODES"); {
	case naming.IsPanel(name):
		end, err := f.ResolvePanel(name)
		if err != nil {
			return nil, err
		}
		peer, linked := f.Graph.Port(end).Peer()
		if !linked {
			return nil, fmt.Errorf("no link is up at %s", f.Port(end))
		}
		only = narrowedTo(f.Directory, peer)
	case c.Has("NODES"):
		if only, err = c.narrow(f.Directory, name); err != nil {
			return nil, err
		}
	}
	cables := []whereabouts{}
	for _, node := range only.nodes {
		for port, peer := range f.Graph.Nodes[node].Links() {
			cable := whereabouts{PortStatus: f.Status(topology.End{Node: node, Port: port}), FrontPort: f.Layout.FrontPort(peer)}
			if place, placed := f.Layout.Place(peer.Node); placed {
				cable.Chassis, cable.Board, cable.Slot = fmt.Sprintf("%v %v", place.Chassis.Model, place.Chassis.GUID), place.Board, place.Slot
			}
			cables = append(cables, cable)
		}
	}
	return show(cables, func(w io.Writer) {
		for _, cable := range cables {
			fmt.Fprintln(w, cable)
		}
	}), only.absent
}

func (w whereabouts) String() string {
	far := portText(*w.Peer)
	if w.FrontPort != 0 {
		far = fmt.Sprintf("%s, line board %d (%s), front port %d: %s, which is %s", w.Chassis, w.Slot, w.Board, w.FrontPort, w.Peer.Panel, far)
	}
	return fmt.Sprintf("%s (LID %d) is cabled to %s (LID %d); %v %v, %v", portText(w.Port), w.LID, far, w.Peer.LID, w.Width, w.Speed, w.State)
}

// portText names a port of a result, with the label that its source gives it.
func portText(p view.Port) string {
	if p.Panel == "" || naming.IsPanel(p.Panel) {
		return fmt.Sprintf("%s port %d", p.Short, p.Port)
	}
	return fmt.Sprintf("%s port %d (%s)", p.Short, p.Port, p.Panel)
}
