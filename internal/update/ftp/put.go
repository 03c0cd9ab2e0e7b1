package ftp

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"time"
)

// Put stores what fill writes. That goes under a temporary name, and takes its own
// only once it is all there. A file of that name is kept, as NAME.1.
func (s Server) Put(ctx context.Context, name string, fill func(io.Writer) error) (r Replaced, err error) {
	// Ctx may end the upload, but not the renames, between which the name stands for nothing.
	steady, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	defer hangUp()
	detach := context.AfterFunc(ctx, hangUp)
	defer detach()
	draft, begun := name+"."+rand.Text()[:8]+".part", false
	err = s.session(steady, name, func(c *connection) error {
		begun = true
		sent, err := c.upload(name, draft, fill)
		if err != nil {
			return err
		}
		stored, err := c.size(draft)
		switch {
		case err != nil:
			return err
		case stored >= 0 && stored != sent:
			return c.failed("storing "+name, fmt.Errorf("the server reports it complete, but has %d of %d bytes", stored, sent))
		case !detach():
			return ctx.Err()
		}
		r, err = c.replace(draft, name, stored >= 0)
		return err
	})
	if err != nil && begun {
		s.discard(ctx, draft)
	}
	return r, err
}

// discard logs in anew, since the login that failed may be beyond use. A draft that stays does no harm.
func (s Server) discard(ctx context.Context, draft string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	_ = s.session(ctx, draft, func(c *connection) error { return c.Delete(draft) })
}

var errUploadOver = errors.New("the upload is over")

// upload runs fill on the caller's goroutine, and the library, which wants a reader, on another.
func (c *connection) upload(name, draft string, fill func(io.Writer) error) (sent int64, err error) {
	r, w := io.Pipe()
	defer w.Close()
	source, stored := &counter{Reader: r}, make(chan error, 1)
	go func() {
		stored <- c.store(draft, source)
		r.CloseWithError(errUploadOver)
	}()
	buffered := bufio.NewWriterSize(w, 32<<10)
	if err = fill(buffered); err == nil {
		err = buffered.Flush()
	}
	select {
	case refusal := <-stored: // before the end of the data, so this is why fill failed, if it did
		return 0, c.failed("cannot store "+name, refusal)
	default:
	}
	w.CloseWithError(err)
	if refusal := <-stored; err == nil && refusal != nil {
		err = c.failed("cannot store "+name, refusal)
	}
	return source.n, err
}

type counter struct {
	io.Reader
	n int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.n += int64(n)
	return n, err
}
