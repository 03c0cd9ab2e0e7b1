// Package emulator runs the emulated fabric of one switch: it powers the
// hardware on, stands in as the switch's port on it, and keeps the cabling and
// the faults in the state folder.
package emulator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"isrsh/internal/emulator/hardware"
	"isrsh/internal/emulator/modules"
	"isrsh/internal/format/capture"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
	"isrsh/internal/store/state"
)

// Emulator is an emulated fabric, and the mad.Port of the switch within it.
type Emulator struct {
	folder    *state.Folder
	current   atomic.Pointer[instance]
	directory atomic.Pointer[directory]

	// mu lets one change through at a time, so that what is stored is the latest.
	mu      sync.Mutex
	receive func(*mad.Packet)
	flashed map[mad.GUID]mad.Flash
	// cycling are the nodes that are off only for a reset.
	cycling []int

	// portsChanged is set while ports have settings that are yet to be stored.
	portsChanged atomic.Bool
	// loaded are the tables that wait for the disk, if any.
	loaded atomic.Pointer[capture.Tables]
	// hasLoadedRoutes is set from the loading of tables until a manager replaces them.
	hasLoadedRoutes atomic.Bool
	// modelledRoutes is set if the last such tables came from a twin.
	modelledRoutes atomic.Bool
	// captured is set once the ports have been given the tables of a capture.
	captured atomic.Bool
}

// instance is one loaded fabric.
type instance struct {
	hardware *hardware.Network
	endpoint *hardware.Endpoint
	label    string
	// origin is the fingerprint of the fabric as it was loaded, before any change.
	origin   string
	home     int
	homeGUID mad.GUID
	// wiringFile is the stored file that has the cabling as it is now, or "".
	wiringFile string
	fitting    modules.Fitting
	survey     *survey.Survey
	// activityTime is that of the counters with which it started.
	activityTime time.Time
}

// Options say what to emulate.
type Options struct {
	Folder *state.Folder
	// Source is what the user named, if anything. Fallback serves if the folder holds nothing either.
	Source, Fallback *Source
	// Attach names the node at which the switch's management sits, or is empty.
	Attach string
	Names  map[mad.GUID]string
	// Cold powers a stored fabric on without LIDs, for a manager that remembers them.
	Cold bool
	// Warn, if set, is told of a fabric that is started from its cabling alone.
	Warn func(string)
	// Outdated, if set, is told that Source says more or else than the stored twin, which is used.
	Outdated func(string)
}

// Open powers on the fabric that the folder holds, or else a new one.
func Open(options Options) (*Emulator, error) {
	e := &Emulator{folder: options.Folder}
	if err := e.restoreFirmware(); err != nil {
		return nil, err
	}
	stored, err := restore(options.Folder, options.Cold)
	recordMissing := stored == nil && err == nil
	if recordMissing {
		stored, err = salvage(options.Folder, options.Cold)
	}
	switch {
	case err != nil:
		return nil, err
	case stored == nil && options.Source == nil:
		options.Source = options.Fallback
		fallthrough
	case stored == nil:
		return e, e.openNew(powerOn(options.Source), options)
	case options.Source != nil && options.Source.Graph.Fingerprint() != stored.origin:
		return nil, fmt.Errorf("the state folder %s holds another fabric (%s); give another --state, or replace it with \"emulator load\"",
			options.Folder.Path(""), stored.label)
	default:
		if recordMissing && options.Warn != nil {
			options.Warn(fmt.Sprintf("%s is missing; the fabric starts from its cabling, %s, without its faults, port settings, changes of modules and --attach", recordFile, stored.wiringFile))
		}
		if warning := stored.noteOutdated(options.Source, options.Folder); warning != "" && options.Outdated != nil {
			options.Outdated(warning)
		}
		return e, e.open(stored, options, recordMissing || options.Attach != "")
	}
}

// open starts a fabric also on a full disk, which the folder reports.
func (e *Emulator) open(first *instance, options Options, changed bool) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if err := e.start(first, options.Attach, options.Names, false); err != nil {
		return err
	}
	if changed {
		_ = e.keep(first)
	}
	return nil
}

