// Package device is one switch. It starts and stops the parts and hands them
// out; what the parts do lives in their own packages.
package device

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"isrsh/internal/account"
	"isrsh/internal/account/audit"
	"isrsh/internal/config"
	"isrsh/internal/config/clock"
	"isrsh/internal/config/handedit"
	"isrsh/internal/emulator"
	"isrsh/internal/emulator/service"
	"isrsh/internal/event"
	"isrsh/internal/event/journal"
	"isrsh/internal/history"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/inspect/report"
	"isrsh/internal/manager/changes"
	"isrsh/internal/manager/lostlinks"
	"isrsh/internal/manager/pair"
	"isrsh/internal/manager/pm"
	"isrsh/internal/notify/syslog"
	"isrsh/internal/port/dial"
	"isrsh/internal/store/state"
	"isrsh/internal/update"
	"isrsh/internal/update/task"
	"isrsh/sm"
)

// Options say which switch to start.
type Options struct {
	// Folder is nil if nothing is to be stored. The caller closes it.
	Folder *state.Folder
	// Source is the fabric to emulate; nil is the stored one, or an ISR 9288.
	Source *emulator.Source
	// External names a fabric that is not to be emulated.
	External dial.Spec
	Attach   string
	// Serving tells that the switch runs as a daemon.
	Serving bool
	// NoPolls keeps the performance manager from polling by itself, for a run that only checks.
	NoPolls bool
	// SMMode, if set, overrules the stored mode until a command sets one.
	SMMode *bool
	// Settings are made before anything starts.
	Settings []config.Edit
	// NodeNames come from a node-name map; configured names go before them.
	NodeNames map[mad.GUID]string
	// Warn, if set, is told of a state folder that cannot be written, or has a damaged, lost or weakened file.
	Warn func(string)
}

// Device is a running switch.
type Device struct {
	Folder  *state.Folder
	Clock   *clock.Clock
	Config  *config.Store
	Events  *event.Log
	History *history.History
	Audit   *audit.Log
	Syslog  *syslog.Forwarder
	Gate    *account.Gate
	Client  *mad.Client
	Manager *sm.Manager
	Pair    *pair.Pair
	PM      *pm.Manager
	Health  *report.Watcher
	Chassis *service.Chassis
	Updater *update.Updater
	Tasks   *task.Runner
	// Emulator is nil unless the fabric is emulated by this process.
	Emulator  *emulator.Emulator
	Listeners Listeners
	Users     *account.Users
	SNMP      SNMP
	LostLinks *lostlinks.Tracker

	serving  bool
	external dial.Spec
	// port is nil if the fabric is emulated.
	port      *dial.Port
	portAlarm portAlarm
	// firstDepth is that of the first sweep; swapping lets one swap of fabric or tables through at a time.
	firstDepth sm.Depth
	swapping   sync.Mutex
	// newTwin is the source of a fabric that this start has made, until the manager starts.
	newTwin *emulator.Source

	booted atomic.Pointer[boot]

	views   views
	changes *changes.Tracker
	control control
	ready   func() error
	// closers undo the start, last first.
	closers []func() error
}

