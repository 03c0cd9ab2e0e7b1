package state

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Stream is Write for a file too large for memory. An error of fill's own is returned as it is.
func (f *Folder) Stream(name string, fill func(io.Writer) error) error {
	if f == nil {
		return fill(io.Discard)
	}
	path := f.Path(name)
	if err := os.MkdirAll(filepath.Dir(path), folderMode); err != nil {
		return err
	}
	draft, err := renameio.NewPendingFile(path, renameio.WithTempDir(f.Path(scratch)), renameio.WithStaticPermissions(fileMode))
	if err != nil {
		return err
	}
	defer func() { _ = draft.Cleanup() }() // what stays is cleared at the next start
	if err = fill(draft); err == nil {
		err = draft.CloseAtomicallyReplace()
	}
	if cause, is := errors.AsType[*fs.PathError](err); is {
		return fmt.Errorf("cannot store it in %s: %w", f.path, cause.Err)
	} else if err != nil {
		return err
	}
	parent, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(parent.Sync(), parent.Close())
}
