package check

import (
	"math/bits"
	"slices"
	"strings"

	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
)

func linkOf(info, end *mad.PortInfo) survey.Link {
	highest := func(mask uint8) uint8 { return uint8(uint(1) << bits.Len8(mask) >> 1) }
	fastest := func(base, ext, ext2 uint8) mad.Speed {
		return (&mad.PortInfo{SpeedActive: highest(base), ExtActive: highest(ext), Ext2Active: highest(ext2)}).Speed(end)
	}
	return survey.Link{
		State: info.State, Phys: info.Phys, MTU: info.NeighborMTU, OperationalVLs: info.OperationalVLs,
		WidthSupported: widest(info.WidthSupported), WidthEnabled: widest(info.WidthEnabled & info.WidthSupported),
		SpeedSupported: fastest(info.SpeedSupported, info.ExtSupported, info.Ext2Supported),
		SpeedEnabled:   fastest(info.SpeedEnabled&info.SpeedSupported, info.ExtEnabled&info.ExtSupported, info.Ext2Enabled&info.Ext2Supported),
	}
}

func widest(set mad.Width) (width mad.Width) {
	for _, w := range mad.Widths {
		if set&w != 0 {
			width = w
		}
	}
	return width
}

// withRates gives a slow link the right cure if a port's setting holds it back, and not its cable.
func withRates(e *evidence, cabling []health.Finding) []health.Finding {
	findings := slices.Clone(cabling)
	slow := map[string]int{}
	for i, f := range findings {
		if f.Code.Name == health.LinkSlow.Name {
			slow[f.Key] = i
		}
	}
	if len(slow) == 0 {
		return findings
	}
	for a, b := range e.Graph.Cables() {
		for _, end := range []topology.End{a, b} {
			limit := e.limitAt(end)
			if limit == "" {
				continue
			}
			if i, found := slow[health.AtLink(e.Directory, a).Key]; found {
				findings[i].Remedy = "the cable may be sound: " + e.Port(end) + " has only " + limit + " enabled; enable all that it supports (ibportstate, or the manager's force_link_speed), and reset the link"
			}
		}
	}
	return findings
}

// limitAt returns the rate to which a port's settings hold its link below what both ends support, or "".
func (e *evidence) limitAt(end topology.End) string {
	port := e.Graph.Port(end)
	peer, _ := port.Peer()
	near, far := e.link(end), e.link(peer)
	width := widest(near.WidthEnabled)
	switch {
	case width == port.Width && width.Lanes() < min(widest(near.WidthSupported).Lanes(), widest(far.WidthSupported).Lanes()):
		return strings.ToUpper(width.String())
	case near.SpeedEnabled != 0 && near.SpeedEnabled <= port.Speed && port.Speed < min(near.SpeedSupported, far.SpeedSupported):
		return near.SpeedEnabled.String()
	default:
		return ""
	}
}
