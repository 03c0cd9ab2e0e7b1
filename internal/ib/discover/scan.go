package discover

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// Options make a scan cheaper or let it act as the subnet's manager.
type Options struct {
	// Previous, if set, is trusted for all but the Changed switches, their links and their hosts.
	Previous *Subnet
	Changed  map[mad.GUID]bool
	// Acknowledge clears PortStateChange on each switch before its ports are
	// read. Only the master may: the flag is how it learns of changes.
	Acknowledge bool
	// Known is the last scan, trusted or not. It fills in for what a node refuses to tell, and has the M_Key to try first.
	Known *Subnet
	// Barred switches are left out, with all that lies only behind them. With
	// Acknowledge, so are those that show an M_Key which the client does not hold.
	Barred map[mad.GUID]bool
}

// maxPasses bounds the fresh starts on a fabric that changes under the scan.
const maxPasses = 5

// Scan discovers the subnet by directed routes, breadth first.
func Scan(ctx context.Context, client *mad.Client, options Options) (*Subnet, error) {
	changed := map[mad.GUID]bool{}
	maps.Copy(changed, options.Changed)
	options.Changed = changed
	if options.Previous != nil {
		// What could not be read is asked for again.
		for _, unread := range options.Previous.Unread {
			changed[options.Previous.Graph.Nodes[unread.Node].GUID] = true
		}
	}
	learnt := lessons{strikes: map[mad.GUID]int{}, contested: map[mad.GUID]bool{}, locked: map[mad.GUID]string{}, shunned: map[socket]bool{}}
	sawDuplicate := false
	for passes := 1; ; passes++ {
		p := &pass{Options: options, client: client, lessons: learnt, subnet: newSubnet(options.Previous)}
		if err := p.run(ctx); err != nil {
			return nil, err
		}
		if p.exclude() {
			passes-- // this ends, since each such pass excludes more
			continue
		}
		// A cable moved during the scan looks just like a duplicate, but only once.
		unsureOfDuplicate := len(p.subnet.Duplicates) > 0 && (!sawDuplicate || options.Previous != nil)
		switch {
		case len(p.faltered) > 0 && passes >= maxPasses:
			return nil, fmt.Errorf("node %v keeps falling silent in the middle of discovery", p.faltered[0])
		case len(p.faltered) > 0 || unsureOfDuplicate && passes < maxPasses:
			if options.Previous == nil {
				sawDuplicate = sawDuplicate || unsureOfDuplicate
				p.strike()
			}
			options.Previous = nil
		case len(p.doubted) > 0 && passes > 1:
			options.Previous = nil
		case len(p.doubted) > 0:
			for _, guid := range p.doubted {
				options.Changed[guid] = true
			}
		case passes < maxPasses && p.contest():
			// Once more, now that it is known which of the two is in service.
		default:
			p.placeImpostors()
			return p.subnet, nil
		}
	}
}

// newSubnet has room for as many nodes as an earlier one, which may be nil.
func newSubnet(earlier *Subnet) *Subnet {
	nodes := 0
	if earlier != nil {
		nodes = len(earlier.Nodes)
	}
	return &Subnet{Graph: topology.WithRoomFor(nodes), Nodes: make([]Node, 0, nodes)}
}

// strikesToIgnore is how often a node may give its NodeInfo and then fall
// silent, before it counts as silent from the start.
const strikesToIgnore = 2

// lessons are what one pass leaves to the next.
type lessons struct {
	strikes map[mad.GUID]int
	// contested has the duplicate GUIDs of nodes in service. Only Active links
	// lead to those, so that a newcomer nearer by cannot displace one.
	contested map[mad.GUID]bool
	// locked has the descriptions of the switches with an unknown M_Key.
	locked map[mad.GUID]string
	// shunned has the unread ports whose links are left out.
	shunned map[socket]bool
}

type socket struct {
	node mad.GUID
	port uint8
}

// pass is one walk over the fabric.
type pass struct {
	Options
	lessons
	client *mad.Client
	subnet *Subnet
	// impostors lists the links that lead to a contested GUID and are not Active.
	impostors []Duplicate

	// earlier has each node's index in Previous if that is trusted for it, else -1.
	earlier []int
	// faltered lists nodes that stopped answering; doubted lists trusted switches that seem to have changed.
	faltered, doubted []mad.GUID
}

func (p *pass) strike() {
	struck := map[mad.GUID]bool{}
	for _, guid := range p.faltered {
		if !struck[guid] {
			struck[guid] = true
			p.strikes[guid]++
		}
	}
}

