package hardware

import (
	"slices"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// Rate is a width and a speed. Zero stands for unknown.
type Rate struct {
	Width mad.Width
	Speed mad.Speed
}

// SetSupported gives a port the best rate that a real one supports, in place of what its node's cables suggest.
// It stays able to run at the rate of its own cable.
func (f *Network) SetSupported(e topology.End, best Rate) {
	_ = f.onSocket(e, func(p *port) {
		cable, info := f.wiring.Port(e), &p.info
		if best.Width != 0 {
			p.widest = best.Width
			info.WidthSupported = p.widths(cable)
			info.WidthEnabled = info.WidthSupported
		}
		if best.Speed != 0 {
			info.SpeedSupported, info.ExtSupported, info.Ext2Supported, info.SpeedEnabled, info.ExtEnabled, info.Ext2Enabled = 0, 0, 0, 0, 0, 0
			p.best = max(best.Speed, cable.Speed)
			p.support(p.best)
			own := &p.node.ports[0]
			own.best = max(own.best, p.best)
			p.node.switchInfo.EnforcementCap = p.node.linkPKeyCap()
		}
	})
}

// widths returns those that a port supports.
func (p *port) widths(cable *topology.Port) mad.Width {
	if p.widest != 0 && p.widest.Lanes() < mad.Width4X.Lanes() {
		return mad.Width1X | p.widest | cable.Width
	}
	return mad.Width1X | mad.Width4X | p.widest | cable.Width
}

// HoldTo returns the settings that keep a port from training to more than a rate.
func HoldTo(most Rate) (s PortSettings) {
	for _, width := range mad.Widths {
		if most.Width != 0 && width.Lanes() > most.Width.Lanes() {
			s.WidthsOff |= width
		}
	}
	// The bits of the speeds that stay are shared by faster ones.
	var base, ext, ext2 uint8
	for speed := mad.SDR; speed <= mad.XDR && most.Speed != 0; speed++ {
		b, e, e2 := speed.Bits()
		if speed <= most.Speed {
			base, ext, ext2 = base|b, ext|e, ext2|e2
		} else {
			s.SpeedsOff, s.ExtSpeedsOff, s.Ext2SpeedsOff = s.SpeedsOff|b&^base, s.ExtSpeedsOff|e&^ext, s.Ext2SpeedsOff|e2&^ext2
		}
	}
	return s
}

// SetPKeys fills a port's table, as far as it has room.
func (f *Network) SetPKeys(e topology.End, keys []uint16) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if p := f.port(e); !slices.Equal(p.readTables().pkeys, keys) {
		p.writeTables().pkeys = slices.Clone(keys[:min(len(keys), p.pkeyCap())])
	}
}

// Holding returns the activity of a port whose counters stand at some values.
func Holding(e topology.End, values [mad.CounterCount]uint64) PortActivity {
	a := PortActivity{End: e, Additional: new([14]uint64)}
	for c := range mad.Counter(mad.CounterCount) {
		a.Basic[c] = saturatingSum(c, 0, values[c])
		if mad.AdditionalSet.Has(c) {
			a.Additional[c.AdditionalIndex()] = values[c]
		} else {
			a.Extended[c-mad.XmitData] = values[c]
		}
	}
	a.Extended[4], a.Extended[5] = values[mad.XmitPackets], values[mad.RcvPackets] // all count as unicast
	return a
}