func (e *Emulator) openNew(first *instance, options Options) error {
	if err := e.open(first, options, true); err != nil {
		return err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.storeSurvey(first)
	if first.survey.Counters != nil {
		_ = e.storeActivity() // the folder reports what it could not store
	}
	return nil
}

func powerOn(source *Source) *instance {
	now := &instance{label: source.Label, origin: source.Graph.Fingerprint(), home: firstHome(source.Graph.Nodes), survey: cmp.Or(source.Survey, &survey.Survey{})}
	now.build(source.Graph)
	now.startAsRecorded(source.Graph)
	return now
}

func firstHome(nodes []topology.Node) int {
	home := slices.IndexFunc(nodes, func(n topology.Node) bool { return n.IsSwitch() && n.VendorID == mad.VendorVoltaire })
	if home < 0 {
		home = max(slices.IndexFunc(nodes, func(n topology.Node) bool { return n.IsSwitch() }), 0)
	}
	return home
}

// start attaches to a fabric and makes it the current one.
func (e *Emulator) start(next *instance, attach string, names map[mad.GUID]string, store bool) (err error) {
	wiring := next.hardware.Wiring()
	if attach != "" {
		ends, err := naming.New(wiring, next.home, names).ResolveHost(attach)
		if err != nil {
			return fmt.Errorf("--attach: %w", err)
		}
		next.attachAt(naming.New(wiring, next.home, nil), ends[0].Node)
	}
	next.hardware.SetFlashed(e.flashed)
	next.homeGUID = wiring.Nodes[next.home].GUID
	if next.endpoint, err = next.hardware.Attach(next.homeGUID); err != nil {
		return err
	}
	if store {
		if err := e.store(next); err != nil {
			return err
		}
	}
	if e.folder != nil {
		next.hardware.OnPortSettings(e.notePortsChanged)
	}
	if e.receive != nil {
		next.endpoint.Listen(e.receive)
	}
	if old := e.current.Swap(next); old != nil {
		old.hardware.Close()
	}
	return nil
}

// Replace swaps the whole fabric for another.
func (e *Emulator) Replace(source *Source) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if err := e.start(powerOn(source), "", nil, true); err != nil {
		return err
	}
	e.captured.Store(false)
	e.modelledRoutes.Store(false)
	e.storeSurvey(e.current.Load())
	return e.storeActivity()
}

// Label says what is emulated.
func (e *Emulator) Label() string { return e.current.Load().label }

// Origin returns the fingerprint of the fabric as it was loaded, before any change.
func (e *Emulator) Origin() string { return e.current.Load().origin }

// Hardware returns the fabric, for reading it and attaching to it. Changes go through Change.
func (e *Emulator) Hardware() *hardware.Network { return e.current.Load().hardware }

// Directory names all nodes, also those that are off or cut off.
func (e *Emulator) Directory(names map[mad.GUID]string) *naming.Directory {
	now := e.current.Load()
	edits := now.hardware.Edits()
	if last := e.directory.Load(); last != nil && last.of == now && last.edits == edits && last.Home == now.home && maps.Equal(last.names, names) {
		return last.Directory
	}
	made := &directory{naming.New(now.hardware.Wiring(), now.home, names).WithLabels(e.Survey().Labels), now, edits, names}
	e.directory.Store(made)
	return made.Directory
}

// directory is kept with what it was made of, since it costs a copy of the wiring.
type directory struct {
	*naming.Directory
	of    *instance
	edits uint64
	names map[mad.GUID]string
}

// ChangeTraffic runs change on the flows or the counters, and stores those.
func (e *Emulator) ChangeTraffic(names map[mad.GUID]string, change func(*hardware.Network, *naming.Directory) error) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	err := change(e.Hardware(), e.Directory(names)) // what is lost on the way moves counters too
	return errors.Join(err, e.storeActivity())
}

// Change runs change on the hardware, and stores the result. Rewires
// tells that it may alter cables or nodes rather than only their state.
func (e *Emulator) Change(names map[mad.GUID]string, rewires bool, change func(*hardware.Network, *naming.Directory) error) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	now := e.current.Load()
	if err := change(now.hardware, e.Directory(names)); err != nil {
		return err
	}
	if rewires {
		now.wiringFile = ""
	}
	return e.keep(now)
}

// Send implements mad.Port.
func (e *Emulator) Send(p *mad.Packet) error { return e.current.Load().endpoint.Send(p) }

// Listen implements mad.Port.
func (e *Emulator) Listen(receive func(*mad.Packet)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.receive = receive
	e.current.Load().endpoint.Listen(receive)
}

// SetIsSM implements mad.Port.
func (e *Emulator) SetIsSM(present bool) error { return e.current.Load().endpoint.SetIsSM(present) }

// Close implements mad.Port.
func (e *Emulator) Close() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.Hardware().Close()
	e.keepChangedPorts()
	_ = e.storeActivity() // the folder reports what it could not store
	return nil
}

// AwaitJoins gives the emulated hosts a moment to have their joins answered. It reports whether any runs IPoIB.
func (e *Emulator) AwaitJoins(ctx context.Context) bool {
	const longest, pause = 5 * time.Second, time.Millisecond
	for start := time.Now(); ; time.Sleep(pause) {
		if joining, all := e.Hardware().Joining(); joining == 0 || time.Since(start) > longest || ctx.Err() != nil {
			return all > 0
		}
	}
}
