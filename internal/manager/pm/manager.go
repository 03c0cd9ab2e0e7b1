// Package pm is the performance manager. It polls the port counters by
// management datagrams, keeps their totals, rates and history, raises alarms
// for what passes a threshold, and names the links that routes should avoid.
package pm

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/event"
	"isrsh/internal/history"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/view"
	"isrsh/internal/store/state"
)

// Options are what a manager works with.
type Options struct {
	Client *mad.Client
	Events *event.Log
	// Folder keeps bad links and logs across restarts; it may be nil.
	Folder *state.Folder
	// History keeps the polls, and with them the totals. Recorded is told the time of each, and must not call the manager.
	History  *history.History
	Recorded func(time.Time)
	// Now is the switch's clock. It dates things; spans of time are not measured by it.
	Now    func() time.Time
	Config func() config.Config
	View   func(context.Context) (view.Fabric, error)
	// IsMaster reports whether this switch decides the routes.
	IsMaster func() bool
	// Avoid is given one end of each bad link whenever those change. It must not wait for a sweep.
	Avoid func([]settings.Socket)
}

// Manager is a performance manager on one port.
type Manager struct {
	options  Options
	started  time.Time
	snapshot atomic.Pointer[Snapshot]
	told     atomic.Pointer[[]AvoidedLink]
	// turn lets one poll through at a time. Unlike a mutex, it can be waited for under a context.
	turn         chan struct{}
	reconfigured chan struct{}
	badLog       *logbook[BadPortEntry]
	clearedLog   *logbook[ClearedEntry]

	// mu guards the rest, and is never held while datagrams are under way.
	mu sync.Mutex
	// present has the ports of the newest poll, also before its snapshot is published.
	present []Port
	// absent has the ports that have been read and are not in the fabric now.
	absent      map[socket]Port
	tallies     map[tallyKey]*tally
	bad         map[socket]badLink
	inherited   []AvoidedLink
	inheritedAt time.Time
	// recorded is the time of the last poll that the history got, and unrecorded tells of a later one.
	recorded   time.Time
	unrecorded bool
	// carried is what counters.json has in place of a history.
	carried stored
}

// New returns a manager with what an earlier one stored.
func New(options Options) (m *Manager, err error) {
	m = &Manager{options: options, started: time.Now(), turn: make(chan struct{}, 1), reconfigured: make(chan struct{}, 1),
		absent: map[socket]Port{}, tallies: map[tallyKey]*tally{}, bad: map[socket]badLink{}}
	m.snapshot.Store(&Snapshot{})
	if err := m.restore(); err != nil {
		return nil, err
	}
	if m.badLog, err = openLogbook[BadPortEntry](options.Folder, "logs/bad-ports.jsonl"); err != nil {
		return nil, err
	}
	if m.clearedLog, err = openLogbook[ClearedEntry](options.Folder, "logs/cleared-counters.jsonl"); err != nil {
		return nil, errors.Join(err, m.badLog.journal.Close())
	}
	m.badLog.journal.OnGap(options.Events.GapMarker("the stored log of bad ports"))
	m.clearedLog.journal.OnGap(options.Events.GapMarker("the stored log of cleared counters"))
	return m, nil
}

// Close stores the totals. Run must have ended.
func (m *Manager) Close() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.unrecorded {
		m.record()
	}
	return errors.Join(m.badLog.journal.Close(), m.clearedLog.journal.Close())
}

// Snapshot returns the latest counters. It never waits for a poll.
func (m *Manager) Snapshot() *Snapshot { return m.snapshot.Load() }

// Enabled reports whether the manager polls by itself and raises alarms.
func (m *Manager) Enabled() bool { return settings.PMMode.Get(m.options.Config()) }

func (m *Manager) interval() time.Duration {
	return time.Duration(settings.PMInterval.Get(m.options.Config())) * time.Second
}

// Run polls after a first delay and then at the configured interval, until ctx ends.
func (m *Manager) Run(ctx context.Context, delay time.Duration) {
	for last := time.Now().Add(delay - m.interval()); ; {
		var due <-chan time.Time
		if m.Enabled() {
			due = time.After(time.Until(last.Add(m.interval())))
		}
		select {
		case <-ctx.Done():
			return
		case <-m.reconfigured:
		case <-due:
			_, _ = m.pollAndClear(ctx, true) // a fabric that cannot be read is the subnet manager's to report
			last = time.Now()
		}
	}
}

// Reconfigure makes alarms, bad links and the next poll follow the settings as they are now.
func (m *Manager) Reconfigure() {
	select {
	case m.reconfigured <- struct{}{}:
	default:
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.judge()
}

// Forget drops all that is known of the ports, for the fabric is now another.
func (m *Manager) Forget() {
	m.turn <- struct{}{}
	defer func() { <-m.turn }()
	m.mu.Lock()
	defer m.mu.Unlock()
	m.present = nil
	clear(m.absent)
	clear(m.tallies)
	m.recorded, m.unrecorded, m.carried = time.Time{}, false, stored{}
	m.options.History.Forget()
	m.snapshot.Store(&Snapshot{})
	m.options.Folder.Discard(storeFile)
	m.announce(m.settleBadLinks(nil, nil))
}
