package ftp

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/jlaffaye/ftp"
)

// Get hands a file of at most limit bytes to use; size is -1 if the server does
// not tell it. The reader gives io.EOF only once the whole file is known to
// have arrived. Whatever use leaves unread is read too, unless use fails.
func (s Server) Get(ctx context.Context, name string, limit int64, use func(r io.Reader, size int64) error) error {
	return s.session(ctx, name, func(c *connection) (err error) {
		d := &download{c: c, name: name, limit: limit}
		if d.size, err = c.size(name); err != nil {
			return err
		}
		if d.size > limit {
			return fmt.Errorf("%s is too large: it has %d bytes, and the limit is %d", name, d.size, limit)
		}
		if d.response, err = c.retrieve(name); err != nil {
			return c.failed("cannot fetch "+name, err)
		}
		if err = use(d, d.size); err == nil {
			_, err = io.Copy(io.Discard, d)
		}
		if err != nil && d.end != nil && !errors.Is(d.end, io.EOF) {
			return d.end // the cause, rather than what use made of it
		}
		return err
	})
}

// size returns -1 if the server will not say.
func (c *connection) size(name string) (int64, error) {
	size, err := c.FileSize(name)
	if err != nil && !refused(err) {
		return 0, c.failed("cannot learn the size of "+name, err)
	}
	if err != nil || size < 0 {
		return -1, nil
	}
	return size, nil
}

type download struct {
	c                *connection
	name             string
	response         *ftp.Response
	size, limit, got int64
	// end is what every further Read returns.
	end error
}

func (d *download) Read(p []byte) (n int, err error) {
	if d.end != nil {
		return 0, d.end
	}
	n, err = d.response.Read(p)
	switch d.got += int64(n); {
	case d.got > d.limit:
		n, d.end = 0, fmt.Errorf("%s is too large: the limit is %d bytes", d.name, d.limit)
	case errors.Is(err, io.EOF):
		d.end = d.finish()
	case err != nil:
		d.end = d.failed(err)
	}
	return n, d.end
}

// finish tells a complete file from a cut one: the data connection ends alike for both.
func (d *download) finish() error {
	if err := d.response.Close(); err != nil {
		return d.failed(err)
	}
	if d.size >= 0 && d.got != d.size {
		return d.failed(fmt.Errorf("the server reports it complete, but gave its size as %d", d.size))
	}
	return io.EOF
}

func (d *download) failed(err error) error {
	return d.c.failed(fmt.Sprintf("fetching %s, after %d bytes", d.name, d.got), err)
}
