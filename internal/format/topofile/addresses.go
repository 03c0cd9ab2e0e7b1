package topofile

import (
	"cmp"
	"slices"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// addAddresses gives end ports the file's GUIDs and LIDs where those are usable.
func (b *builder) addAddresses(g *topology.Graph) {
	// A port's own line overrules what its peers say.
	for _, m := range b.mentions {
		if a := m.of.address(m.of.node.EndPort(m.port)); a.line == 0 {
			a.lid, a.line = m.lid, m.line
		}
	}
	// The node of each port GUID.
	lidLine, guids := make([]int32, mad.MaxUnicastLID+1), map[mad.GUID]mad.GUID{}
	for _, r := range b.records {
		for _, a := range r.addresses {
			if r.index < 0 || int(a.port) > r.ports || (a.port == 0) != r.node.IsSwitch() {
				continue
			}
			b.claimLIDs(&a, lidLine)
			if earlier := guids[a.guid]; earlier != 0 && a.guid != 0 {
				b.noteDuplicate(a.guid, earlier, r.node.GUID)
				b.warn(cmp.Or(a.line, r.line), "port GUID %v is already used; the port gets a new one", a.guid)
				a.guid = 0
			}
			guids[a.guid] = r.node.GUID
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
			for port.GUID = node.GUID + mad.GUID(number); port.GUID == 0 || guids[port.GUID] != 0; {
				port.GUID += 1<<57 | 1
			}
			guids[port.GUID] = node.GUID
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
