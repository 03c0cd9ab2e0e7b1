package view

import (
	"math/bits"
	"strings"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
)

// Best returns the widest and fastest that both ends of a link support.
func (f Fabric) Best(a, b topology.End) (width mad.Width, speed mad.Speed) {
	near, far := f.Subnet.Info(a), f.Subnet.Info(b)
	for _, w := range mad.Widths {
		if near.WidthSupported&far.WidthSupported&w != 0 {
			width = w
		}
	}
	highest := func(mask uint8) uint8 { return uint8(1<<bits.Len8(mask)) >> 1 }
	best := mad.PortInfo{
		SpeedActive: highest(near.SpeedSupported & far.SpeedSupported),
		ExtActive:   highest(near.ExtSupported & far.ExtSupported), Ext2Active: highest(near.Ext2Supported & far.Ext2Supported),
	}
	return width, min(best.Speed(f.Subnet.EndInfo(a)), best.Speed(f.Subnet.EndInfo(b)))
}

// IsUnrated reports a link whose rate says nothing of the real one. One lane is a fault at any speed.
func (f Fabric) IsUnrated(e topology.End) bool {
	port := f.Graph.Port(e)
	return port.Speed == mad.SDR && port.Width != mad.Width1X && f.Recorded != nil && f.Recorded.Unrated[survey.At(f.Graph, e)]
}

// Shortfall says how a port's link runs below what both ends support, or returns "".
// A link at 1X is always short of something.
func (f Fabric) Shortfall(e topology.End) string {
	port := f.Graph.Port(e)
	peer, linked := port.Peer()
	if !linked || f.IsUnrated(e) {
		return ""
	}
	width, speed := f.Best(e, peer)
	switch {
	case width.Lanes() > port.Width.Lanes() || speed > port.Speed:
		return "runs at " + rateText(port.Width, port.Speed) + ", but both ends support " + rateText(width, max(speed, port.Speed))
	case port.Width == mad.Width1X:
		return "runs at " + rateText(port.Width, port.Speed)
	default:
		return ""
	}
}

func rateText(w mad.Width, s mad.Speed) string { return strings.ToUpper(w.String()) + " " + s.String() }

// everyWidth is what each port of ibsim claims to support. No chip has both 2X and 12X.
const everyWidth mad.Width = 0x1f

// HasModelledRates knows ibsim by its ports, since it may be reached as umad:, and its socket may be served by another program.
func (f Fabric) HasModelledRates() (modelled bool) {
	for a, b := range f.Graph.Cables() {
		if f.Subnet.Info(a).WidthSupported == 0 || f.Subnet.Info(b).WidthSupported == 0 {
			continue // unread, or of the past and gone
		}
		if modelled = f.Subnet.Info(a).WidthSupported == everyWidth && f.Subnet.Info(b).WidthSupported == everyWidth; !modelled {
			break
		}
	}
	return modelled
}
