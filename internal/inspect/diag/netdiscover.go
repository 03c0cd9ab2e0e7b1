package diag

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"time"

	"isrsh/internal/format/topofile"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
)

// Topology is the result of ibnetdiscover, ibswitches and ibhosts.
type Topology struct {
	view.Fabric
	Style TopologyStyle
	// Types restricts the list styles to some kinds of node.
	Types         []mad.NodeType
	Grouped, Full bool
	Time          time.Time
}

// TopologyStyle selects one of the ways to print a Topology.
type TopologyStyle int

// The styles.
const (
	TopologyFile TopologyStyle = iota
	PortReport                 // ibnetdiscover -p
	NodeList                   // ibnetdiscover -l
	ShortList                  // ibswitches and ibhosts
)

// WriteText implements shell.Result.
func (t Topology) WriteText(w io.Writer) {
	switch t.Style {
	case TopologyFile:
		t.writeFile(w)
	case PortReport:
		t.writePorts(w)
	default:
		for _, node := range t.listed() {
			t.writeListed(w, node)
		}
	}
}

func (t Topology) listed() (nodes []int) {
	for _, kind := range []mad.NodeType{mad.Adapter, mad.Switch, mad.Router} {
		for _, node := range newestFirst(t.Fabric) {
			if t.Graph.Nodes[node].Type == kind && (t.Types == nil || slices.Contains(t.Types, kind)) {
				nodes = append(nodes, node)
			}
		}
	}
	return nodes
}

func (t Topology) writeFile(w io.Writer) {
	self := t.Subnet.Self
	fmt.Fprintf(w, "#\n# Topology file: generated on %s\n#\n# Initiated from node %016x port %016x\n",
		t.Time.Format(time.ANSIC), uint64(t.Graph.Nodes[self.Node].GUID), uint64(t.Graph.Port(self).GUID))
	options := topofile.NetOptions{Order: newestFirst(t.Fabric), Name: t.Description, Grouped: t.Grouped}
	if t.Full {
		options.Suffix = func(e topology.End) string {
			info := t.Subnet.Info(e)
			return fmt.Sprintf(" s=%d w=%d v=%d", info.SpeedActive, uint8(info.WidthActive), info.VLCap)
		}
	}
	_ = topofile.WriteNet(w, t.Graph, options) // the writer keeps its own error
}

func (t Topology) writeListed(w io.Writer, index int) {
	node, name := &t.Graph.Nodes[index], t.Description(index)
	kind := [...]string{mad.Adapter: "Ca", mad.Switch: "Switch", mad.Router: "Router"}[node.Type]
	switch {
	case t.Style == NodeList:
		fmt.Fprintf(w, "%s\t : %v ports %d devid 0x%x vendid 0x%x \"%s\"\n", kind, node.GUID, node.PortCount(), node.DeviceID, node.VendorID, name)
	case node.IsSwitch():
		fmt.Fprintf(w, "%s\t: %v ports %d %s\n", kind, node.GUID, node.PortCount(), topofile.SwitchSummary(node, name))
	default:
		fmt.Fprintf(w, "%s\t: %v ports %d \"%s\"\n", kind, node.GUID, node.PortCount(), name)
	}
}

func (t Topology) writePorts(w io.Writer) {
	describe := func(e topology.End) string {
		kind := [...]string{mad.Adapter: "CA", mad.Switch: "SW", mad.Router: "RT"}[t.Graph.Nodes[e.Node].Type]
		return fmt.Sprintf("%s %5d %2d %v", kind, t.Graph.EndPort(e).LID, e.Port, t.Graph.EndPort(e).GUID)
	}
	for _, node := range newestFirst(t.Fabric) {
		for number := t.Graph.Nodes[node].PortCount(); number > 0; number-- {
			end := topology.End{Node: node, Port: uint8(number)}
			if t.Subnet.Info(end).State == 0 {
				continue
			}
			port := t.Graph.Port(end)
			fmt.Fprintf(w, "%s %v %v", describe(end), port.Width, port.Speed)
			if peer, linked := port.Peer(); linked {
				fmt.Fprintf(w, " - %s ( '%s' - '%s' )\n", describe(peer), t.Description(node), t.Description(peer.Node))
			} else {
				fmt.Fprintf(w, "%36s'%s'\n", "", t.Description(node))
			}
		}
	}
}

type nodeJSON struct {
	Type        mad.NodeType `json:"type"`
	GUID        mad.GUID     `json:"guid"`
	SystemGUID  mad.GUID     `json:"system_guid"`
	Name        string       `json:"name"`
	Description string       `json:"description"`
	VendorID    uint32       `json:"vendor_id"`
	DeviceID    uint16       `json:"device_id"`
	LID         uint16       `json:"lid"`
	Ports       int          `json:"ports"`
	Links       []linkJSON   `json:"links"`
}

type linkJSON struct {
	Port     uint8     `json:"port"`
	PortGUID mad.GUID  `json:"port_guid"`
	LID      uint16    `json:"lid"`
	LMC      uint8     `json:"lmc"`
	Width    mad.Width `json:"width"`
	Speed    mad.Speed `json:"speed"`
	Peer     view.Port `json:"peer"`
}

// MarshalJSON gives the listed nodes with their links, whatever the style.
func (t Topology) MarshalJSON() ([]byte, error) {
	nodes := []nodeJSON{}
	for _, index := range t.listed() {
		node, links := &t.Graph.Nodes[index], []linkJSON{}
		for number, peer := range node.Links() {
			port, own := &node.Ports[number], &node.Ports[node.EndPort(number)]
			links = append(links, linkJSON{number, own.GUID, own.LID, own.LMC, port.Width, port.Speed, view.Identify(t.Directory, peer)})
		}
		nodes = append(nodes, nodeJSON{
			node.Type, node.GUID, node.SystemGUID, t.Name(index), node.Description,
			node.VendorID, node.DeviceID, node.LID(), node.PortCount(), links,
		})
	}
	return json.Marshal(nodes)
}
