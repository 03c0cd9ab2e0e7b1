package hardware

import (
	"time"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// The model of a packet's time on its way. The figures are typical of the ISR's day.
const (
	switchDelay  = 140 * time.Nanosecond
	cableDelay   = 25 * time.Nanosecond
	adapterDelay = 600 * time.Nanosecond
	headerBytes  = 26
	// A port that counts so many physical errors each second spoils half of the packets that it gets.
	halfSpoiled = 1000
)

// Wire carries single packets both ways between two hosts, by the tables as they are.
type Wire struct {
	ways   [2]way
	chance func() float64
}

type way struct {
	journey
	delay time.Duration
	// mbps is that of the slowest link, which is all that counts, since switches cut through.
	mbps           int
	errs           bool
	words, packets uint64
}

// Host is what a host knows of its own port.
type Host struct {
	LID, SMLID      uint16
	Running, Active bool
}

// Host returns the state of a host's port.
func (f *Network) Host(e topology.End) Host {
	f.mu.Lock()
	defer f.mu.Unlock()
	p := f.port(e)
	return Host{p.info.LID, p.info.SMLID, !p.node.off && !p.node.mute, p.info.State == mad.Active}
}

// SharedKey returns the P_Key with which a host would send to another, or 0.
func (f *Network) SharedKey(from, to topology.End) uint16 {
	f.mu.Lock()
	defer f.mu.Unlock()
	return mad.ChoosePKey(f.port(from).readTables().pkeys, f.port(to).readTables().pkeys)
}

// Between holds the fabric still while use sends packets, and then counts them. Chance gives numbers from 0 to 1.
func (f *Network) Between(flow Flow, chance func() float64, use func(*Wire)) {
	_ = f.operate(func() error {
		f.settleFlows()
		w, flows := Wire{chance: chance}, [2]Flow{flow, flow}
		flows[1].From, flows[1].To = flow.To, flow.From
		for i := range w.ways {
			w.ways[i] = f.wayOf(&flows[i])
			flows[1].PKey = w.ways[0].key
		}
		use(&w)
		for i := range w.ways {
			way := &w.ways[i]
			if way.packets > 0 && way.loss == BadPKey {
				f.reportViolation(&flows[i], &way.journey)
			}
			way.tally(float64(way.words), float64(way.packets), func(p *port, c mad.Counter, amount float64) { p.count(c, uint64(amount)) })
		}
		return nil
	})
}

func (f *Network) wayOf(flow *Flow) way {
	w := way{delay: 2 * adapterDelay}
	if flow.From == flow.To {
		w.mtu = f.port(flow.From).info.MTUCap
		return w
	}
	w.journey = f.carry(flow)
	for i, l := range w.legs {
		mbps := l.out.info.WidthActive.Lanes() * l.out.speed.DataMbps()
		if w.delay += cableDelay; i == 0 || mbps < w.mbps {
			w.mbps = mbps
		}
		if i > 0 {
			w.delay += switchDelay
		}
		// Where flows run, a packet waits for one of theirs.
		if m := l.out.meter; m != nil && m.traffic[mad.XmitData] > 0 {
			w.delay += sendingTime(l.out.info.NeighborMTU.Bytes(), mbps)
		}
		w.errs = w.errs || l.out.peer.spoils() > 0
	}
	return w
}

func sendingTime(payload, mbps int) time.Duration {
	if mbps == 0 {
		return 0
	}
	return time.Duration((payload + headerBytes) * 8 * 1000 / mbps)
}

// spoils returns the share of packets that arrive at a port with a bad checksum.
func (p *port) spoils() float64 {
	if p.meter == nil {
		return 0
	}
	e := &p.meter.errors
	perSecond := e[mad.SymbolErrors] + e[mad.RcvErrors] + e[mad.LocalLinkIntegrityErrors] + e[mad.LinkRecoveries]
	return perSecond / (perSecond + halfSpoiled)
}

// The directions of a Wire.
const (
	Out  = 0
	Back = 1
)

// Delay is the time that a packet takes beyond that of sending its bytes.
func (w *Wire) Delay(direction int) time.Duration { return w.ways[direction].delay }

// Loss says why no packet arrives in one direction or the other, and where. It is empty if they do.
func (w *Wire) Loss() (Loss, topology.End) {
	for i := range w.ways {
		if way := &w.ways[i]; way.loss != "" {
			return way.loss, way.at.end()
		}
	}
	return "", topology.End{}
}

// MTU is the most that a packet may carry both ways.
func (w *Wire) MTU() mad.MTU { return min(w.ways[Out].mtu, w.ways[Back].mtu) }

// Send carries one packet's payload into a buffer at the far end, and returns how long it takes to send.
// If a link spoils it, at is the port that drops it.
func (w *Wire) Send(direction int, payload, into []byte) (took time.Duration, at topology.End, arrived bool) {
	way, words := &w.ways[direction], uint64(len(payload)+3)/4
	for i := 0; way.errs && i < len(way.legs); i++ {
		if in := way.legs[i].out.peer; w.chance() < in.spoils() {
			spoiled := journey{legs: way.legs[:i+1]}.lost(Spoiled, in, mad.RcvErrors)
			spoiled.tally(float64(words), 1, func(p *port, c mad.Counter, amount float64) { p.count(c, uint64(amount)) })
			return 0, in.end(), false
		}
	}
	if way.words, way.packets = way.words+words, way.packets+1; way.loss != "" {
		return 0, way.at.end(), false
	}
	copy(into, payload)
	return sendingTime(len(payload), way.mbps), topology.End{}, true
}
