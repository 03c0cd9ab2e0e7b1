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

// Put stores what fill writes. That goes under a temporary name, and takes the
// file's place only once it is all there, so a failure spoils no earlier copy.
func (s Server) Put(ctx context.Context, name string, fill func(io.Writer) error) error {
	draft, begun := name+"."+rand.Text()[:8]+".part", false
	err := s.session(ctx, name, func(c *connection) error {
		begun = true
		sent, err := c.upload(name, draft, fill)
		if err != nil {
			return err
		}
		switch stored, err := c.size(draft); {
		case err != nil:
			return err
		case stored >= 0 && stored != sent:
			return c.failed("storing "+name, fmt.Errorf("the server reports it complete, but has %d of %d bytes", stored, sent))
		}
		return c.replace(draft, name)
	})
	if err != nil && begun {
		s.discard(ctx, draft)
	}
	return err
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

// replace also copes with a server that renames nothing over an existing file.
func (c *connection) replace(draft, name string) error {
	err := c.Rename(draft, name)
	if err == nil {
		return nil
	}
	aside := draft + ".old"
	if size, _ := c.size(name); refused(err) && size >= 0 && c.Rename(name, aside) == nil {
		if err = c.Rename(draft, name); err == nil {
			_ = c.Delete(aside) // one that stays does no harm
			return nil
		}
		if c.Rename(aside, name) != nil {
			return c.failed(fmt.Sprintf("the earlier copy is now %s; cannot rename the new one to %s", aside, name), err)
		}
	}
	return c.failed("cannot rename the new copy to "+name, err)
}
