package mad

import (
	"context"
	"slices"
	"time"
)

// slot is one place in a pipeline's window.
type slot struct {
	request, reply Packet
	state          slotState
	// index is that of the request. The slot goes on with those up to end.
	index, end int
	keys       keyOrder
	// age and life count the ticks since the last try and the first, and timeout those that a try waits.
	age, life, timeout int

	// The client's lock guards the rest against receive and leave.
	woken chan<- *slot
	id    uint32
	class Class
	tries int
	// unanswered has a bit for each try that may yet be answered.
	unanswered uint64
	queue      *nodeQueue
	next       *slot
	// A limited slot sends only once it has entered its queue's node.
	limited, entered, urgent bool
}

type slotState uint8

const (
	idle slotState = iota
	queued
	sent
	// resting gives a busy agent the time of one try.
	resting
)

const (
	// Time is told by ticks, so that a request costs no reading of the clock.
	ticksPerTry = 4
	// lifeTicks is how long a request waits for a slow agent: as long as its tries take.
	lifeTicks = maxTries * (ticksPerTry + 1)
	// cancelCheckEvery spaces the looks at the context while answers never pause.
	cancelCheckEvery = 256
	// silencesToGiveUp is how many SMPs for one attribute a node may leave unanswered before a Run sends it no more.
	silencesToGiveUp = 2
)

