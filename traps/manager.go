package traps

import (
	"context"
	"slices"
	"sync"
	"time"

	"isrsh/internal/config/settings"
	"isrsh/internal/event"
	"isrsh/internal/snmp"
)

const (
	queueLength = 16384
	// lastCall is how long a manager that is deleted, or whose switch stops, still gets what is queued.
	lastCall = 2 * time.Second
	// Nothing acknowledges a trap, so a burst pauses for the receiver to keep up.
	burst, pause = 32, 10 * time.Millisecond
)

// target is all that the settings say of a manager.
type target struct {
	settings.TrapManager
	community string
	// keys are zero if there is no such user.
	keys snmp.Keys
}

// notice is an event on its way to one manager.
type notice struct {
	*event.Event
	sequence uint64
	uptime   time.Duration
}

// manager is the queue for one address.
type manager struct {
	wake     chan struct{}
	retiring chan struct{}

	mu       sync.Mutex
	target   target
	queue    []notice
	noise    int // in the queue
	sending  bool
	sequence uint64
	status   Status
}

func newManager(address string) *manager {
	return &manager{wake: make(chan struct{}, 1), retiring: make(chan struct{}), status: Status{Address: address}}
}

func (m *manager) locked(do func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	do()
}

func (m *manager) configure(t target) { m.locked(func() { m.target = t }) }

func (m *manager) retire() { close(m.retiring) }

func (m *manager) report() Status {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := m.status
	s.Version, s.User, s.Inform, s.Queued = m.target.Version, m.target.User, m.target.Inform, len(m.queue)
	if m.sending {
		s.Queued++
	}
	return s
}

// enqueue lets the oldest noise go when the queue is full, or else the oldest event: a manager that comes back needs the latest most.
func (m *manager) enqueue(e *event.Event, uptime time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.sequence++
	m.queue = append(m.queue, notice{e, m.sequence, uptime})
	if e.IsNoise() {
		m.noise++
	}
	if len(m.queue) > queueLength {
		if m.noise > 0 {
			oldest := slices.IndexFunc(m.queue, func(n notice) bool { return n.IsNoise() })
			copy(m.queue[1:], m.queue[:oldest])
			m.noise--
		}
		m.queue = m.queue[1:]
		m.status.Dropped++
	}
	select {
	case m.wake <- struct{}{}:
	default:
	}
}

func (m *manager) dequeue() (n notice, t target, found bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.sending = len(m.queue) > 0; m.sending {
		n, m.queue = m.queue[0], m.queue[1:]
		if n.IsNoise() {
			m.noise--
		}
	} else {
		m.queue = nil
	}
	return n, m.target, m.sending
}

func (m *manager) run(origin Origin) {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	go func() {
		<-m.retiring
		select {
		case <-time.After(lastCall):
			stop()
		case <-ctx.Done():
		}
	}()
	l := &link{address: m.report().Address, origin: origin, retiring: m.retiring, retrying: func(why error) {
		m.locked(func() { m.status.Retries, m.status.Problem = m.status.Retries+1, why.Error() })
	}}
	defer l.hangUp()
	for retired := false; !retired; m.drain(ctx, l) {
		select {
		case <-m.wake:
		case <-m.retiring:
			retired = true
		}
	}
}

func (m *manager) drain(ctx context.Context, l *link) {
	for inARow := 1; ctx.Err() == nil; inARow++ {
		n, t, found := m.dequeue()
		if !found {
			return
		}
		err := l.deliver(ctx, t, n)
		m.locked(func() {
			if m.sending = false; err != nil {
				m.status.Failed, m.status.Problem = m.status.Failed+1, err.Error()
			} else {
				m.status.Sent, m.status.Problem = m.status.Sent+1, ""
			}
		})
		if !t.Inform && inARow%burst == 0 {
			time.Sleep(pause)
		}
	}
}
