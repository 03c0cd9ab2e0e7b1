package topofile

import (
	"cmp"
	"fmt"
	"slices"

	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/mad"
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
	g := &topology.Graph{}
	if err := b.addNodes(g); err != nil {
		return nil, textfile.Note{File: b.file, Text: err.Error()}
	}
	b.addCables(g)
	b.addAddresses(g)

	census, subnets := g.Census(), g.Subnets()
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
		if !b.admit(r) {
			r.index = -1
			continue
		}
		if totalPorts += r.ports; totalPorts > topology.MaxTotalPorts {
			return fmt.Errorf("has more than the limit of %d ports", topology.MaxTotalPorts)
		}
		if _, taken := g.Find(r.node.GUID); taken {
			b.warn(r.line, "GUID %v belongs to an earlier node; this one gets a new GUID", r.node.GUID)
			r.node.GUID = 0
		}
		for ; r.node.GUID == 0; invented += inventedGUIDStep {
			if !claimed[invented] {
				r.node.GUID = invented
			}
		}
		r.node.Description = asDeviceHolds(r.node.Description)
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

// admit decides about a node that cables lead to but that is described nowhere.
func (b *builder) admit(r *record) bool {
	switch {
	case r.described:
		return r.ports > 0
	case r.node.Type == 0:
		b.warn(r.line, "node %.70q is described nowhere; its links are left out", r.id)
		return false
	default:
		b.warn(r.line, "node %.70q is described nowhere (is the file cut short?); it is made from what its links say", r.id)
		return true
	}
}

// asDeviceHolds cuts and cleans a description as a trip through a MAD does.
func asDeviceHolds(text string) string {
	var field [mad.DescriptionSize]byte
	description := mad.NodeDescription(text)
	mad.Encode(field[:], &description)
	mad.Decode(field[:], &description)
	return string(description)
}

func (b *builder) addCables(g *topology.Graph) {
	for _, c := range b.cables {
		if c.from.index < 0 || c.to.index < 0 {
			continue
		}
		if err := b.addCable(g, c); err != nil {
			b.warn(c.line, "%v; the link is left out", err)
		}
	}
	for from, to := range g.Cables() {
		port := g.Port(from)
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

// addAddresses gives end ports the file's GUIDs and LIDs where those are usable.
func (b *builder) addAddresses(g *topology.Graph) {
	lidLine, guids := make([]int32, mad.MaxUnicastLID+1), map[mad.GUID]bool{0: true}
	for _, r := range b.records {
		for _, a := range r.addresses {
			if r.index < 0 || int(a.port) > r.ports || (a.port == 0) != r.node.IsSwitch() {
				continue
			}
			b.claimLIDs(&a, lidLine)
			if guids[a.guid] && a.guid != 0 {
				b.warn(cmp.Or(a.line, r.line), "port GUID %v is already used; the port gets a new one", a.guid)
				a.guid = 0
			}
			guids[a.guid] = true
			port := &g.Nodes[r.index].Ports[a.port]
			port.GUID, port.LID, port.LMC = a.guid, a.lid, a.lmc
		}
	}
	for i := range g.Nodes {
		node := &g.Nodes[i]
		for number := range node.Ports {
			port := &node.Ports[number]
			if port.GUID != 0 || (number == 0) != node.IsSwitch() {
				continue
			}
			// The usual GUID of an unlisted port is often that of a neighbour on modern adapters.
			for port.GUID = node.GUID + mad.GUID(number); guids[port.GUID]; {
				port.GUID += 1<<57 | 1
			}
			guids[port.GUID] = true
		}
	}
}

// claimLIDs enters a port's line for each LID that it answers to, or takes its LID away if one is in use.
func (b *builder) claimLIDs(a *address, lidLine []int32) {
	if a.lid == 0 {
		return
	}
	lines := lidLine[a.lid:min(int(a.lid)+1<<a.lmc, len(lidLine))]
	if i := slices.IndexFunc(lines, func(line int32) bool { return line != 0 }); i >= 0 {
		b.warn(a.line, "LID %d is already used at line %d; the port gets a new one", int(a.lid)+i, lines[i])
		a.lid = 0
		return
	}
	for i := range lines {
		lines[i] = int32(a.line)
	}
}
