package commands

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path"

	"isrsh/internal/store/files"
	"isrsh/internal/text/textfile"
	"isrsh/internal/update/ftp"
	"isrsh/internal/update/task"
	"isrsh/shell"
)

// depot is a file on the FTP server, or if there is no server, a local one.
type depot struct {
	name  string
	warnf func(format string, args ...any)

	files   files.Files
	confirm func(consequence string) error

	server   *ftp.Server
	task     *task.Task
	replaced ftp.Replaced
}

// depot returns the place that FILE or PATH names.
func (c call) depot() (*depot, error) {
	d := &depot{name: cmp.Or(c.text("FILE"), c.text("PATH"))}
	if !c.Has("PATH") {
		d.files, d.confirm, d.warnf = c.Files, c.Confirm, c.Warnf
		return d, nil
	}
	server, err := ftp.ServerOf(c.Device.Config.Config())
	if err != nil {
		return nil, fmt.Errorf("%w; for a local file, put the word file before its name", err)
	}
	d.server = &server
	return d, nil
}

// locate goes from a folder to the file with the usual name in it.
func (d *depot) locate(ctx context.Context, usual string) (err error) {
	isFolder := d.server == nil && d.files.IsFolder(d.name)
	if d.server != nil {
		isFolder, err = d.server.IsFolder(ctx, d.name)
	}
	if isFolder {
		d.name = path.Join(d.name, usual)
	}
	return err
}

// export lets write fill the place that FILE or PATH names. On the FTP server that is a task.
func (c call) export(usual string, write func(context.Context, *depot) (shell.Result, error)) (shell.Result, error) {
	d, err := c.depot()
	if err != nil {
		return nil, err
	}
	work := func(ctx context.Context) (shell.Result, error) {
		if err := d.locate(ctx, usual); err != nil {
			return nil, err
		}
		return write(ctx, d)
	}
	if d.server == nil {
		return work(c.Context())
	}
	return c.runTask(task.Transfer, func(ctx context.Context, t *task.Task) (shell.Result, error) {
		d.task, d.warnf = t, t.Warnf
		return work(ctx)
	})
}

// put takes the size that fill will write, or -1.
func (d *depot) put(ctx context.Context, size int64, fill func(io.Writer) error) (err error) {
	if d.server != nil {
		d.replaced, err = d.server.Put(ctx, d.name, func(w io.Writer) error {
			return fill(io.MultiWriter(w, d.task.Meter(path.Base(d.name), size)))
		})
		if r := d.replaced; r.Stray != "" {
			d.warnf("%d earlier copies are kept, but the server would not delete the oldest: %s is now %s", ftp.Copies, r.Dropped, r.Stray)
		} else if r.Dropped != "" {
			d.warnf(oldestDeleted, ftp.Copies, r.Dropped)
		}
		return err
	}
	if d.files.Exists(d.name) {
		if err := d.confirm(d.name + " exists and will be replaced."); err != nil {
			return err
		}
	}
	return d.files.WritePrivately(d.name, func(w io.Writer) error {
		if err := fill(w); err != nil {
			return err
		}
		kept, err := d.files.KeepCopy(d.name, ftp.Copies, func([]byte) bool { return true })
		if d.replaced = (ftp.Replaced{Kept: kept.Name, Moved: kept.Moved}); kept.Dropped != "" {
			d.warnf(oldestDeleted, ftp.Copies, kept.Dropped)
		}
		return err
	})
}

// written is the result of a put: the file, a remark on it, and what became of an earlier one.
func (d *depot) written(value map[string]any, remark string) shell.Result {
	value["file"] = d.name
	if r := d.replaced; r.Kept != "" {
		value["kept"] = r.Kept
		remark += fmt.Sprintf("\nThe file that had this name is kept as %s.", r.Kept)
		if r.Moved > 0 {
			remark += fmt.Sprintf(" Older copies went up by one number, as far as %s.%d.", d.name, r.Moved+1)
		}
	}
	return say(value, "Wrote %s.%s", d.name, remark)
}

func (d *depot) text(ctx context.Context) (text string, err error) {
	read := func(r io.Reader) error {
		text, err = textfile.Read(d.name, r, textfile.ListLimit)
		return err
	}
	if d.server == nil {
		err = d.files.Read(d.name, read)
	} else {
		err = d.server.Get(ctx, d.name, textfile.ListLimit, func(r io.Reader, _ int64) error { return read(r) })
	}
	return text, err
}
