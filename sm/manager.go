// Package sm is an InfiniBand subnet manager. It knows the fabric only through
// management datagrams, so it runs alike on emulated and on real hardware.
//
// One goroutine runs the election and the sweeps, and publishes an immutable
// Snapshot after each. Another answers other managers meanwhile, and a master
// runs subnet administration for the hosts.
package sm

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/event"
	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/survey"
	"isrsh/internal/manager/changes"
	"isrsh/internal/manager/mkeys"
	"isrsh/internal/manager/pair"
	"isrsh/internal/manager/sa"
	"isrsh/internal/store/state"
)

// Options are what a manager works with.
type Options struct {
	Client *mad.Client
	Events *event.Log
	// Folder keeps LIDs across restarts; it may be nil.
	Folder *state.Folder
	// Names returns the names that users gave to nodes, for the text of events; it may be nil.
	Names func() map[mad.GUID]string
	// Labels returns what the front panels call the ports, for the same; it may be nil.
	Labels func() map[survey.Port]string
	// OwnLMCs returns, by their GUIDs, the ports that are to have another LMC than the configured one gives them; it may be nil.
	OwnLMCs func(configured int) map[mad.GUID]uint8
	// Changes is told of each sweep. If it is nil, the manager has one of its own.
	Changes *changes.Tracker
	// Pair is nil for a manager that cannot have peers.
	Pair *pair.Pair
}

// Manager is a subnet manager on one port.
type Manager struct {
	client  *mad.Client
	events  *event.Log
	changes *changes.Tracker
	// isScanned tells that others show the tracker their scans while this is not master.
	isScanned bool
	ring      *mkeys.Ring
	// adapted tells that adaptive routing has been on, in this term or an earlier one.
	adapted bool
	names   func() map[mad.GUID]string
	labels  func() map[survey.Port]string
	ownLMCs func(configured int) map[mad.GUID]uint8

	pair *pair.Pair
	// outranksLeader is a standby's, by its configured priority.
	outranksLeader atomic.Bool

	snapshot atomic.Pointer[Snapshot]
	activity atomic.Uint32
	// admin is set from a master's first sweep until it steps down.
	admin      atomic.Pointer[sa.Server]
	early      earlyRequests
	incoming   chan mad.Packet
	inbox      inbox
	violations violations

	// The rest belongs to the goroutine of Run.
	orders orders
	memory *memory
	// term is what the manager has learnt since it last became master.
	term term
	// overdue holds managers that were left to become master and did not.
	overdue map[mad.GUID]bool
	// ignoresSilent lets the next election pass over a master that does not answer.
	ignoresSilent bool
	// unseenPolls counts how often this election has waited for a master that it cannot reach.
	unseenPolls int
	// plannedQoS is false until the first sweep since the start.
	plannedQoS bool
}

// Snapshot is what a manager knew at one moment. It never changes.
type Snapshot struct {
	State mad.SMState
	// GUID is that of the manager's port, once it is known.
	GUID mad.GUID
	// Master is the manager that a standby follows.
	Master mad.GUID
	// Standbys are the ports of the managers that a master has found beside it.
	Standbys []mad.GUID
	// Subnet and Routing are set once a master has swept.
	Subnet  *discover.Subnet
	Routing Routing
	// LoadedQoS tells that the ports of Subnet keep QoS tables that were loaded.
	LoadedQoS bool
	// UnwrittenQoS counts the ports that the last sweep could not give their QoS tables.
	UnwrittenQoS int
	// LoadedKeys tells that the P_Key tables were loaded, and do not follow the settings.
	LoadedKeys bool
	// Problems are the faults that stand, in words.
	Problems []string
}

// Routing describes the routes in force.
type Routing struct {
	// Plan is nil if no tables have been written. Its Engine is empty for tables
	// that were loaded, and its Graph is an earlier one while stale tables stay.
	Plan   *routing.Plan
	Report *routing.Report
	// Request is what the settings ask for on the fabric as it is.
	Request routing.Request
	// Refusal says why the requested engine is not the one in force.
	Refusal string
	// Written counts the entries and blocks that the last change of tables wrote.
	// Took is the time from the start of its sweep until the last block was written.
	Written struct {
		Entries, Blocks int
		Took            time.Duration
	}
	// Stale tells that Plan and Report are those of an earlier fabric or earlier settings, as the engine refuses these.
	Stale bool
	// Paused counts the LIDs whose traffic stopped while these routes were written.
	Paused int

	freshLoad func() int64
	// routedFor is the configuration that the routes were made for, an earlier one if the engine refused.
	routedFor config.Config
	// repairs tells that the routes go on from earlier ones.
	repairs bool
	// avoided are the links of Manager.Avoid that Request holds.
	avoided []settings.Socket
}

// backlog is how many requests may wait for an answer before more are dropped.
const backlog = 1024

