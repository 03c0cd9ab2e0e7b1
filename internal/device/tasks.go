package device

import (
	"context"

	"isrsh/internal/update/task"
)

// openTasks returns the context for the other parts. It ends after ctx and after
// the tasks, which need the manager: a shutdown must not leave a board half flashed.
func (d *Device) openTasks(ctx context.Context) (parts context.Context, err error) {
	if d.Tasks, err = task.Open(ctx, d.Folder, d.Clock.Now, d.Events, d.Audit); err != nil {
		return nil, err
	}
	parts, stop := context.WithCancel(context.WithoutCancel(ctx))
	detach := context.AfterFunc(ctx, func() {
		d.Tasks.Drain()
		stop()
	})
	d.closers = append(d.closers, func() error {
		detach()
		stop()
		return d.Tasks.Close()
	})
	return parts, nil
}
