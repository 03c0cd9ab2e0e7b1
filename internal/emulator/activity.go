package emulator

import (
	"fmt"
	"os"
	"time"

	"isrsh/internal/emulator/hardware"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/store/state"
)

const (
	activityFile   = "activity.json"
	activityFormat = 1
)

// activity is the stored form of the flows and counters.
type activity struct {
	Format int `json:"format"`
	// Origin tells whose they are, should a crash have come between this file and the record.
	Origin string `json:"origin"`
	// Time is by the host's clock. The first release left it out.
	Time  time.Time    `json:"time,omitzero"`
	Flows []storedFlow `json:"flows"`
	Ports []storedPort `json:"ports"`
}

type storedFlow struct {
	From socket  `json:"from"`
	To   socket  `json:"to"`
	SL   uint8   `json:"sl,omitzero"`
	PKey uint16  `json:"pkey,omitzero"`
	MTU  uint8   `json:"mtu,omitzero"`
	Mbps float64 `json:"mbps,omitzero"`
}

type storedPort struct {
	socket
	Basic      [mad.CounterCount]uint32  `json:"basic,omitzero"`
	Extended   [8]uint64                 `json:"extended,omitzero"`
	Additional *[14]uint64               `json:"additional,omitzero"`
	Errors     [mad.CounterCount]float64 `json:"errors_per_second,omitzero"`
}

func (e *Emulator) storeActivity() error {
	if e.folder == nil {
		return nil
	}
	now := e.current.Load()
	flows, ports := now.hardware.Activity()
	taken := time.Now()
	if len(flows)+len(ports) == 0 {
		e.folder.Discard(activityFile)
		return nil
	}
	g, stored := now.hardware.Wiring(), activity{Format: activityFormat, Origin: now.origin, Time: taken}
	at := func(end topology.End) socket { return socket{g.Nodes[end.Node].GUID, end.Port} }
	for _, f := range flows {
		stored.Flows = append(stored.Flows, storedFlow{at(f.From), at(f.To), f.SL, f.PKey, uint8(f.MTU), f.Mbps})
	}
	for _, p := range ports {
		stored.Ports = append(stored.Ports, storedPort{at(p.End), p.Basic, p.Extended, p.Additional, p.Errors})
	}
	return e.folder.KeepJSON(activityFile, stored)
}

func (now *instance) restoreActivity(folder *state.Folder) error {
	var stored activity
	if found, err := folder.ReadJSON(activityFile, activityFormat, &stored); !found || stored.Origin != now.origin {
		return err
	}
	now.activityTime = stored.Time
	if info, err := os.Stat(folder.Path(activityFile)); err == nil && stored.Time.IsZero() {
		now.activityTime = info.ModTime()
	}
	g, whole := now.hardware.Wiring(), true
	find := func(s socket) topology.End {
		node, found := g.Find(s.Node)
		whole = whole && found && int(s.Port) < len(g.Nodes[node].Ports)
		return topology.End{Node: node, Port: s.Port}
	}
	var flows []hardware.Flow
	var ports []hardware.PortActivity
	for _, f := range stored.Flows {
		flows = append(flows, hardware.Flow{From: find(f.From), To: find(f.To), SL: f.SL % 16, PKey: f.PKey, MTU: mad.MTU(f.MTU), Mbps: f.Mbps})
	}
	for _, p := range stored.Ports {
		ports = append(ports, hardware.PortActivity{End: find(p.socket), Basic: p.Basic, Extended: p.Extended, Additional: p.Additional, Errors: p.Errors})
	}
	if !whole {
		return fmt.Errorf("%s names a port that the fabric lacks", folder.Path(activityFile))
	}
	return now.hardware.Resume(flows, ports)
}

// CatchUp gives a port the counters that were read from it at a time of the host's clock, if the stored ones
// are older, as after a kill. Real counters would not have fallen back, and a manager takes a fall for a reset.
func (e *Emulator) CatchUp(node mad.GUID, port uint8, read time.Time, values *[mad.CounterCount]uint64) {
	if now := e.current.Load(); read.After(now.activityTime) {
		now.hardware.SetCounters(node, port, values)
	}
}
