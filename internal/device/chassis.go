package device

import (
	"context"
	"errors"
	"fmt"

	"isrsh/internal/config/settings"
	"isrsh/internal/emulator/service"
	"isrsh/internal/event"
	"isrsh/internal/ib/chassis"
	"isrsh/internal/update"
	"isrsh/internal/update/image"
	"isrsh/sm"
)

func (d *Device) openChassis(_ context.Context, options Options) error {
	d.Chassis = &service.Chassis{Emulator: d.Emulator, Management: management{d}, Events: d.Events, Config: d.Config, MappedNames: options.NodeNames}
	images, err := image.Open(d.Folder, d.Events)
	d.Updater = &update.Updater{Images: images, Chassis: d.Chassis, Events: d.Events, Config: d.Config, Live: d.IsLive()}
	return err
}

func (d *Device) watchChassis(ctx context.Context, _ Options) error {
	if d.Emulator != nil {
		d.Chassis.Judge()
		d.runUntilClosed(ctx, d.Chassis.Watch)
	}
	return nil
}

// management implements service.Management.
type management struct{ *Device }

func (d management) Model() chassis.Model { return d.Identity().Model }

func (d management) SoftwareVersion() string { return d.Updater.Software().Version }

func (d management) Refitted() { d.identify(d.Emulator.Directory(nil)) }

func (d management) Rediscover(ctx context.Context) error { return d.Manager.Sweep(ctx, sm.Rediscover) }

func (d management) RouteRound(ctx context.Context, links []settings.Socket, work func() error) error {
	d.steerManager(func(c *control) { c.inService = links })
	err := d.Manager.Sweep(ctx, sm.Light)
	if err == nil {
		err = work()
	}
	d.steerManager(func(c *control) { c.inService = nil })
	// A repair would leave the routes less balanced than they were before the drain.
	return errors.Join(err, d.Manager.Sweep(context.WithoutCancel(ctx), sm.Rediscover|sm.Reconfigure))
}

func (d management) Pause(ctx context.Context, work func() error) error {
	return d.whileResting(ctx, work)
}

func (d management) PauseInTheDark(ctx context.Context, work func() error) error {
	// From a chip that is off, a scan would see the whole fabric vanish.
	d.views.beforeReset.Store(d.Manager.Snapshot().Subnet)
	defer d.views.beforeReset.Store(nil)
	return d.whileResting(ctx, work)
}

// Restart has the manager stand for election anew. As master it adopts the tables that it finds.
func (d management) Restart(ctx context.Context) error {
	before := d.Manager.Snapshot()
	plan := before.Routing.Plan
	// The software is active already, so an interrupt must not stop this half way.
	return d.whileResting(context.WithoutCancel(ctx), func() error {
		d.markBoot()
		d.Events.Add(event.Reloaded, fmt.Sprintf("management restarted with software %s", d.Updater.Software().Version))
		if plan != nil && plan.Engine == "" {
			return <-d.Manager.Order(sm.KeepTables)
		}
		if before.LoadedKeys {
			return <-d.Manager.Order(sm.KeepKeys)
		}
		return nil
	})
}
