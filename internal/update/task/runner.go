package task

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"isrsh/internal/account"
	"isrsh/internal/account/audit"
	"isrsh/internal/event"
	"isrsh/internal/store/state"
)

const (
	maxRunning = 32
	// kept is how many tasks that have ended are listed.
	kept = 50
)

// Runner has the tasks of one switch.
type Runner struct {
	// life ends when the switch is told to shut down.
	life    context.Context
	now     func() time.Time
	events  *event.Log
	audit   *audit.Log
	journal *state.Journal[Status]
	running sync.WaitGroup

	mu     sync.Mutex
	tasks  []*Task
	last   int
	closed bool
}

// Open reads the tasks of earlier runs from a folder, which may be nil, and logs the end of those that a kill cut off.
func Open(life context.Context, folder *state.Folder, now func() time.Time, events *event.Log, log *audit.Log) (*Runner, error) {
	journal, entries, err := state.OpenJournal[Status](folder, "logs/tasks.jsonl")
	if err != nil {
		return nil, err
	}
	journal.OnGap(events.GapMarker("the stored list of tasks"))
	r := &Runner{life: life, now: now, events: events, audit: log, journal: journal}
	latest := map[int]*Task{}
	for _, s := range entries {
		if latest[s.ID] == nil {
			latest[s.ID] = &Task{user: account.User{Name: s.User, Via: "restart"}, ended: make(chan struct{})}
			r.tasks = append(r.tasks, latest[s.ID])
		}
		latest[s.ID].status, r.last = s, max(r.last, s.ID)
	}
	for _, t := range r.tasks {
		if t.status.State == Running {
			r.end(t, CutOff, "the switch stopped before the task's end")
		}
		if t.status.State != Done {
			t.err = errors.New(t.status.Outcome)
		}
		close(t.ended)
	}
	r.forgetOld()
	return r, nil
}

func isRunning(t *Task) bool { return t.Status().State == Running }

// forgetOld returns how many tasks run.
func (r *Runner) forgetOld() (running int) {
	for _, t := range r.tasks {
		if isRunning(t) {
			running++
		}
	}
	surplus := len(r.tasks) - running - kept
	r.tasks = slices.DeleteFunc(r.tasks, func(t *Task) bool {
		if surplus <= 0 || isRunning(t) {
			return false
		}
		surplus--
		return true
	})
	return running
}

var errShutdown = stopped{CutOff, "the switch is shutting down"}

// Start begins the work that a user's command asks for.
func (r *Runner) Start(kind Kind, user account.User, command string, work Work) (*Task, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.closed || r.ShuttingDown():
		return nil, errShutdown
	case kind.usesBanks() && slices.ContainsFunc(r.tasks, func(t *Task) bool { return t.kind.usesBanks() && isRunning(t) }):
		return nil, errors.New("another update, rollback or reload is under way: see tasks show")
	case r.forgetOld() >= maxRunning:
		return nil, fmt.Errorf("the limit of %d running tasks is reached: see tasks show", maxRunning)
	}
	r.last++
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(r.life))
	t := &Task{kind: kind, user: user, cancel: cancel, ended: make(chan struct{}),
		status: Status{ID: r.last, Command: command, User: user.Name, State: Running, Started: r.now().Truncate(time.Second), Cancellable: kind != Service}}
	r.tasks = append(r.tasks, t)
	r.running.Go(func() {
		defer close(t.ended)
		defer cancel(nil)
		if kind == Transfer || kind == Fetch {
			defer context.AfterFunc(r.life, func() { cancel(errShutdown) })()
		}
		s := t.Status()
		_ = r.journal.Append(s) // a full disk must not stop the work
		r.events.Add(event.TaskStarted, fmt.Sprintf("task %d (%s) was started by %s", s.ID, command, user.Name))
		state, outcome := t.do(ctx, work)
		r.end(t, state, outcome)
	})
	return t, nil
}

// end logs a task's end before it shows, so that whoever sees it finds it in the logs too.
func (r *Runner) end(t *Task, state State, outcome string) {
	s := t.Status()
	s.State, s.Outcome, s.Ended, s.Cancellable = state, outcome, r.now().Truncate(time.Second), false
	_ = r.journal.Append(s)
	told := strings.Join(append([]string{string(state) + ": " + outcome}, s.Warnings...), " Warning: ")
	told = strings.Join(strings.Fields(told), " ")
	name, kind := fmt.Sprintf("task %d (%s)", s.ID, s.Command), event.TaskFailed
	if state == Done {
		kind = event.TaskDone
	}
	r.audit.Add(t.user, name, told)
	r.events.Add(kind, name+" "+told)
	t.change(func(now *Status) { *now = s })
}

// List returns the tasks that run and the latest that have ended, oldest first.
func (r *Runner) List() (list []Status) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, t := range r.tasks {
		list = append(list, t.Status())
	}
	return list
}

// Find returns a task by its number. Zero means the one that runs, or else the latest.
func (r *Runner) Find(id int) (*Task, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if id != 0 {
		if i := slices.IndexFunc(r.tasks, func(t *Task) bool { return t.Status().ID == id }); i >= 0 {
			return r.tasks[i], nil
		}
		return nil, fmt.Errorf("there is no task %d: see tasks show", id)
	}
	switch running := slices.DeleteFunc(slices.Clone(r.tasks), func(t *Task) bool { return !isRunning(t) }); {
	case len(running) > 1:
		return nil, fmt.Errorf("%d tasks are running: give the number of one from tasks show", len(running))
	case len(running) == 1:
		return running[0], nil
	case len(r.tasks) == 0:
		return nil, errors.New("there has been no task")
	default:
		return r.tasks[len(r.tasks)-1], nil
	}
}

// Cancel asks a task to stop at the next point where that is safe. It may still reach its end.
func (t *Task) Cancel(by account.User) error {
	switch s := t.Status(); {
	case s.State != Running:
		return fmt.Errorf("task %d (%s) has ended already: %s", s.ID, s.Command, s.State)
	case t.kind == Service:
		return fmt.Errorf("task %d (%s) cannot stop half way", s.ID, s.Command)
	}
	t.cancel(stopped{Cancelled, by.Name + " cancelled it"})
	return nil
}

// ShuttingDown reports whether the switch has been told to stop, so that no task will outlast it.
func (r *Runner) ShuttingDown() bool { return r.life.Err() != nil }

// Drain refuses further tasks, and waits for those that run.
func (r *Runner) Drain() {
	r.mu.Lock()
	r.closed = true
	r.mu.Unlock()
	r.running.Wait()
}

// Close drains the runner and ends its journal.
func (r *Runner) Close() error {
	r.Drain()
	return r.journal.Close()
}
