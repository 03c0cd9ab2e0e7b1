package sm

import (
	"context"
	"sync"
	"time"

	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
)

// polls are a standby's questions to its leader. They overlap, so that a slow master's answers count although the polls keep their pace.
type polls struct {
	*Manager
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
	// answers has a zero SMInfo for a poll that failed.
	answers chan pollAnswer
	sent    int
}

type pollAnswer struct {
	number int
	mad.SMInfo
}

func (m *Manager) startPolling(ctx context.Context) *polls {
	p := &polls{Manager: m, answers: make(chan pollAnswer)}
	p.ctx, p.cancel = context.WithCancel(ctx)
	return p
}

func (p *polls) stop() {
	p.cancel()
	p.running.Wait()
}

// poll reports whether the leader answers as master within a time, to this poll or to an earlier one.
func (p *polls) poll(route mad.Route, leader *discover.Manager, wait time.Duration) bool {
	p.sent++
	number := p.sent
	p.running.Go(func() { p.ask(route, number) })
	leader.State = mad.SMNotActive
	for deadline := time.After(wait); ; {
		select {
		case answer := <-p.answers:
			if answer.GUID == leader.GUID {
				leader.SMInfo = answer.SMInfo
			}
			if answer.number == number {
				return leader.State == mad.SMMaster
			}
		case <-deadline:
			return leader.State == mad.SMMaster
		case <-p.ctx.Done():
			return false
		}
	}
}

// pollLife keeps the polls of a silent master from piling up behind each other.
const pollLife = 3 * time.Second

func (p *polls) ask(route mad.Route, number int) {
	ctx, cancel := context.WithTimeout(p.ctx, pollLife)
	defer cancel()
	var request mad.Packet
	request.SMP(route, mad.Get, mad.AttrSMInfo, 0)
	request.Store(new(p.info()))
	answer := pollAnswer{number: number}
	if reply, err := p.client.Query(ctx, &request); err == nil {
		reply.Load(&answer.SMInfo)
	}
	select {
	case p.answers <- answer:
	case <-p.ctx.Done():
	}
}