// Run makes n requests, a window of them at a time. It calls build to fill in
// the i-th, and done with its response, ErrNoAnswer or its Status, in any
// order but always on the caller's goroutine. The response is reused once done
// returns. Run itself fails only when the port does or ctx ends.
//
// Each place in the window works through a stretch of its own, so requests that are listed node by node fill it across nodes.
func (c *Client) Run(ctx context.Context, n int, build func(i int, request *Packet), done func(i int, reply *Packet, err error)) error {
	if n <= 0 || ctx.Err() != nil {
		return ctx.Err()
	}
	c.mu.Lock()
	slots, keys := make([]slot, min(n, c.window)), c.keys
	c.mu.Unlock()
	p := pipeline{client: c, slots: slots, keys: keys, woken: make(chan *slot, len(slots)), build: build, done: done}
	defer p.abandon()
	ticker := time.NewTicker(tryTimeout / ticksPerTry)
	defer ticker.Stop()

	urgent := ctx.Value(urgency{}) != nil
	for i := range slots {
		slots[i].urgent = urgent
		slots[i].woken, slots[i].index, slots[i].end = p.woken, i*n/len(slots)-1, (i+1)*n/len(slots)
	}
	for i := range slots {
		p.fill(&slots[i])
	}
	for wakes := 1; p.finished < n && p.err == nil; wakes++ {
		if len(p.woken) > 0 && wakes%cancelCheckEvery != 0 {
			p.wake(<-p.woken)
			continue
		}
		select {
		case s := <-p.woken:
			p.wake(s)
		case <-ticker.C:
			p.tick()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return p.err
}

type pipeline struct {
	client   *Client
	slots    []slot
	keys     []uint64
	woken    chan *slot
	finished int
	build    func(int, *Packet)
	done     func(int, *Packet, error)
	// silences counts by node and attribute.
	silences map[uint64]int
	err      error
}

// fill starts the next request, if there is one, in a free slot.
func (p *pipeline) fill(s *slot) {
	for s.state = idle; p.err == nil && p.advance(s); {
		p.build(s.index, &s.request)
		if p.isGivenUp(&s.request) {
			p.finished++
			p.done(s.index, nil, ErrNoAnswer)
			continue
		}
		s.keys, s.life = keyOrder{}, 0
		if s.request.Class().IsSMP() {
			s.keys = keyOrder{p.keys, max(slices.Index(p.keys, s.request.MKey()), 0)}
		}
		p.send(s, true)
		return
	}
}

func (p *pipeline) isGivenUp(request *Packet) bool {
	return p.silences != nil && p.silences[subjectOf(request)] >= silencesToGiveUp
}

func subjectOf(request *Packet) uint64 { return nodeOf(request) + uint64(request.Attr()) }

// advance moves a slot to its next request. At the end of its stretch it takes half of the longest that is left.
func (p *pipeline) advance(s *slot) bool {
	if s.index+1 < s.end {
		s.index++
		return true
	}
	longest := s
	for i := range p.slots {
		if other := &p.slots[i]; other.end-other.index > longest.end-longest.index {
			longest = other
		}
	}
	if longest == s {
		return false
	}
	middle := (longest.index + 1 + longest.end) / 2
	s.index, s.end, longest.end = middle, longest.end, middle
	return true
}

// send makes a try, or queues for the node.
func (p *pipeline) send(s *slot, first bool) {
	c, request := p.client, &s.request
	c.mu.Lock()
	if first {
		c.lastTID = (c.lastTID | (1<<tryBits - 1)) + 1<<tryBits
		s.id, s.class, s.tries, s.unanswered = c.lastTID>>tryBits, request.Class(), 0, 0
		s.queue, s.limited = &c.nodes[0], s.class.IsSMP()
		if !explores(request) {
			s.queue = &c.nodes[1+nodeOf(request)%(nodeBuckets-1)]
		}
	} else if s.tries > 0 && explores(request) {
		// Or a few hung nodes would hold up all discovery.
		c.leave(s)
		s.limited = false
	}
	if !c.enter(s) {
		s.state = queued
		c.mu.Unlock()
		return
	}
	request.SetTID(uint64(s.id<<tryBits) | uint64(s.tries))
	if s.class.IsSMP() {
		request.SetMKey(s.keys.at(s.tries))
	}
	s.state, s.age, s.timeout = sent, 0, max(ticksPerTry, s.queue.tryTicks)
	s.unanswered |= 1 << s.tries
	s.tries++
	c.waiting[s.id] = s
	c.mu.Unlock()
	if err := c.port.Send(request); err != nil {
		p.err = err
	}
}

// wake goes on with a slot whose turn at its node, or whose answer, has come.
func (p *pipeline) wake(s *slot) {
	if s.state == queued && s.tries == 0 && p.isGivenUp(&s.request) {
		p.giveUp(s)
		return
	}
	if s.state == queued {
		p.send(s, false)
		return
	}
	status, mayRetry := s.reply.Status(), s.tries < s.keys.tries()
	switch {
	case s.reply.Lost && mayRetry:
		p.send(s, false)
	case s.reply.Lost:
		p.awaitEarlierTries(s)
	case status&StatusBusy != 0 && mayRetry:
		s.state = resting
	case status&StatusBusy != 0:
		p.finish(s, nil, StatusBusy)
	case status&StatusRedirect != 0 && mayRetry && s.request.redirect(&s.reply):
		p.send(s, false)
	case status != 0:
		p.finish(s, &s.reply, status)
	default:
		p.learnPace(s)
		p.finish(s, &s.reply, nil)
	}
}

func (p *pipeline) awaitEarlierTries(s *slot) {
	c := p.client
	c.mu.Lock()
	pending := s.unanswered != 0
	if pending {
		c.waiting[s.id] = s
	}
	c.mu.Unlock()
	if !pending {
		p.giveUp(s)
	}
}

// learnPace spares a slow agent the repeats that would fill its buffer, until it answers promptly again.
func (p *pipeline) learnPace(s *slot) {
	late, prompt := tryOf(&s.reply) == 0 && s.tries > 1, s.timeout > ticksPerTry && s.age < ticksPerTry
	if !late && !prompt {
		return
	}
	p.client.mu.Lock()
	defer p.client.mu.Unlock()
	s.queue.tryTicks = 0
	if late && !explores(&s.request) {
		s.queue.tryTicks = min(s.life*3/2+1, lifeTicks)
	}
}

func (p *pipeline) giveUp(s *slot) {
	p.client.mu.Lock()
	p.client.leave(s)
	s.queue.tryTicks = 0
	p.client.mu.Unlock()
	if s.class.IsSMP() {
		if p.silences == nil {
			p.silences = map[uint64]int{}
		}
		p.silences[subjectOf(&s.request)]++
	}
	p.finish(s, nil, ErrNoAnswer)
}

func (p *pipeline) finish(s *slot, reply *Packet, err error) {
	if reply != nil && s.class.IsSMP() {
		reply.SetMKey(s.keys.at(tryOf(reply))) // so that the caller learns which key was admitted
	}
	p.finished++
	p.done(s.index, reply, err)
	p.fill(s)
}

func (p *pipeline) tick() {
	for i := range p.slots {
		s := &p.slots[i]
		if s.state != sent && s.state != resting {
			continue
		}
		s.age++
		s.life++
		switch {
		case s.age <= s.timeout, s.tries == s.keys.tries() && s.life < lifeTicks:
		case s.state == sent && !p.client.forget(s):
		// A node that is known to be slow gets fewer tries, but has had a few by then.
		case s.tries < s.keys.tries() && (s.timeout == ticksPerTry || s.life < 2*lifeTicks):
			p.send(s, false)
		default:
			p.giveUp(s)
		}
	}
}

func (p *pipeline) abandon() {
	c := p.client
	c.mu.Lock()
	defer c.mu.Unlock()
	for i := range p.slots {
		if s := &p.slots[i]; s.state == queued {
			c.dequeue(s)
		}
	}
	for i := range p.slots {
		if s := &p.slots[i]; s.state != idle {
			delete(c.waiting, s.id)
			c.leave(s)
		}
	}
}

// forget stops waiting for a slot's answer. It reports false if that has just arrived.
func (c *Client) forget(s *slot) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, waiting := c.waiting[s.id]
	delete(c.waiting, s.id)
	return waiting
}
