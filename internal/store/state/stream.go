package state

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
)

// Stream is Write for a file too large for memory. An error of fill's own is returned as it is.
func (f *Folder) Stream(name string, fill func(io.Writer) error) error {
	if f == nil {
		return fill(io.Discard)
	}
	var fillErr error
	err := f.replace(f.Path(name), func(w io.Writer) error {
		fillErr = fill(w)
		return fillErr
	})
	if err == nil || fillErr != nil && !errors.As(fillErr, new(*fs.PathError)) {
		return err
	}
	f.note(name, &failure{err: err, size: maxProbe})
	return fmt.Errorf("cannot store it in %s: %w", f.path, causeOf(err))
}