// contest reports whether the pass left out a node in service in favour of its twin.
func (p *pass) contest() bool {
	before := len(p.contested)
	for _, d := range p.subnet.Duplicates {
		if p.subnet.Info(d.Second).State == mad.Active {
			p.contested[d.GUID] = true
		}
	}
	return len(p.contested) > before
}

// placeImpostors reports each as a duplicate, unless the original has gone meanwhile.
func (p *pass) placeImpostors() {
	g := p.subnet.Graph
	for _, d := range p.impostors {
		if index, found := g.Find(d.GUID); found {
			d.First = wayInto(&g.Nodes[index], d.Second)
			p.subnet.Duplicates = append(p.subnet.Duplicates, d)
		}
	}
}

// wayInto returns the far end of a node's first link, if it has one.
func wayInto(node *topology.Node, otherwise topology.End) topology.End {
	for _, peer := range node.Links() {
		return peer
	}
	return otherwise
}

// arrival is an end port reached for the first time.
type arrival struct {
	topology.End
	firstOfNode, trusted bool
}

func (p *pass) run(ctx context.Context) error {
	var info mad.NodeInfo
	var request mad.Packet
	var local mad.Route
	if p.Known != nil {
		local = p.Known.Route(p.Known.Self)
	}
	request.SMP(local, mad.Get, mad.AttrNodeInfo, 0)
	reply, err := p.client.Query(ctx, &request)
	if err != nil {
		return LocalPortError(err)
	}
	reply.Load(&info)
	if !isSane(&info) {
		return fmt.Errorf("the local port gives a NodeInfo that makes no sense: %+v", info)
	}
	root, _ := p.arrive(&info, mad.Path{}, false)
	p.subnet.Self, p.subnet.Nodes[root.Node].admitted = root.End, reply.MKey()
	for level := []arrival{root}; len(level) > 0; {
		if err := p.read(ctx, level); err != nil {
			return err
		}
		if level, err = p.explore(ctx, level); err != nil {
			return err
		}
	}
	p.fillUnreadPorts()
	return p.settleRates(ctx)
}

func isSane(info *mad.NodeInfo) bool {
	return info.Type >= mad.Adapter && info.Type <= mad.Router && info.LocalPort <= info.Ports &&
		info.Ports <= topology.MaxPorts && (info.LocalPort > 0 || info.Type == mad.Switch)
}

// arrive enters a node by the port that info names. It reports whether the end port is new.
func (p *pass) arrive(info *mad.NodeInfo, path mad.Path, fromMemory bool) (arrival, bool) {
	g := p.subnet.Graph
	index, known := g.Find(info.GUID)
	if !known {
		index = p.add(info, fromMemory)
	}
	end := topology.End{Node: index, Port: g.Nodes[index].EndPort(info.LocalPort)}
	node := &p.subnet.Nodes[index]
	if node.paths[end.Port] != nil {
		return arrival{}, false
	}
	node.paths[end.Port], g.Port(end).GUID = path, info.PortGUID
	return arrival{end, !known, p.earlier[index] >= 0 && (fromMemory || info.Type == mad.Switch)}, true
}

func (p *pass) add(info *mad.NodeInfo, fromMemory bool) int {
	node := Node{PartitionCap: info.PartitionCap, Ports: make([]mad.PortInfo, int(info.Ports)+1)}
	node.paths = make([]mad.Path, 1)
	if info.Type != mad.Switch {
		node.paths = make([]mad.Path, int(info.Ports)+1)
	}
	earlier := -1
	if p.Previous != nil && !p.Changed[info.GUID] && (fromMemory || info.Type == mad.Switch) {
		if index, found := p.Previous.Graph.Find(info.GUID); found && len(p.Previous.Nodes[index].Ports) == len(node.Ports) {
			earlier = index
		}
	}
	p.subnet.Nodes, p.earlier = append(p.subnet.Nodes, node), append(p.earlier, earlier)
	return p.subnet.Graph.Add(topology.Node{
		Type: info.Type, GUID: info.GUID, SystemGUID: info.SystemGUID,
		VendorID: info.VendorID, DeviceID: info.DeviceID, Revision: info.Revision,
	}, int(info.Ports))
}

// LocalPortError explains why the local port gave no NodeInfo. Only silence can be due to a key.
func LocalPortError(err error) error {
	if errors.Is(err, mad.ErrNoAnswer) {
		return fmt.Errorf("the local port gives no NodeInfo, as when it is protected by another M_Key: %w", err)
	}
	return fmt.Errorf("the local port cannot be used: %w", err)
}
