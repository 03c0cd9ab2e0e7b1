package login

import (
	"context"
	"fmt"
	"runtime"
	"time"

	"isrsh/internal/account"
	"isrsh/internal/account/share"
)

const (
	// coreSlice is how long a command keeps others off its core. A longer one may well be waiting for the fabric or its client.
	coreSlice = 100 * time.Millisecond
	// Commands that run hold their results in memory, and so do those that wait at a pager.
	commandsEach, commandsInAll = 8, 32
	maxPaging                   = 16
	// A web request holds its body and its reply. Only few replies may be larger than smallReply.
	requestsEach, requestsInAll         = 8, 32
	largeRepliesEach, largeRepliesInAll = 1, 2
	smallReply                          = 1 << 20
)

// workload shares the switch's memory and time among the accounts. Pools are taken in the order of the fields.
type workload struct {
	requests, largeReplies, commands, cores *share.Pool
	paging                                  share.Seats
}

func newWorkload() *workload {
	cores := runtime.GOMAXPROCS(0)
	return &workload{
		requests: share.NewPool(requestsEach, requestsInAll), largeReplies: share.NewPool(largeRepliesEach, largeRepliesInAll),
		commands: share.NewPool(commandsEach, commandsInAll),
		cores:    share.NewPool(max(cores/2, 1), max(cores-1, 1)), // one is left to the subnet manager
	}
}

// Work returns when a holder, which is an account or else an address, may use the processor.
func (s *Service) Work(ctx context.Context, holder string) (done func(), err error) {
	finish, err := s.load.commands.Take(ctx, holder)
	if err != nil {
		return nil, err
	}
	yield, err := s.load.cores.Take(ctx, holder)
	if err != nil {
		finish()
		return nil, err
	}
	slice := time.AfterFunc(coreSlice, yield)
	return func() {
		slice.Stop()
		yield()
		finish()
	}, nil
}

// pacer is the shell.Pacer of one terminal or batch.
type pacer struct {
	service *Service
	// login is nil until someone has logged in.
	login *account.Login
}

func (p *pacer) holder() string {
	if p.login == nil {
		return "" // all strangers share one turn
	}
	return p.login.Name
}

func (p *pacer) Work(ctx context.Context) (done func(), err error) {
	if p.login != nil {
		p.login.Touch()
	}
	return p.service.Work(ctx, p.holder())
}

var errPagedTooLong = fmt.Errorf("the rest of the output is dropped: more than %d commands waited at --More--, and this one the longest", maxPaging)

func (p *pacer) Page(ctx context.Context) (paging context.Context, done func()) {
	paging, end := context.WithCancelCause(ctx)
	seat := p.service.load.paging.Insist(p.holder(), maxPaging, func() { end(errPagedTooLong) })
	return paging, func() {
		seat.Leave()
		end(nil)
	}
}