// New returns a manager that stays inactive until Configure enables it. Other modules use NewOnPort.
func New(options Options) (*Manager, error) {
	if options.Client == nil {
		return nil, errNoPort
	}
	if options.Events == nil {
		options.Events = event.NewLog(time.Now, nil)
	}
	isScanned := options.Changes != nil
	if !isScanned {
		options.Changes = changes.New(changes.Options{Events: options.Events, Names: options.Names, Labels: options.Labels})
	}
	memory, err := loadMemory(options.Folder)
	if err != nil {
		return nil, err
	}
	m := &Manager{
		client: options.Client, events: options.Events, changes: options.Changes, names: options.Names, labels: options.Labels, ownLMCs: options.OwnLMCs, memory: memory,
		isScanned: isScanned, incoming: make(chan mad.Packet, backlog), inbox: inbox{wake: make(chan struct{}, 1)},
	}
	if m.pair = options.Pair; m.pair != nil {
		memory.changed = m.pair.Poke
	}
	memory.freeze()
	if m.names == nil {
		m.names = func() map[mad.GUID]string { return nil }
	}
	if m.ring, err = mkeys.Open(options.Folder, m.client); err != nil {
		return nil, err
	}
	m.snapshot.Store(&Snapshot{})
	m.client.Serve(m.receive)
	return m, nil
}

// Run works until ctx ends.
func (m *Manager) Run(ctx context.Context) {
	defer m.events.Subscribe(m.excuseOnDismissal)()
	ctx = mad.Urgent(ctx)
	var responder sync.WaitGroup
	responder.Go(func() { m.respond(ctx) })
	for next := stateFunc(m.inactive); ctx.Err() == nil; {
		next = next(ctx)
	}
	responder.Wait()
	m.stopAdministering()
	_ = m.client.Port().SetIsSM(false) // the port is about to close anyway
	m.inbox.close()
	m.orders.finish(errStopped)
	m.memory.saver.writers.Wait()
}

// Snapshot returns the latest state. It never waits for a sweep.
func (m *Manager) Snapshot() *Snapshot { return m.snapshot.Load() }

// Activity returns the count by which other managers see that this one lives.
func (m *Manager) Activity() uint32 { return m.activity.Load() }

// Configure hands over new settings, and says whether the manager is to run.
func (m *Manager) Configure(c config.Config, enabled bool) {
	m.client.SetWindow(settings.Pipeline.Get(c))
	m.client.UseMKey(settings.MKey.Get(c))
	_ = m.ring.Store() // the sweep tries again, and reports it
	m.inbox.post(func(o *orders) { o.config, o.enabled = c, enabled })
}

// Avoid names the links that routes go round as if they were drained, each by one of its ends.
func (m *Manager) Avoid(links []settings.Socket) {
	links = slices.SortedFunc(slices.Values(links), settings.Socket.Compare)
	m.inbox.post(func(o *orders) { o.avoided = links })
}

// Depth says how much a sweep does anew.
type Depth int

// The depths of a sweep.
const (
	// Light asks each switch whether a link changed, and mends what did.
	Light Depth = 1 << iota
	// Rediscover reads the whole fabric again, and mends what changed.
	Rediscover
	// Reconfigure also computes all routes from scratch.
	Reconfigure
	// KeepTables reads the switches' tables and keeps them, sound or not, until something changes.
	KeepTables
	// NewFabric makes a disabled manager forget its LIDs: the port now leads to another fabric.
	NewFabric
	// IgnoreSilent makes a disabled manager, once enabled, not wait for a master that does not answer.
	IgnoreSilent
	// KeepKeys is KeepTables for the P_Key tables alone.
	KeepKeys
)

// Sweep asks for a sweep and returns once it is over. A manager that is
// disabled or standby has nothing to sweep, and returns as soon as it knows.
func (m *Manager) Sweep(ctx context.Context, depth Depth) error {
	select {
	case err := <-m.Order(depth):
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Order is Sweep without the wait: the channel gets the outcome.
func (m *Manager) Order(depth Depth) <-chan error {
	done := make(chan error, 1)
	m.inbox.post(func(o *orders) {
		o.depth |= depth
		o.waiters = append(o.waiters, done)
	})
	return done
}

// publish replaces the snapshot with a changed copy.
func (m *Manager) publish(change func(*Snapshot)) {
	next := *m.Snapshot()
	change(&next)
	m.snapshot.Store(&next)
}

// info returns the SMInfo by which this manager presents itself. One that is held back hides its rank from a lower master.
func (m *Manager) info() mad.SMInfo {
	own := m.trueInfo()
	if m.outranksLeader.Load() && m.isHeldBack(m.Snapshot()) {
		own.Priority = 0
	}
	return own
}

func (m *Manager) trueInfo() mad.SMInfo {
	c, snapshot := m.inbox.config(), m.Snapshot()
	return mad.SMInfo{
		GUID: snapshot.GUID, Key: settings.SMKey.Get(c), Activity: m.activity.Load(),
		Priority: uint8(settings.Priority.Get(c)), State: snapshot.State,
	}
}
