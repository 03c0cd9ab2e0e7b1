package sm

import (
	"context"
	"errors"
	"sync"
	"time"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
)

var errStopped = errors.New("the subnet manager has stopped")

// orders is all that the manager has been asked to do. Asking twice costs no more than once.
type orders struct {
	config  config.Config
	enabled bool
	// avoided has one end of each link that is to carry no routes, beside those that the settings drain.
	avoided []settings.Socket

	depth Depth
	// trapped has the LIDs of the ports that sent traps.
	trapped map[uint16]bool
	// command is the modifier of a Set(SMInfo), and commander who sent it.
	command   uint32
	commander mad.GUID
	waiters   []chan error
	refused   []refusedJoin
}

// finish releases those who wait for a sweep.
func (o *orders) finish(err error) {
	for _, waiter := range o.waiters {
		waiter <- err
	}
	o.waiters, o.depth, o.trapped = nil, 0, nil
}

// finish ends the orders at hand. Those who wait for them also wait until the outcome is on disk; the manager does not.
func (m *Manager) finish(err error) {
	done := orders{waiters: m.orders.waiters}
	m.orders.waiters = nil
	m.orders.finish(err)
	m.memory.saver.after(func() { done.finish(err) })
}

// inbox collects orders from any goroutine without ever making it wait.
type inbox struct {
	mu      sync.Mutex
	pending orders
	closed  bool
	wake    chan struct{}
}

func (in *inbox) post(add func(*orders)) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if add(&in.pending); in.closed {
		in.pending.finish(errStopped)
	}
	select {
	case in.wake <- struct{}{}:
	default:
	}
}

// nudge wakes the manager without an order.
func (in *inbox) nudge() { in.post(func(*orders) {}) }

func (in *inbox) close() {
	in.post(func(*orders) { in.closed = true })
}

func (in *inbox) config() config.Config {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.pending.config
}

func (in *inbox) avoided() []settings.Socket {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.pending.avoided
}

// drainInto adds what is pending to the orders at hand.
func (in *inbox) drainInto(o *orders) {
	in.mu.Lock()
	defer in.mu.Unlock()
	select {
	case <-in.wake:
	default:
	}
	p := in.pending
	in.pending = orders{config: p.config, enabled: p.enabled, avoided: p.avoided}
	o.config, o.enabled, o.avoided, o.depth = p.config, p.enabled, p.avoided, o.depth|p.depth
	o.waiters = append(o.waiters, p.waiters...)
	o.refused = append(o.refused, p.refused...)
	if p.command != 0 {
		o.command, o.commander = p.command, p.commander
	}
	for lid := range p.trapped {
		o.trap(lid)
	}
}

func (o *orders) trap(lid uint16) {
	if o.trapped == nil {
		o.trapped = map[uint16]bool{}
	}
	o.trapped[lid] = true
}

// pulsePause is how often an idle master wakes. If it misses a pulse, its process was stopped, and it has heard no traps.
const pulsePause = 4 * time.Second

// await waits for new orders, or until a deadline that is not zero, and
// reports whether the deadline has passed.
func (m *Manager) await(ctx context.Context, deadline time.Time) (due bool) {
	var timeout <-chan time.Time
	if !deadline.IsZero() {
		timer := time.NewTimer(time.Until(deadline))
		defer timer.Stop()
		timeout = timer.C
	}
	var pulse <-chan time.Time
	if m.term.watching {
		ticker := time.NewTicker(pulsePause)
		defer ticker.Stop()
		pulse = ticker.C
	}
	for waiting := true; waiting; {
		awake := time.Now()
		waiting = false
		select {
		case <-m.inbox.wake:
		case <-timeout:
		case <-ctx.Done():
		case <-pulse:
			waiting = true
		}
		if m.term.watching && time.Since(awake) > 2*pulsePause {
			m.changes.Interrupt()
		}
	}
	m.inbox.drainInto(&m.orders)
	m.takeBequest()
	return !deadline.IsZero() && !time.Now().Before(deadline)
}
