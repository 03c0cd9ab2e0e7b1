package commands

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"strings"
	"time"

	"isrsh/internal/update/task"
	"isrsh/shell"
)

func taskCommands() []*shell.Command {
	id := numberArg("ID", "A task's number; by default the one that runs, or else the latest", 1, math.MaxInt32)
	return list(
		public("tasks show", "Show the transfers, reloads and work on modules that run, and how the latest ended", showTasks).since(1),
		public("tasks wait [ID]", "Follow a task to its end, and fail unless it is done", waitForTask, id).since(1),
		action("tasks cancel [ID]", "Stop a transfer, or a flash after the board in hand", cancelTask, id).since(1),
	)
}

// runTask hands work to the switch and waits for it. The work may outlast the
// command, so it must use neither the call nor the login.
func (c call) runTask(kind task.Kind, work func(context.Context, *task.Task) (shell.Result, error)) (shell.Result, error) {
	var result shell.Result
	t, err := c.Device.Tasks.Start(kind, c.User, c.String(), func(ctx context.Context, t *task.Task) (_ string, err error) {
		if result, err = work(ctx, t); err != nil {
			return "", err
		}
		var text strings.Builder
		result.WriteText(&text)
		return strings.TrimSpace(text.String()), nil
	})
	if err != nil {
		return nil, err
	}
	if err := c.follow(t); err != nil {
		return nil, err
	}
	if err := t.Err(); err != nil {
		return nil, err
	}
	return result, nil
}

// goesOnError tells that a command has stopped waiting for the task with this number.
type goesOnError int

func (e goesOnError) Error() string { return fmt.Sprintf("goes on as task %d", int(e)) }

func (goesOnError) Unwrap() error { return context.Canceled }

// follow shows a task's progress and then its warnings. It fails only if the client stops waiting.
// It looks at the task, and is not called by it, so that a slow client holds up nothing.
func (c call) follow(t *task.Task) error {
	bar, tick := progressBar{call: c}, time.NewTicker(100*time.Millisecond)
	defer tick.Stop()
	defer c.Idle()()
	for interrupted := c.Context().Done(); ; {
		select {
		case <-tick.C:
			bar.draw(t.Status().Progress)
		case <-t.Ended():
			s := t.Status()
			bar.draw(s.Progress)
			bar.close()
			for _, warning := range s.Warnings {
				c.Warnf("%s", warning)
			}
			return nil
		case <-interrupted:
			s := t.Status()
			if s.State != task.Running || c.Device.Tasks.ShuttingDown() {
				interrupted = nil // it does not go on, so its end is the thing to tell
				continue
			}
			bar.close()
			advice := "tasks wait follows it"
			if s.Cancellable {
				advice += ", and tasks cancel stops it"
			}
			c.Warnf("task %d goes on: %s", s.ID, advice)
			return goesOnError(s.ID)
		}
	}
}

// progressBar has one of the shell's bars for each stage of a task.
type progressBar struct {
	call
	shown task.Progress
	bar   settableBar
}

type settableBar interface {
	io.Closer
	Set(done int64)
}

func (b *progressBar) draw(p task.Progress) {
	if p == b.shown {
		return
	}
	if b.bar == nil || p.Label != b.shown.Label {
		b.close()
		b.bar = b.Progress(p.Label, p.Total).(settableBar)
		b.bar.Set(0)
	}
	b.shown = p
	b.bar.Set(p.Done)
}

func (b *progressBar) close() {
	if b.bar != nil {
		b.bar.Close()
	}
}

func showTasks(c call) (shell.Result, error) {
	return table(c.Device.Tasks.List(), "Task\tStarted\tUser\tState\tCommand: progress or outcome", "There has been no task.", func(s task.Status) []any {
		detail := strings.Join(append([]string{s.Outcome}, s.Warnings...), " Warning: ")
		if s.State == task.Running {
			detail = describeProgress(s.Progress)
		}
		return []any{s.ID, c.when(s.Started), cmp.Or(s.User, "-"), s.State, s.Command + ": " + strings.Join(strings.Fields(detail), " ")}
	}), nil
}

func describeProgress(p task.Progress) string {
	switch {
	case p.Label == "":
		return "working"
	case p.Total < 0:
		return fmt.Sprintf("%s, %d %s", p.Label, p.Done, p.Unit)
	default:
		return fmt.Sprintf("%s, %d of %d %s", p.Label, p.Done, p.Total, p.Unit)
	}
}

func waitForTask(c call) (shell.Result, error) {
	t, err := c.Device.Tasks.Find(c.number("ID"))
	if err != nil {
		return nil, err
	}
	if err := c.follow(t); err != nil {
		return nil, err
	}
	s := t.Status()
	if s.State != task.Done {
		return nil, fmt.Errorf("task %d (%s) %s: %s", s.ID, s.Command, s.State, s.Outcome)
	}
	return say(s, "Task %d (%s) is done.\n%s", s.ID, s.Command, s.Outcome), nil
}

func cancelTask(c call) (shell.Result, error) {
	t, err := c.Device.Tasks.Find(c.number("ID"))
	if err != nil {
		return nil, err
	}
	if err := t.Cancel(c.User); err != nil {
		return nil, err
	}
	select {
	case <-t.Ended():
	case <-c.Context().Done():
		return nil, c.Context().Err()
	}
	s := t.Status()
	if s.State != task.Cancelled {
		return nil, fmt.Errorf("task %d (%s) ended before it could stop; %s: %s", s.ID, s.Command, s.State, s.Outcome)
	}
	return say(s, "Task %d (%s) has stopped: %s.", s.ID, s.Command, s.Outcome), nil
}
