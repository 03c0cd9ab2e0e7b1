package pm

import (
	"slices"
	"time"

	"isrsh/internal/ib/mad"
)

// The history holds so many polls, unless so many ports are busy that the samples run out first.
const (
	maxFrames  = 360
	maxSamples = 1 << 20
)

// Sample is a port's rates at one poll, per second. Data is in words of 4 bytes.
type Sample struct {
	Time                      time.Time
	XmitData, RcvData, Errors float64
}

type history struct {
	frames  []frame
	samples int
}

// frame leaves out the ports that were idle.
type frame struct {
	time time.Time
	busy []busyPort
}

type busyPort struct {
	node                      mad.GUID
	port                      uint8
	xmitData, rcvData, errors float32
}

func (h *history) add(s *Snapshot) {
	f := frame{time: s.Time}
	for i := range s.Ports {
		p, faults := &s.Ports[i], 0.0
		for _, rate := range p.Rates[:mad.XmitData] {
			faults += rate
		}
		if out, in := p.Rates[mad.XmitData], p.Rates[mad.RcvData]; out+in+faults > 0 {
			f.busy = append(f.busy, busyPort{p.Node, p.Number, float32(out), float32(in), float32(faults)})
		}
	}
	h.frames, h.samples = append(h.frames, f), h.samples+len(f.busy)
	for len(h.frames) > maxFrames || h.samples > maxSamples {
		h.samples -= len(h.frames[0].busy)
		h.frames = slices.Delete(h.frames, 0, 1)
	}
}

// History returns a port's rates at the latest polls, oldest first, or nil if the port is unknown.
func (m *Manager) History(node mad.GUID, port uint8) (samples []Sample) {
	if m.Snapshot().Port(node, port) == nil {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, f := range m.history.frames {
		sample := Sample{Time: f.time}
		if i, found := slices.BinarySearchFunc(f.busy, socket{Node: node, Port: port}, func(b busyPort, s socket) int {
			return socket.Compare(socket{Node: b.node, Port: b.port}, s)
		}); found {
			sample.XmitData, sample.RcvData, sample.Errors = float64(f.busy[i].xmitData), float64(f.busy[i].rcvData), float64(f.busy[i].errors)
		}
		samples = append(samples, sample)
	}
	return samples
}
