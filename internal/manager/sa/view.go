package sa

import (
	"sync"

	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
	"isrsh/internal/manager/pathqos"
)

// SweepResult is what a sweep left behind. None of it may change once it is handed in.
type SweepResult struct {
	Subnet *discover.Subnet
	// Tables are the unicast tables in the switches.
	Tables routing.Tables
	// Partitions are in the order in which a path prefers them.
	Partitions []Partition
	// Policy is nil unless a QoS policy is in force.
	Policy *pathqos.Policy
	// DroppedSLs has a bit for each SL that a port maps to VL15 on its way out. Ports without any are left out.
	DroppedSLs map[topology.End]uint16
	// MLIDs is what PartitionMLIDs last gave, perhaps before a restart. Those groups get the same again.
	MLIDs map[mad.GID]uint16
}

// view is a SweepResult with indexes.
type view struct {
	SweepResult
	graph *topology.Graph
	// ports has the end ports that have a LID.
	ports  []topology.End
	byLID  topology.LIDIndex
	byGUID map[mad.GUID]topology.End
	// aliases is the server's index of them, which goes on changing.
	aliases *sync.Map
	// mlidRoom is how many multicast LIDs every switch can forward.
	mlidRoom int
	// exits is made when the first path is asked for.
	exits func() [][]exit
}

func newView(fabric SweepResult, aliases *sync.Map) *view {
	g := fabric.Subnet.Graph
	v := &view{SweepResult: fabric, graph: g, byLID: g.IndexLIDs(), byGUID: make(map[mad.GUID]topology.End, len(g.Nodes)), aliases: aliases, mlidRoom: MaxMLIDs}
	v.exits = sync.OnceValue(v.findExits)
	for end, port := range g.EndPorts() {
		if port.LID != 0 {
			v.ports, v.byGUID[port.GUID] = append(v.ports, end), end
		}
		if room := int(fabric.Subnet.Nodes[end.Node].Switch.MulticastCap); room > 0 {
			v.mlidRoom = min(v.mlidRoom, room)
		}
	}
	return v
}

func (v *view) guid(e topology.End) mad.GUID { return v.graph.EndPort(e).GUID }

func (v *view) lid(e topology.End) uint16 { return v.graph.EndPort(e).LID }

func (v *view) own() *mad.PortInfo { return v.Subnet.Info(v.Subnet.Self) }

func (v *view) gid(e topology.End) mad.GID { return mad.NewGID(v.own().Prefix, v.guid(e)) }

// find returns the port that has a GUID as its own or as an alias.
func (v *view) find(guid mad.GUID) (topology.End, bool) {
	if end, found := v.byGUID[guid]; found {
		return end, true
	}
	owner := v.aliasOwner(guid).port
	end, found := v.byGUID[owner]
	return end, found && owner != 0
}

// aliasOwner returns the zero value for a GUID that is no alias.
func (v *view) aliasOwner(guid mad.GUID) aliasBlock {
	stored, _ := v.aliases.Load(guid)
	owner, _ := stored.(aliasBlock)
	return owner
}

// portOf returns the GUID of the port that an alias belongs to, and any other GUID as it is.
func (v *view) portOf(guid mad.GUID) mad.GUID {
	if end, found := v.find(guid); found {
		return v.guid(end)
	}
	return guid
}

// owner finds the port of a GID, which may have the subnet's prefix or the link-local one.
func (v *view) owner(gid mad.GID) (topology.End, bool) {
	end, found := v.find(gid.GUID())
	return end, found && (gid.Prefix() == v.own().Prefix || gid.Prefix() == mad.DefaultPrefix)
}

// packetLife is the subnet's timeout, which bounds how long any packet is under way.
func (v *view) packetLife() uint8 { return v.own().SubnetTimeout }

// capacity is the largest packet and the highest nominal rate that a port or a path carries.
type capacity struct {
	mtu  mad.MTU
	mbps int
}

func (c capacity) within(other capacity) capacity {
	return capacity{min(c.mtu, other.mtu), min(c.mbps, other.mbps)}
}

// capacityOf goes by the port's link. A switch's own port has none to slow it down.
func (v *view) capacityOf(e topology.End) capacity {
	mtu, mbps := LinkCapacity(v.Subnet, e)
	return capacity{mtu, mbps}
}

// LinkCapacity returns the most that a path or a group may ask of a port's link.
func LinkCapacity(subnet *discover.Subnet, e topology.End) (mtu mad.MTU, mbps int) {
	const beyondAnyLink = 1 << 30
	port, mtu := subnet.Graph.Port(e), subnet.Info(e).MTUCap
	peer, linked := port.Peer()
	if !linked {
		return mtu, beyondAnyLink
	}
	// An earlier manager may have set the link to less than its ends can do.
	if set := subnet.Info(e).NeighborMTU; set != 0 {
		mtu = min(mtu, set)
	}
	return min(mtu, subnet.Info(peer).MTUCap), port.Width.Lanes() * port.Speed.NominalMbps()
}