// Open starts a switch. Its first sweep goes on in the background; see Ready.
func Open(ctx context.Context, options Options) (*Device, error) {
	d := &Device{Folder: options.Folder}
	d.views.mapped, d.control.override = options.NodeNames, options.SMMode
	err := d.openStores(ctx, options)
	if err == nil {
		ctx, err = d.openTasks(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	for _, start := range []func(context.Context, Options) error{
		d.openFabric, d.startSNMP, d.watchFolder, d.openHistory, d.openLostLinks, d.openChassis, d.openPM, d.trackChanges,
		d.startManager, d.startPair, d.watchPort, d.startPM, d.watchChassis, d.watchHealth, d.watchFirmware,
	} {
		if err := start(ctx, options); err != nil {
			return nil, errors.Join(err, d.Close())
		}
	}
	return d, nil
}

func (d *Device) openStores(_ context.Context, options Options) (err error) {
	if d.Clock, err = clock.Open(d.Folder); err != nil {
		return err
	}
	d.markBoot()
	if d.Config, err = config.Open(d.Folder, d.Clock.Now); err != nil {
		return err
	}
	if options.Settings != nil {
		if _, err := d.Config.Commit(config.Proposal{Author: config.ItsOwn, Summary: "borrowed settings", Edits: options.Settings}); err != nil {
			return err
		}
	}
	d.Clock.FollowZone(d.Config)
	d.Users = account.NewUsers(d.Config)
	var closeEvents func() error
	if d.Events, closeEvents, err = journal.Open(d.Folder, d.Clock.Now); err != nil {
		return err
	}
	d.Syslog = syslog.Start(d.Events, d.Config.Config, d.Name)
	d.closers = append(d.closers, closeEvents, func() error {
		d.Syslog.Stop()
		return nil
	})
	if d.Audit, err = audit.Open(d.Folder, d.Clock.Now, d.Events); err != nil {
		return err
	}
	d.Gate, d.closers = account.NewGate(d.Config.Config), append(d.closers, d.Audit.Close)
	d.Config.Watch(func(a config.Applied) {
		if r := a.Revision; len(a.Changes) > 0 {
			d.Events.AddBy(event.ConfigChanged, r.Author, fmt.Sprintf("revision %d by %s: %s", r.Number, r.Author, r.Summary))
			if r.Author == config.ItsOwn {
				d.Audit.Add(account.User{Name: r.Author, Via: "timer"}, r.Summary, fmt.Sprintf("revision %d", r.Number))
			}
		}
	})
	return nil
}

func (d *Device) startManager(ctx context.Context, options Options) (err error) {
	if err = d.openPair(); err != nil {
		return err
	}
	d.Manager, err = sm.New(sm.Options{
		Client: d.Client, Events: d.Events, Folder: d.Folder, Names: d.Names, Labels: d.labels, OwnLMCs: d.ownLMCs,
		Changes: d.changes, Pair: d.Pair,
	})
	if err != nil {
		return err
	}
	d.guardConfig()
	for _, warning := range handedit.Watch(d.Config, d.Events) {
		if options.Warn != nil {
			options.Warn(warning)
		}
	}
	d.Config.Watch(d.endTakeover)
	d.Config.Watch(d.applyToManager)
	d.Events.Subscribe(d.forgetTablesOnceReplaced)
	if err := d.Config.Resume(); err != nil {
		return err
	}
	if d.newTwin != nil {
		if err := d.adoptLMC(d.newTwin, &survey.Survey{}); err != nil && options.Warn != nil {
			options.Warn(err.Error())
		}
		d.newTwin = nil
	}
	first := d.startElection(ctx, options)
	d.ready = sync.OnceValue(func() error {
		err := <-<-first
		if err == nil && d.Emulator != nil && d.Emulator.AwaitJoins(ctx) {
			err = d.Manager.Sweep(ctx, 0)
		}
		if err == nil && !options.NoPolls {
			d.catchUp(ctx)
		}
		return err
	})

	d.runUntilClosed(ctx, d.Manager.Run)
	d.closers = append(d.closers, func() error {
		d.Config.Close()
		return nil
	})
	return nil
}

func (d *Device) runUntilClosed(ctx context.Context, run func(context.Context)) {
	ctx, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { run(ctx) })
	d.closers = append(d.closers, func() error {
		stop()
		running.Wait()
		return nil
	})
}

// ClearAlarm ends an alarm by hand. One that no sweep or poll would find again comes back at once if its cause stands, unless it never returns.
func (d *Device) ClearAlarm(a event.Alarm, user string) {
	d.Events.Dismiss(a.Sequence, user)
	switch a.Kind {
	case event.StoreFailed:
		d.Folder.Remind()
	case event.HistoryStopped:
		d.History.Remind()
	case event.PortLost:
		d.portAlarm.remind(d.Events)
	case event.NarrowLink, event.SilentNode, event.SweepFailed, event.ConfigError, event.DuplicateGUID, event.UnknownDevice:
		d.Manager.Order(sm.Rediscover) // the light sweeps of a quiet fabric would never find it again
	}
}

// Ready returns once the first sweep is over, or the manager knows that it has none to make.
func (d *Device) Ready() error { return d.ready() }

// Close stops the switch, once its tasks have ended.
func (d *Device) Close() (err error) {
	if d.Tasks != nil {
		d.Tasks.Drain()
	}
	for _, closer := range slices.Backward(d.closers) {
		if d.Events != nil {
			d.Events.Flush() // a part that stops may be one that has yet to hear the last events
		}
		err = errors.Join(err, closer())
	}
	return err
}
