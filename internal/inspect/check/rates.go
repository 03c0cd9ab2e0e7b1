package check

import (
	"math/bits"
	"slices"
	"strings"

	"isrsh/internal/event"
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
		State: info.State, Phys: info.Phys, MTU: info.NeighborMTU, MTUSupported: info.MTUCap, OperationalVLs: info.OperationalVLs,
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
	findings, links, byRate := slices.Clone(cabling), 0, map[string][]topology.End{}
	for a, b := range e.Graph.Cables() {
		links++
		if i := slices.IndexFunc([]topology.End{a, b}, e.holdsBack); i >= 0 {
			byRate[e.rateOf(a)] = append(byRate[e.rateOf(a)], []topology.End{a, b}[i])
		}
	}
	slow := map[string]int{}
	for i, f := range findings {
		if f.Code.Name == health.LinkSlow.Name {
			slow[f.Key] = i
		}
	}
	for _, rate := range sortedKeys(byRate) {
		// What holds for most links is a choice, and no fault. ibsim's ports all support more than they have enabled.
		if held := byRate[rate]; 2*len(held) > links {
			for key, i := range slow {
				if strings.HasPrefix(key, rate+" ") {
					findings[i] = findings[i].Rated(event.Info).MendedBy("none is needed if that is meant: the ports have no more enabled, and the cables may be sound")
				}
			}
			continue
		}
		for _, end := range byRate[rate] {
			f := cured(health.LinkSlow.At(health.AtLink(e.Directory, end), "the link from %s is slow, since %s has only %s enabled", e.Link(end), e.Name(end.Node), rate), e.hostsOver(end),
				"enable all that the port supports (ibportstate, or force_link_speed and force_link_width in the manager), and reset the link")
			if i, found := slow[f.Key]; found {
				findings[i].Cause, findings[i].Remedy = f.Cause, f.Remedy
			} else if e.Graph.Port(end).Width != mad.Width2X && !slices.ContainsFunc(cabling, func(other health.Finding) bool { return covers(other, f) }) {
				findings = append(findings, f) // but not of two lanes, which is how a split port runs
			}
		}
	}
	return findings
}

// covers reports whether a finding of several links has one's code and nodes.
func covers(several, one health.Finding) bool {
	return several.Code.Name == one.Code.Name && !slices.ContainsFunc(one.Nodes, func(guid mad.GUID) bool { return !slices.Contains(several.Nodes, guid) })
}

func (e *evidence) rateOf(end topology.End) string {
	return strings.ToUpper(e.Graph.Port(end).Width.String()) + " " + e.Graph.Port(end).Speed.String()
}

// holdsBack reports whether a link runs at the best that is enabled, and that is less at this port than both ends support.
func (e *evidence) holdsBack(end topology.End) bool {
	port := e.Graph.Port(end)
	peer, _ := port.Peer()
	near, far, lanes := e.link(end), e.link(peer), port.Width.Lanes()
	lanesOf := func(set mad.Width) int { return widest(set).Lanes() }
	if lanes < min(lanesOf(near.WidthEnabled), lanesOf(far.WidthEnabled)) || port.Speed < min(near.SpeedEnabled, far.SpeedEnabled) {
		return false
	}
	return lanes == lanesOf(near.WidthEnabled) && lanes < min(lanesOf(near.WidthSupported), lanesOf(far.WidthSupported)) ||
		near.SpeedEnabled != 0 && near.SpeedEnabled <= port.Speed && port.Speed < min(near.SpeedSupported, far.SpeedSupported)
}
