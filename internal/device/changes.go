package device

import (
	"context"
	"time"

	"isrsh/internal/history"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/view"
	"isrsh/internal/inspect/check"
	"isrsh/internal/manager/changes"
	"isrsh/internal/manager/lostlinks"
)

func (d *Device) trackChanges(context.Context, Options) error {
	last, _ := d.History.LastFabric()
	var polled time.Time
	for _, read := range d.PM.LastRead() {
		if read.After(polled) {
			polled = read
		}
	}
	// If the history cannot be read, only the alarms say what has left.
	ever, _, _ := d.History.FabricDuring(history.Span{})
	cutOff, _ := d.History.CutOff()
	d.changes = changes.New(changes.Options{
		Events: d.Events, Now: d.Clock.Now, Names: d.Names, Labels: d.labels, Last: changes.Fabric(last), Polled: polled,
		Ever: ever.Graph, CutOff: cutOff,
		Firmware:  func() map[mad.GUID]survey.Firmware { return d.recorded().Firmware },
		Record:    d.recordLook,
		RecordGap: func(from, to time.Time) { d.History.RecordGap(history.Span{From: from, To: to}) },
	})
	d.closers = append(d.closers, d.changes.Close)
	return nil
}

func (d *Device) recordLook(f changes.Fabric) {
	d.History.RecordFabric(history.Fabric(f))
	d.LostLinks.See(lostlinks.Look{Graph: f.Graph, Self: f.Self})
}

// scansTellOfChanges is false while our manager sweeps or is about to, and while the fabric is being worked on.
func (d *Device) scansTellOfChanges() bool {
	d.control.mu.Lock()
	defer d.control.mu.Unlock()
	state := d.Manager.Snapshot().State
	return state != mad.SMMaster && state != mad.SMDiscovering && !d.control.resting && !d.control.portLost
}

func (d *Device) compareScan(f view.Fabric, began time.Time) {
	if d.scansTellOfChanges() {
		d.changes.Scanned(changes.Look{Subnet: f.Subnet, Began: began, Config: d.Config.Config(), Names: func() *naming.Directory { return f.Directory }})
	}
}

// catchUp looks for what changed since the last run, if no sweep has.
func (d *Device) catchUp(ctx context.Context) {
	if d.changes.Resumed() && d.scansTellOfChanges() {
		_, _ = d.Scan(ctx) // the next poll or command tries again
	}
}

// watchFirmware has a daemon read the firmware of new nodes, and seldom that of all. It never scans by itself.
func (d *Device) watchFirmware(ctx context.Context, options Options) error {
	if !options.Serving {
		return nil
	}
	const firstPause, pause = time.Second, 30 * time.Second
	d.runUntilClosed(ctx, func(ctx context.Context) {
		answers := false
		for wait := firstPause; ; wait = min(2*wait, pause) {
			select {
			case <-ctx.Done():
				return
			case <-time.After(wait):
			}
			began, f := time.Now(), d.PM.Snapshot().Fabric
			if subnet := d.Manager.Snapshot().Subnet; subnet != nil {
				f = d.viewOf(subnet)
			}
			if f.Subnet == nil || f.CheckRouted() != nil {
				continue
			}
			due := d.changes.FirmwareDue(f.Graph)
			if len(due) == 0 {
				continue
			}
			if found, err := check.ReadFirmware(ctx, d.Client, f, due, answers); err == nil {
				answers = answers || len(found) > 0
				d.changes.SeeFirmware(f.Directory, due, found, began)
			}
		}
	})
	return nil
}
