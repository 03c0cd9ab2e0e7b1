package device

import (
	"context"
	"sync"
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
		IsMaster: func() bool { return d.Manager.Snapshot().State == mad.SMMaster }, Avoid: d.avoid,
	})
	if err == nil {
		d.closers = append(d.closers, d.PM.Close)
	}
	return err
}

// avoid has the subnet manager treat bad links as drained, without a revision of the configuration.
func (d *Device) avoid(links []settings.Socket) {
	var drains []config.Edit
	for _, link := range links {
		if edit, err := settings.Drained.Set(link, true); err == nil {
			drains = append(drains, edit)
		}
	}
	if d.Manager == nil {
		d.control.badLinks = drains
		return
	}
	d.steerManager(func(c *control) { c.badLinks = drains })
}

// WithBadLinks returns a configuration as the subnet manager would get it: with the bad links drained.
func (d *Device) WithBadLinks(c config.Config) config.Config {
	d.control.mu.Lock()
	defer d.control.mu.Unlock()
	return c.With(d.control.badLinks...)
}

func (d *Device) startPM(ctx context.Context, options Options) error {
	// A short batch is over before the first poll could take time from it.
	delay := time.Second
	if options.Serving {
		delay = 0
	}
	d.Config.Watch(func(config.Applied) { d.PM.Reconfigure() })
	ctx, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() {
		ready := make(chan error, 1)
		go func() { ready <- d.Ready() }() // Close must not wait for a first sweep that it has yet to stop
		select {
		case <-ready:
			d.PM.Run(ctx, delay)
		case <-ctx.Done():
		}
	})
	d.closers = append(d.closers, func() error {
		stop()
		running.Wait()
		return nil
	})
	return nil
}
