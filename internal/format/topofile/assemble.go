package topofile

import (
	"cmp"
	"fmt"
	"slices"

	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
	"isrsh/internal/text/textfile"
)

// Nodes without a GUID count up from here; the bit 0x02 marks a GUID as local.
const (
	firstInventedGUID = 0x0200000000000100
	inventedGUIDStep  = 0x100
)

// Invented reports whether a GUID is one that a node gets when its file gives none.
func Invented(guid mad.GUID) bool { return guid>>32 == firstInventedGUID>>32 }

func (b *builder) finish() (*topology.Graph, error) {
	b.joinAdapterPorts()
	b.splitNamesakes()
	b.noteUndescribed()
	g := &topology.Graph{}
	if err := b.addNodes(g); err != nil {
		return nil, textfile.Note{File: b.file, Text: err.Error()}
	}
	b.addCables(g)
	b.addAddresses(g)

	census, subnets := g.Census(), g.Subnets()
	b.noteSeveralDumps(census.Links)
	if census.Switches == 0 {
		return nil, textfile.Note{File: b.file, Text: fmt.Sprintf(
			"holds no fabric: there is no switch, only %d adapter(s) and %d link(s); was the port down when it was written?",
			len(g.Nodes), census.Links)}
	}
	if len(subnets) > 1 {
		b.warn(0, "the switches form %d subnets with no link between them (adapters do not forward); only the one that this switch sits in is managed", len(subnets))
	}
	return g, nil
}

func (b *builder) addNodes(g *topology.Graph) error {
	for _, c := range b.cables {
		c.from.growTo(c.fromPort)
		c.to.growTo(c.toPort)
	}
	// Nodes keep the order of their descriptions, so that "the first switch" is the file's.
	slices.SortStableFunc(b.records, func(x, y *record) int { return cmp.Compare(x.line, y.line) })
	claimed := make(map[mad.GUID]bool, len(b.records))
	for _, r := range b.records {
		claimed[r.node.GUID] = true
	}
	invented, totalPorts := mad.GUID(firstInventedGUID), 0
	for _, r := range b.records {
		if r.described && r.ports == 0 || r.node.Type == 0 && !r.described {
			r.index = -1
			continue
		}
		if totalPorts += r.ports; totalPorts > topology.MaxTotalPorts {
			return fmt.Errorf("has more than the limit of %d ports", topology.MaxTotalPorts)
		}
		given := r.node.GUID
		_, taken := g.Find(given)
		if taken {
			b.warn(r.line, "GUID %v belongs to an earlier node; this one gets a new GUID", r.node.GUID)
			r.node.GUID = 0
		}
		for ; r.node.GUID == 0; invented += inventedGUIDStep {
			if !claimed[invented] {
				r.node.GUID = invented
			}
		}
		if taken {
			b.noteDuplicate(given, given, r.node.GUID)
		}
		r.node.Description = string(mad.NodeDescription(r.node.Description).AsHeld())
		r.index = g.Add(r.node, max(r.ports, 1))
		if chassis.IsUnknownDevice(&r.node) && r.node.DeviceID != 0 {
			b.warn(r.line, "Voltaire device id 0x%04x is not known; the node is taken for a plain switch", r.node.DeviceID)
		}
	}
	return nil
}

// growTo makes room for a port of a node whose size the file does not state.
func (r *record) growTo(port uint8) {
	if !r.described || r.portGUIDOnly {
		r.ports = max(r.ports, int(port))
	}
}

func (b *builder) addCables(g *topology.Graph) {
	for _, c := range b.cables {
		if c.from.index < 0 || c.to.index < 0 {
			continue
		}
		if err := b.addCable(g, c); err != nil {
			b.omit(c.line, "%v; the link is left out", err)
		}
	}
	for from, to := range g.Cables() {
		port := g.Port(from)
		if port.Speed == 0 {
			if b.survey.Unrated == nil {
				b.survey.Unrated = map[survey.Port]bool{}
			}
			b.survey.Unrated[survey.At(g, from)], b.survey.Unrated[survey.At(g, to)] = true, true
		}
		g.Connect(from, to, cmp.Or(port.Width, mad.Width4X), cmp.Or(port.Speed, mad.SDR))
	}
}

func (b *builder) addCable(g *topology.Graph, c cable) error {
	from, to := topology.End{Node: c.from.index, Port: c.fromPort}, topology.End{Node: c.to.index, Port: c.toPort}
	if from == to {
		return fmt.Errorf("port %d is cabled to itself", from.Port)
	}
	for _, way := range [2][2]topology.End{{from, to}, {to, from}} {
		node := &g.Nodes[way[0].Node]
		if int(way[0].Port) > node.PortCount() {
			return fmt.Errorf("%q has no port %d", node.Description, way[0].Port)
		}
		if peer, linked := g.Port(way[0]).Peer(); linked && peer != way[1] {
			return fmt.Errorf("port %d of %q is already cabled to port %d of %q",
				way[0].Port, node.Description, peer.Port, g.Nodes[peer.Node].Description)
		}
	}
	known := g.Port(from)
	width, otherWidth := cmp.Or(c.width, known.Width), cmp.Or(known.Width, c.width)
	speed, otherSpeed := cmp.Or(c.speed, known.Speed), cmp.Or(known.Speed, c.speed)
	if width != otherWidth || speed != otherSpeed {
		b.warn(c.line, "this end of the link is %v %v but the other %v %v; the lesser is taken", width, speed, otherWidth, otherSpeed)
	}
	if otherWidth.Lanes() < width.Lanes() {
		width = otherWidth
	}
	g.Connect(from, to, width, min(speed, otherSpeed))
	return nil
}
