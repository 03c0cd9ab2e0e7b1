package shell

import (
	"context"
	"time"
)

// Pacer shares the machine among sessions.
type Pacer interface {
	// Work returns when a session may go on working. It calls done before it asks again, or waits for a key.
	Work(ctx context.Context) (done func(), err error)
	// Page is told that a command keeps its output at the pager, until done. The command ends with the returned context.
	Page(ctx context.Context) (paging context.Context, done func())
}

// turn is a session's leave to work. Without a pacer it needs none.
type turn struct {
	pacer Pacer
	// done is nil between turns.
	done  func()
	since time.Time
	// inCommand tells that a wait for a key only interrupts the work.
	inCommand bool
}

// shortestTurn lets many cheap lines count as much as one dear line.
const shortestTurn = 5 * time.Millisecond

// take waits for a new turn, unless one has just begun.
func (t *turn) take(ctx context.Context) (err error) {
	if t.pacer == nil || t.done != nil && time.Since(t.since) < shortestTurn {
		return nil
	}
	t.end()
	t.done, err = t.pacer.Work(ctx)
	t.since = time.Now()
	return err
}

func (t *turn) end() {
	if t.done != nil {
		t.done()
		t.done = nil
	}
}

// Idle gives up the session's turn while a command only waits. Resume waits for a new one, or for the command's context.
func (c *Call) Idle() (resume func()) {
	t := &c.out.turn
	if c.out.console != nil {
		t = &c.out.console.turn
	}
	t.end()
	return func() { _ = t.take(c.ctx) } // the command meets the end of its context anyway
}

func (t *turn) page(ctx context.Context) (context.Context, func()) {
	if t.pacer == nil {
		return ctx, func() {}
	}
	return t.pacer.Page(ctx)
}
