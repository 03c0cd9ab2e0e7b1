package mad

import (
	"context"
	"time"
)

// slot is one place in a pipeline's window.
type slot struct {
	request, reply Packet
	answered       chan<- *slot
	index, tries   int
	tid            uint32
	// age counts the ticks since the last try; it is idle when nothing is in flight.
	age int
	// resting is set while a busy agent is given the time of one try.
	resting bool
}

const (
	idle = -1
	// Time is told by ticks, so that a request costs no reading of the clock.
	ticksPerTry = 4
	// cancelCheckEvery spaces the looks at the context while answers never pause.
	cancelCheckEvery = 256
)

// Run makes n requests, a window of them at a time. It calls build to fill in
// the i-th, and done with its response, ErrNoAnswer or its Status, in any
// order but always on the caller's goroutine. The response is reused once done
// returns. Run itself fails only when the port does or ctx ends.
func (c *Client) Run(ctx context.Context, n int, build func(i int, request *Packet), done func(i int, reply *Packet, err error)) error {
	if n <= 0 || ctx.Err() != nil {
		return ctx.Err()
	}
	c.mu.Lock()
	slots := make([]slot, min(n, c.window))
	c.mu.Unlock()
	p := pipeline{client: c, slots: slots, answered: make(chan *slot, len(slots)), total: n, build: build, done: done}
	defer p.abandon()
	ticker := time.NewTicker(tryTimeout / ticksPerTry)
	defer ticker.Stop()

	for i := range slots {
		slots[i].answered = p.answered
		p.fill(&slots[i])
	}
	for p.finished < n && p.err == nil {
		if len(p.answered) > 0 && p.finished%cancelCheckEvery != 0 {
			p.settle(<-p.answered)
			continue
		}
		select {
		case s := <-p.answered:
			p.settle(s)
		case <-ticker.C:
			p.expire()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return p.err
}

type pipeline struct {
	client                   *Client
	slots                    []slot
	answered                 chan *slot
	total, started, finished int
	build                    func(int, *Packet)
	done                     func(int, *Packet, error)
	err                      error
}

// fill starts the next request, if there is one, in a free slot.
func (p *pipeline) fill(s *slot) {
	s.age = idle
	if p.started < p.total && p.err == nil {
		s.index, s.tries = p.started, 0
		p.started++
		p.build(s.index, &s.request)
		p.send(s)
	}
}

// send gives each try a transaction id of its own, so that a late or repeated
// answer can never pass for another's.
func (p *pipeline) send(s *slot) {
	c := p.client
	c.mu.Lock()
	c.lastTID++
	s.tid, s.age, s.resting = c.lastTID, 0, false
	s.request.SetTID(uint64(s.tid))
	if s.request.Class().IsSMP() {
		s.request.SetMKey(c.keys[s.tries%len(c.keys)])
	}
	c.waiting[s.tid] = s
	c.mu.Unlock()
	s.tries++
	if err := c.port.Send(&s.request); err != nil {
		p.err = err
	}
}

func (p *pipeline) settle(s *slot) {
	status := s.reply.Status()
	switch {
	case s.reply.Lost:
		p.retry(s)
	case status&StatusBusy != 0 && s.tries < maxTries:
		s.resting = true
	case status&StatusBusy != 0:
		p.finish(s, nil, StatusBusy)
	case status != 0:
		p.finish(s, &s.reply, status)
	default:
		p.finish(s, &s.reply, nil)
	}
}

func (p *pipeline) retry(s *slot) {
	if s.tries < maxTries {
		p.send(s)
	} else {
		p.finish(s, nil, ErrNoAnswer)
	}
}

func (p *pipeline) finish(s *slot, reply *Packet, err error) {
	p.finished++
	p.done(s.index, reply, err)
	p.fill(s)
}

func (p *pipeline) expire() {
	for i := range p.slots {
		s := &p.slots[i]
		if s.age == idle {
			continue
		}
		if s.age++; s.age > ticksPerTry && (s.resting || p.client.forget(s)) {
			p.retry(s)
		}
	}
}

func (p *pipeline) abandon() {
	for i := range p.slots {
		if p.slots[i].age != idle {
			p.client.forget(&p.slots[i])
		}
	}
}

// forget stops waiting for a slot's answer. It reports false if that has just arrived.
func (c *Client) forget(s *slot) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, waiting := c.waiting[s.tid]
	delete(c.waiting, s.tid)
	return waiting
}
