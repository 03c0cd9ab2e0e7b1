// Package task runs the work that belongs to the switch and not to the login
// that asked for it: transfers, reloads and work on modules.
package task

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"isrsh/internal/account"
)

// Kind says what may stop a task before its end.
type Kind int

const (
	// Transfer can be cancelled, and ends when the switch shuts down.
	Transfer Kind = iota
	// Fetch is a Transfer into the image banks.
	Fetch
	// Flash can be cancelled. A shutdown waits for it.
	Flash
	// Service is always seen through.
	Service
)

// usesBanks tells the kinds of which only one task may run at a time.
func (k Kind) usesBanks() bool { return k == Fetch || k == Flash }

// State is where a task stands.
type State string

// The states. A task that is cut off was running when the switch stopped.
const (
	Running   State = "running"
	Done      State = "done"
	Failed    State = "failed"
	Cancelled State = "cancelled"
	CutOff    State = "cut off"
)

// Bytes is the unit of a transfer.
const Bytes = "bytes"

// Progress is how far one stage of a task has come. Total is negative if that is unknown.
type Progress struct {
	Label string `json:"label"`
	Done  int64  `json:"done"`
	Total int64  `json:"total"`
	Unit  string `json:"unit"`
}

// Status is a task at one moment.
type Status struct {
	ID      int       `json:"id"`
	Command string    `json:"command"`
	User    string    `json:"user"`
	State   State     `json:"state"`
	Started time.Time `json:"started"`
	Ended   time.Time `json:"ended,omitzero"`
	// Progress is the latest that the task reported.
	Progress    Progress `json:"progress,omitzero"`
	Cancellable bool     `json:"cancellable"`
	// Outcome tells what came of a task that has ended, and Warnings what was amiss on the way.
	Outcome  string   `json:"outcome,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
}

// Work is what a task does. It returns a sentence or two on what came of it.
type Work func(ctx context.Context, t *Task) (outcome string, err error)

// Task is one piece of work.
type Task struct {
	kind   Kind
	user   account.User
	cancel context.CancelCauseFunc
	ended  chan struct{}
	// err is set before ended is closed.
	err error

	mu     sync.Mutex
	status Status
}

// Status returns the task as it is now.
func (t *Task) Status() Status {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.status
}

func (t *Task) change(edit func(*Status)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	edit(&t.status)
}

// Ended is closed once the task's end is in the logs.
func (t *Task) Ended() <-chan struct{} { return t.ended }

// Err waits for the end, and returns why the task was not done.
func (t *Task) Err() error {
	<-t.ended
	return t.err
}

// Report tells how far the work has come.
func (t *Task) Report(p Progress) { t.change(func(s *Status) { s.Progress = p }) }

// Warnf notes something that does not stop the work.
func (t *Task) Warnf(format string, args ...any) {
	t.change(func(s *Status) { s.Warnings = append(s.Warnings, fmt.Sprintf(format, args...)) })
}

// Meter returns a writer that reports the bytes it is given as progress.
func (t *Task) Meter(label string, total int64) io.Writer {
	t.Report(Progress{Label: label, Total: total, Unit: Bytes})
	return meter{t}
}

type meter struct{ *Task }

func (m meter) Write(p []byte) (int, error) {
	m.change(func(s *Status) { s.Progress.Done += int64(len(p)) })
	return len(p), nil
}

// stopped is the cause with which a task's context ends.
type stopped struct {
	state State
	why   string
}

func (s stopped) Error() string { return s.why }

// do runs the work. A fault in it must not take the switch from everyone else.
func (t *Task) do(ctx context.Context, work Work) (state State, outcome string) {
	defer func() {
		if fault := recover(); fault != nil {
			t.err = fmt.Errorf("internal error: %v", fault)
			state, outcome = Failed, t.err.Error()
		}
	}()
	if outcome, t.err = work(ctx, t); t.err == nil {
		return Done, outcome
	}
	if cause, is := errors.AsType[stopped](t.err); is {
		return cause.state, t.err.Error()
	}
	if cause, is := errors.AsType[stopped](context.Cause(ctx)); is && errors.Is(t.err, context.Canceled) {
		t.err = cause
		return cause.state, cause.why
	}
	return Failed, t.err.Error()
}
