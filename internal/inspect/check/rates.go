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

// withRates adds to the findings of cabling what the ports' own settings tell: a link that one holds back needs no new cable.
func withRates(e *evidence, cabling []health.Finding) []health.Finding {
	findings, links := slices.Clone(cabling), 0
	var held []topology.End
	for a, b := range e.Graph.Cables() {
		if links++; e.limitAt(a) != "" {
			held = append(held, a)
		} else if e.limitAt(b) != "" {
			held = append(held, b)
		}
	}
	slow := map[string]int{}
	for i, f := range findings {
		if f.Code.Name == health.LinkSlow.Name {
			slow[f.Key] = i
		}
	}
	for _, end := range held {
		// What holds for most links is a choice, and no fault.
		isChosen := 2*len(held) > links
		if isChosen && len(slow) == 0 {
			break
		}
		f := cured(health.LinkSlow.At(health.AtLink(e.Directory, end), "the link from %s is slow, since %s has only %s enabled", e.Link(end), e.Name(end.Node), e.limitAt(end)), e.hostsOver(end),
			"enable all that the port supports (ibportstate, or force_link_speed and force_link_width in the manager), and reset the link")
		if i, found := slow[f.Key]; found {
			findings[i].Cause, findings[i].Remedy = f.Cause, f.Remedy
		} else if !isChosen && !slices.ContainsFunc(cabling, func(other health.Finding) bool { return covers(other, f) }) {
			findings = append(findings, f)
		}
	}
	return findings
}

// covers reports whether a finding of several links has one's code and nodes.
func covers(several, one health.Finding) bool {
	return several.Code.Name == one.Code.Name && !slices.ContainsFunc(one.Nodes, func(guid mad.GUID) bool { return !slices.Contains(several.Nodes, guid) })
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
