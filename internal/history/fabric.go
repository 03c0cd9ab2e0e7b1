package history

import (
	"time"

	bolt "go.etcd.io/bbolt"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
)

// Fabric is the nodes and cables at one look. Nothing in it may change once it is recorded.
type Fabric struct {
	Time  time.Time
	Graph *topology.Graph
	// Self is the node from which it was seen.
	Self mad.GUID
	// Names are those that users gave.
	Names    map[mad.GUID]string
	Firmware map[mad.GUID]survey.Firmware
}

// nodes has each with its cables, by GUID.
var nodes = timeline{bucket: []byte("nodes")}

// RecordFabric stores the nodes that have changed, and the time of the look.
func (h *History) RecordFabric(f Fabric) {
	h.mu.Lock()
	h.lastFabric = f
	h.mu.Unlock()
	h.enqueue(ofFabric, func(tx *bolt.Tx) error {
		err := nodes.set(tx, &h.written, f.Time, func(yield func(uint64, []byte) bool) {
			var b []byte
			for i := range f.Graph.Nodes {
				n := &f.Graph.Nodes[i]
				if b = f.appendNode(b[:0], n); !yield(uint64(n.GUID), b) {
					return
				}
			}
		})
		if err != nil {
			return err
		}
		return writeTime(tx, lastLookKey, f.Time)
	})
}

// LastFabric returns the one that was recorded last, in this run or an earlier one. It does not wait for the disk.
func (h *History) LastFabric() (Fabric, bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.lastFabric, h.lastFabric.Graph != nil
}

// FabricAt returns the fabric as it was known at a time, or for a time before the first look, at that look.
// Its nodes are in the order of their GUIDs, and its Time is that of the last change.
func (h *History) FabricAt(t time.Time) (f Fabric, found bool, err error) {
	err = h.read(func(tx *bolt.Tx) error {
		first := endOfTime
		err := nodes.each(tx, func(versions []version) error {
			first = earlier(first, versions[0].time)
			return nil
		})
		if err == nil {
			f, err = readFabric(tx, later(Span{To: t}.end(), first))
		}
		return err
	})
	return f, err == nil && f.Graph != nil, err
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}

func (f *Fabric) appendNode(b []byte, n *topology.Node) []byte {
	b = AppendNumbers(b, uint64(n.Type), uint64(n.SystemGUID), uint64(n.VendorID), uint64(n.DeviceID), uint64(n.Revision), bit(n.EnhancedPort0), bit(n.GUID == f.Self))
	firmware := f.Firmware[n.GUID]
	for _, text := range [...]string{n.Description, f.Names[n.GUID], firmware.Version, firmware.PSID} {
		b = appendBytes(b, text)
	}
	b = AppendNumbers(b, uint64(n.PortCount()))
	for i := range n.Ports {
		p := &n.Ports[i]
		peer, linked := p.Peer()
		if b = AppendNumbers(b, uint64(p.GUID), uint64(p.LID), uint64(p.LMC), bit(linked)); linked {
			b = AppendNumbers(b, uint64(f.Graph.Nodes[peer.Node].GUID), uint64(peer.Port), uint64(p.Width), uint64(p.Speed))
		}
	}
	return b
}

type cable struct {
	near, far survey.Port
	width     mad.Width
	speed     mad.Speed
}

// readFabric returns one without a graph if none is stored.
func readFabric(tx *bolt.Tx, t time.Time) (Fabric, error) {
	return readNodes(tx, func(versions []version) int { return inForce(versions, t) })
}

// EveryNode returns each node that the history has as it was last seen, with its cables as far as their ports are free.
func (h *History) EveryNode() (f Fabric, found bool, err error) {
	err = h.read(func(tx *bolt.Tx) (err error) {
		f, err = readNodes(tx, func(versions []version) int {
			last := len(versions) - 1
			for last >= 0 && len(versions[last].value) == 0 {
				last--
			}
			return last
		})
		return err
	})
	return f, err == nil && f.Graph != nil, err
}

// readNodes takes of each node the version that pick returns, and none for -1.
func readNodes(tx *bolt.Tx, pick func([]version) int) (Fabric, error) {
	f := Fabric{Graph: &topology.Graph{}, Names: map[mad.GUID]string{}, Firmware: map[mad.GUID]survey.Firmware{}}
	var cables []cable
	err := nodes.each(tx, func(versions []version) error {
		i := pick(versions)
		if i < 0 {
			return nil
		}
		if f.Time = later(f.Time, versions[i].time); len(versions[i].value) == 0 {
			return nil
		}
		d := NewDecoder(versions[i].value)
		cables = f.addNode(mad.GUID(versions[i].id), d, cables)
		return d.Err()
	})
	if err != nil || len(f.Graph.Nodes) == 0 {
		return Fabric{}, err
	}
	for _, c := range cables {
		near, _ := c.near.In(f.Graph)
		if far, present := c.far.In(f.Graph); present && !f.Graph.Port(near).Linked() && !f.Graph.Port(far).Linked() {
			f.Graph.Connect(near, far, c.width, c.speed)
		}
	}
	return f, nil
}

func (f *Fabric) addNode(guid mad.GUID, d *Decoder, cables []cable) []cable {
	n := topology.Node{GUID: guid, Type: mad.NodeType(d.Uvarint()), SystemGUID: mad.GUID(d.Uvarint()), VendorID: uint32(d.Uvarint()),
		DeviceID: uint16(d.Uvarint()), Revision: uint32(d.Uvarint()), EnhancedPort0: d.Uvarint() == 1}
	if d.Uvarint() == 1 {
		f.Self = guid
	}
	n.Description = string(d.bytes())
	if name := d.bytes(); len(name) > 0 {
		f.Names[guid] = string(name)
	}
	if firmware := (survey.Firmware{Version: string(d.bytes()), PSID: string(d.bytes())}); firmware != (survey.Firmware{}) {
		f.Firmware[guid] = firmware
	}
	index := f.Graph.Add(n, int(min(d.Uvarint(), topology.MaxPorts)))
	ports := f.Graph.Nodes[index].Ports
	for i := range ports {
		ports[i].GUID, ports[i].LID, ports[i].LMC = mad.GUID(d.Uvarint()), uint16(d.Uvarint()), uint8(d.Uvarint())
		if d.Uvarint() == 1 {
			far := survey.Port{Node: mad.GUID(d.Uvarint()), Number: uint8(d.Uvarint())}
			cables = append(cables, cable{survey.Port{Node: guid, Number: uint8(i)}, far, mad.Width(d.Uvarint()), mad.Speed(d.Uvarint())})
		}
	}
	return cables
}
