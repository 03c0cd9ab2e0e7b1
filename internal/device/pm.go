package device

import (
	"context"
	"slices"
	"time"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
	"isrsh/internal/manager/pm"
)

// openPM comes before the subnet manager starts, whose first sweep must know the bad links.
func (d *Device) openPM(context.Context, Options) (err error) {
	d.PM, err = pm.New(pm.Options{
		Client: d.Client, Events: d.Events, Folder: d.Folder, Now: d.Clock.Now, Config: d.Config.Config, View: d.View,
		History: d.History, Recorded: d.tableRecorder(),
		IsMaster: func() bool { return d.Manager.Snapshot().State == mad.SMMaster },
		Avoid:    func(links []settings.Socket) { d.steerManager(func(c *control) { c.badLinks = links }) },
	})
	if err != nil {
		return err
	}
	d.control.badLinks, d.closers = d.PM.BadLinks(), append(d.closers, d.PM.Close)
	if d.Emulator != nil {
		var held [mad.CounterCount]uint64
		for p, read := range d.PM.LastRead() {
			for c := range mad.Counter(mad.CounterCount) {
				held[c] = p.Held(c)
			}
			d.Emulator.CatchUp(p.Node, p.Number, read, &held)
		}
	}
	return nil
}

func (d *Device) startPM(ctx context.Context, options Options) error {
	if options.NoPolls {
		return nil
	}
	// A short batch is over before the first poll could take time from it.
	delay := time.Second
	if options.Serving {
		delay = 0
	}
	d.Config.Watch(func(config.Applied) { d.PM.Reconfigure() })
	d.runUntilClosed(ctx, func(ctx context.Context) {
		ready := make(chan error, 1)
		go func() { ready <- d.Ready() }() // Close must not wait for a first sweep that it has yet to stop
		select {
		case <-ready:
			d.PM.Run(ctx, delay)
		case <-ctx.Done():
		}
	})
	return nil
}

// BadLinks returns one end of each link that routes go round for its faults. It never waits for a poll.
func (d *Device) BadLinks() []settings.Socket {
	d.control.mu.Lock()
	defer d.control.mu.Unlock()
	return slices.Clone(d.control.badLinks)
}
