// Package pkeys is where a partition policy meets a fabric: which tables there
// are, what they hold, what they should hold, and who can reach whom by them.
package pkeys

import (
	"cmp"
	"context"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/partition"
)

// Table is the P_Key table of one port.
type Table struct {
	End topology.End
	// Size is 0 if there is no such table.
	Size int
	// Keys has no empty entries at its end. It counts only if Known.
	Keys  []uint16
	Known bool
}

// Port is an end port with its own table, and that of the switch port which faces it.
type Port struct {
	partition.Port
	Own, Facing Table
}

// Ports lists a subnet's end ports. Given has the names that users gave to nodes.
func Ports(subnet *discover.Subnet, given map[mad.GUID]string) []Port {
	g := subnet.Graph
	ports := make([]Port, 0, len(g.Nodes))
	for end, port := range g.EndPorts() {
		node := &g.Nodes[end.Node]
		p := Port{
			Port: Describe(g, end, given),
			Own:  Table{End: end, Size: int(subnet.Nodes[end.Node].PartitionCap)},
		}
		p.Self = IsSelf(subnet, end)
		if peer, linked := port.Peer(); linked && !node.IsSwitch() {
			p.Facing = Table{End: peer, Size: int(subnet.Nodes[peer.Node].Switch.EnforcementCap)}
		}
		ports = append(ports, p)
	}
	return ports
}

// IsSelf reports the manager's port. A pair counts as one manager, or a failover would change keys and lanes.
func IsSelf(subnet *discover.Subnet, end topology.End) bool {
	return end == subnet.Self || slices.Contains(subnet.Peers, subnet.Graph.Port(end).GUID)
}

// Describe returns an end port as a policy sees it, but for Self.
func Describe(g *topology.Graph, end topology.End, given map[mad.GUID]string) partition.Port {
	node := &g.Nodes[end.Node]
	p := partition.Port{GUID: uint64(g.Port(end).GUID), Node: uint64(node.GUID), Kind: partition.Switches}
	if node.IsSwitch() {
		return p
	}
	if p.Kind = partition.Adapters; node.Type == mad.Router {
		p.Kind = partition.Routers
	}
	firstWord, _, _ := strings.Cut(node.Description, " ")
	if p.Names = []string{node.Description, firstWord}; given[node.GUID] != "" {
		p.Names = append(p.Names, given[node.GUID])
	}
	return p
}

// Plain returns the ports as package partition knows them.
func Plain(ports []Port) []partition.Port {
	plain := make([]partition.Port, len(ports))
	for i := range ports {
		plain[i] = ports[i].Port
	}
	return plain
}

// Tables returns both of a port's tables.
func (p *Port) Tables() [2]*Table { return [2]*Table{&p.Own, &p.Facing} }

// Tightest returns the table that limits how many partitions the port can be in.
func (p *Port) Tightest() *Table {
	if p.Facing.Size > 0 && p.Facing.Size < p.Own.Size {
		return &p.Facing
	}
	return &p.Own
}

// Wanted returns what the two tables should hold, and for how many partitions they have no room.
func (p *Port) Wanted(policy partition.Policy) (keys [2][]uint16, leftOut int) {
	own, leftOut := policy.Table(p.Port, p.Own.Keys, p.Tightest().Size)
	facing := own
	if p.Facing.Size == 0 {
		facing = nil
	} else if len(own) > p.Facing.Size {
		// Indexes mean nothing to a switch.
		facing = slices.DeleteFunc(slices.Clone(own), func(entry uint16) bool { return entry == 0 })
	}
	return [2][]uint16{own, facing}, leftOut
}

// Block is one block of a table.
type Block struct {
	*Table
	Number int
}

// Ask makes a request for the block.
func (b Block) Ask(request *mad.Packet, subnet *discover.Subnet, method mad.Method) {
	modifier := uint32(b.Number)
	if subnet.Graph.Nodes[b.End.Node].IsSwitch() {
		modifier |= uint32(b.End.Port) << 16
	}
	request.SMP(subnet.Route(b.End), method, mad.AttrPKeyTable, modifier)
}

// Read fills in the tables that are not known, and calls failed for each block that cannot be read.
func Read(ctx context.Context, client *mad.Client, subnet *discover.Subnet, ports []Port, failed func(topology.End, error)) error {
	var blocks []Block
	for i := range ports {
		for _, table := range ports[i].Tables() {
			for number := 0; !table.Known && number*mad.PKeyBlockSize < table.Size; number++ {
				blocks = append(blocks, Block{table, number})
			}
			table.Known = true
		}
	}
	var keys mad.PKeyBlock
	return client.Run(ctx, len(blocks), func(i int, request *mad.Packet) {
		blocks[i].Ask(request, subnet, mad.Get)
	}, func(i int, reply *mad.Packet, err error) {
		b := blocks[i]
		if err != nil {
			b.Known = false
			failed(b.End, fmt.Errorf("block %d: %w", b.Number, err))
			return
		}
		reply.Load(&keys)
		for offset, entry := range keys {
			if at := b.Number*mad.PKeyBlockSize + offset; entry&^mad.FullMember != 0 && at < b.Size {
				b.Keys = append(b.Keys, make([]uint16, max(at+1-len(b.Keys), 0))...)
				b.Keys[at] = entry
			}
		}
	})
}

// Enforcement returns the checks that a switch's cabled port should make: those it can, if it faces a host.
func Enforcement(subnet *discover.Subnet, e topology.End) (inbound, outbound bool) {
	peer, _ := subnet.Graph.Port(e).Peer()
	able := &subnet.Nodes[e.Node].Switch
	checks := able.EnforcementCap > 0 && !subnet.Graph.Nodes[peer.Node].IsSwitch()
	return checks && able.EnforcesInbound, checks && able.EnforcesOutbound
}

// GroupCodes returns the MTU and the rate of a multicast group with some flags.
func GroupCodes(f partition.Flags) (mad.MTU, mad.Rate) {
	const bitsBelowCode = 8 // code 1 is 256 bytes
	return mad.MTU(bits.Len(uint(cmp.Or(f.MTU, mad.MTU2048.Bytes()))) - bitsBelowCode), cmp.Or(mad.RateUpTo(f.Mbps), mad.Rate10)
}
