package dial

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"isrsh/internal/ib/mad"
)

// ErrLost is in the error of every use of a port that is waiting to be opened again.
var ErrLost = errors.New("the port to the fabric is lost")

const (
	checkInterval          = 500 * time.Millisecond
	minBackoff, maxBackoff = 250 * time.Millisecond, 5 * time.Second
	// stableAfter is how long a port must have stayed open for the backoff to start anew.
	stableAfter = 30 * time.Second
)

// connection is one opening of a port.
type connection interface {
	mad.Port
	// Check fails once the connection is of no more use.
	Check() error
}

// Port is a mad.Port that Maintain opens again when it is lost.
type Port struct {
	reopen  func() (connection, error)
	receive atomic.Pointer[func(*mad.Packet)]
	// suspect asks for a check before the next is due.
	suspect chan struct{}

	mu sync.Mutex
	// Either current or lost is nil.
	current connection
	lost    error
}

func newPort[C connection](first C, reopen func(C) (C, error)) *Port {
	p := &Port{current: first, suspect: make(chan struct{}, 1)}
	p.reopen = func() (connection, error) { return reopen(first) }
	first.Listen(p.deliver)
	return p
}

func (p *Port) deliver(packet *mad.Packet) {
	if receive := p.receive.Load(); receive != nil {
		(*receive)(packet)
	}
}

func (p *Port) get() (connection, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.current, p.lost
}

func (p *Port) set(c connection, lost error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.current, p.lost = c, lost
}

// Err says why the port is lost, or is nil.
func (p *Port) Err() error {
	_, err := p.get()
	return err
}

// Maintain watches the port until ctx ends. It calls report with Err when the port is lost and after each attempt
// to open it again, and makes no attempt while report runs. A port that is back has no manager announced.
func (p *Port) Maintain(ctx context.Context, report func(error)) {
	backoff := minBackoff
	for {
		c, _ := p.get()
		opened := time.Now()
		cause := p.awaitLoss(ctx, c)
		if cause == nil {
			return
		}
		if time.Since(opened) > stableAfter {
			backoff = minBackoff
		}
		lost := fmt.Errorf("%w: %w", ErrLost, cause)
		p.set(nil, lost)
		report(lost)
		c.Close()
		for p.Err() != nil {
			select {
			case <-ctx.Done():
				return
			case <-time.After(backoff):
			}
			backoff = min(2*backoff, maxBackoff)
			if next, err := p.reopen(); err != nil {
				p.set(nil, fmt.Errorf("%w; reopening it failed: %w", lost, err))
			} else {
				next.Listen(p.deliver)
				p.set(next, nil)
			}
			report(p.Err())
		}
	}
}

// awaitLoss returns nil if ctx ends first.
func (p *Port) awaitLoss(ctx context.Context, c connection) error {
	ticker := time.NewTicker(checkInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		case <-p.suspect:
		}
		if err := c.Check(); err != nil {
			return err
		}
	}
}

// Listen implements mad.Port.
func (p *Port) Listen(receive func(*mad.Packet)) { p.receive.Store(&receive) }

// Send implements mad.Port.
func (p *Port) Send(packet *mad.Packet) error {
	c, err := p.get()
	if err != nil {
		return err
	}
	return p.suspectAfter(c.Send(packet))
}

// SendAll implements mad.BatchSender.
func (p *Port) SendAll(packets []mad.Packet) error {
	c, err := p.get()
	if err != nil {
		return err
	}
	return p.suspectAfter(mad.SendAll(c, packets))
}

// suspectAfter has the connection checked if a send has failed.
func (p *Port) suspectAfter(err error) error {
	if err != nil {
		select {
		case p.suspect <- struct{}{}:
		default:
		}
	}
	return err
}

// SetIsSM implements mad.Port.
func (p *Port) SetIsSM(present bool) error {
	c, err := p.get()
	if err != nil {
		return err
	}
	return c.SetIsSM(present)
}

// Close implements mad.Port. Maintain must have returned.
func (p *Port) Close() error {
	c, _ := p.get()
	p.set(nil, net.ErrClosed)
	if c == nil {
		return nil
	}
	return c.Close()
}
