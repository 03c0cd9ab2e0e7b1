// Package hardware is emulated InfiniBand hardware. Its nodes answer management
// datagrams and forward by the tables they were given, never by any knowledge
// of the graph. The exported methods other than Attach stand for work in the
// machine room.
package hardware

import (
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// Network is a set of nodes and the cables between them.
type Network struct {
	mu sync.Mutex
	// wiring has the nodes' identities and their cables, at the rates the cables allow.
	wiring    *topology.Graph
	nodes     []*node // parallel to wiring.Nodes
	endpoints map[uint16]*Endpoint
	lastID    uint16
	// changed lists the switches that owe a trap for the operation under way.
	changed []*node
	outbox  []delivery
	flows   flows
	edits   atomic.Uint64
	flashed map[mad.GUID]mad.Flash
	// releases is nil unless the hardware is the twin of a real one.
	releases    map[mad.GUID]Release
	lossPercent int
	dice        *rand.Rand
	// Of so many IPoIB interfaces, so many are joining: they wait for an answer.
	interfaces, joining int
	lastJoin            uint32
	closed              bool
	portSettingsChanged func()
}

type node struct {
	index    int
	kind     mad.NodeType
	ports    []port
	off      bool
	mute     bool
	bootedAt time.Time
	owesTrap bool
	fault    AgentFault
	// heldUntil has the time at which each SMP in a small buffer is answered.
	heldUntil []time.Time

	// Switches only.
	switchInfo mad.SwitchInfo
	linear     []byte
	multicast  map[uint32]mad.MulticastBlock // by attribute modifier
	adaptive   *adaptive                     // nil until it is set
}

type port struct {
	node   *node
	number uint8
	peer   *port
	// unplugged marks a cable that was pulled but still lies there.
	unplugged bool
	info      mad.PortInfo
	// best is the fastest that the port can signal, and speed how it signals now.
	best, speed mad.Speed
	// widest is set if the port is known to support that width.
	widest   mad.Width
	tables   *portTables // nil while all are as at power-on
	counters *counters   // nil while all are zero
	meter    *meter      // nil while nothing moves them
	// strands counts those of the running flows that leave by it.
	strands int32
	// manager gets the traps and requests for a subnet manager, and subscriber the reports from one.
	manager, subscriber *Endpoint
	// leaseEnds is set from an M_Key violation until the right key is seen.
	leaseEnds time.Time
	ipoib     *ipoib // nil while the host's IPoIB is off
}

// New powers on the hardware that wiring describes, and takes the graph over.
// Ports keep the graph's LIDs, as if a manager had just gone, but no switch has routes.
func New(wiring *topology.Graph) *Network {
	f := &Network{wiring: wiring, endpoints: map[uint16]*Endpoint{}}
	for index := range wiring.Nodes {
		f.addNode(index)
	}
	f.rateBareSwitches()
	for a, b := range wiring.Cables() {
		f.plug(a, b)
	}
	for end, address := range wiring.EndPorts() {
		info := &f.port(end).info
		info.LID, info.LMC = address.LID, address.LMC
	}
	f.sendTraps()
	return f
}

func (f *Network) port(e topology.End) *port { return &f.nodes[e.Node].ports[e.Port] }

func (p *port) end() topology.End { return topology.End{Node: p.node.index, Port: p.number} }

// endPort returns the port that holds p's addresses.
func (p *port) endPort() *port {
	if p.node.kind == mad.Switch {
		return &p.node.ports[0]
	}
	return p
}

func (p *port) hasLID(lid uint16) bool {
	return p.info.LID != 0 && lid>>p.info.LMC == p.info.LID>>p.info.LMC
}

// operate runs change under the lock, then sends the traps it caused and
// delivers what reached an endpoint. Delivery is outside the lock, so that a
// receiver may send at once.
func (f *Network) operate(change func() error) error {
	var few [2]delivery
	f.mu.Lock()
	err := change()
	f.sendTraps()
	arrived := append(few[:0], f.outbox...)
	f.outbox = f.outbox[:0]
	f.mu.Unlock()
	for _, d := range arrived {
		d.to.deliver(d.packet)
	}
	return err
}

// Close cuts off every endpoint.
func (f *Network) Close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	clear(f.endpoints)
	f.closed = true
}
