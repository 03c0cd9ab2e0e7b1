// Package share divides what is scarce among its holders, so that a greedy one harms only itself.
package share

import (
	"container/list"
	"context"
	"sync"
)

// Pool lends a number of turns. Those who want more wait, and the holder with the fewest goes first.
type Pool struct {
	each, total int

	mu      sync.Mutex
	lent    int
	holders map[string]*borrower
	// served counts the turns given, to order holders that have equally many.
	served uint64
}

type borrower struct {
	held       int
	lastServed uint64
	// waiting has a channel for each request, which is closed to grant it.
	waiting list.List
}

// NewPool returns a pool with limits for each holder and for all together.
func NewPool(each, total int) *Pool {
	return &Pool{each: each, total: total, holders: map[string]*borrower{}}
}

// Take waits for a turn. Release may be called more than once.
func (p *Pool) Take(ctx context.Context, holder string) (release func(), err error) {
	p.mu.Lock()
	b, granted := p.holders[holder], make(chan struct{})
	if b == nil {
		b = &borrower{}
		p.holders[holder] = b
	}
	request := b.waiting.PushBack(granted)
	p.lend()
	p.mu.Unlock()

	release = sync.OnceFunc(func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		select {
		case <-granted:
			b.held--
			p.lent--
		default:
			b.waiting.Remove(request)
		}
		if b.held == 0 && b.waiting.Len() == 0 {
			delete(p.holders, holder)
		}
		p.lend()
	})
	select {
	case <-granted:
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		release()
		return nil, context.Cause(ctx)
	}
	return release, nil
}

func (p *Pool) lend() {
	for p.lent < p.total {
		var next *borrower
		for _, b := range p.holders {
			if b.waiting.Len() > 0 && b.held < p.each && (next == nil || b.goesBefore(next)) {
				next = b
			}
		}
		if next == nil {
			return
		}
		p.lent++
		p.served++
		next.held++
		next.lastServed = p.served
		close(next.waiting.Remove(next.waiting.Front()).(chan struct{}))
	}
}

func (b *borrower) goesBefore(other *borrower) bool {
	return b.held < other.held || b.held == other.held && b.lastServed < other.lastServed
}
