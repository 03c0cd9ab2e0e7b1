package emulator

import (
	"fmt"
	"strings"

	"isrsh/internal/emulator/hardware"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// build powers on the hardware of a graph, which it takes over, with what the survey says of that hardware.
func (now *instance) build(g *topology.Graph) {
	s := now.survey
	for i := 0; s.Graph != nil && i < len(s.Graph.Nodes); i++ {
		if node, found := g.Find(s.Graph.Nodes[i].GUID); found {
			g.Nodes[node].Revision = s.Graph.Nodes[i].Revision // a stored cabling lacks it
		}
	}
	now.hardware = hardware.New(g)
	if strings.HasPrefix(now.label, twinLabel) {
		releases := make(map[mad.GUID]hardware.Release, len(s.Firmware))
		for guid, firmware := range s.Firmware {
			r := hardware.Release{PSID: firmware.PSID}
			if _, err := fmt.Sscanf(firmware.Version, "%d.%d.%d", &r.Version[0], &r.Version[1], &r.Version[2]); err == nil {
				releases[guid] = r
			}
		}
		now.hardware.SetReleases(releases)
	}
	for port, link := range s.Links {
		if end, found := port.In(g); found && (link.WidthSupported != 0 || link.SpeedSupported != 0) {
			now.hardware.SetSupported(end, hardware.Rate{Width: link.WidthSupported, Speed: link.SpeedSupported})
		}
	}
	for port, keys := range s.PKeys {
		if end, found := port.In(g); found {
			now.hardware.SetPKeys(end, keys)
		}
	}
}

// startAsRecorded gives new hardware the survey's port settings and counters. Those change, and are stored as they do.
func (now *instance) startAsRecorded(g *topology.Graph) {
	for port, link := range now.survey.Links {
		end, found := port.In(g)
		if !found {
			continue
		}
		// A link keeps its rate until it trains again, whatever has been enabled since.
		cable, most := g.Port(end), hardware.Rate{}
		if link.WidthEnabled.Lanes() < link.WidthSupported.Lanes() && link.WidthEnabled.Lanes() >= cable.Width.Lanes() {
			most.Width = link.WidthEnabled
		}
		if link.SpeedEnabled < link.SpeedSupported && link.SpeedEnabled >= cable.Speed {
			most.Speed = link.SpeedEnabled
		}
		settings := hardware.HoldTo(most)
		if settings.Disabled = link.Phys == mad.Disabled && !cable.Linked(); settings != (hardware.PortSettings{}) {
			_ = now.hardware.RestorePort(end, settings) // it fails only for port 0, which has no link
		}
	}
	var ports []hardware.PortActivity
	for port, counters := range now.survey.Counters {
		if end, found := port.In(g); found {
			ports = append(ports, hardware.Holding(end, counters.Held))
		}
	}
	_ = now.hardware.Resume(nil, ports) // only flows can fail
}
