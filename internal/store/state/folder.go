// Package state keeps a switch's files in its state folder: under a lock,
// written atomically and synced, each with a format version.
package state

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
)

// ErrBusy reports a folder that another process holds.
var ErrBusy = errors.New("the state folder is in use by another isrsh")

// Folder is a locked state folder. A nil Folder stores nothing and holds nothing.
type Folder struct {
	path   string
	lock   *flock.Flock
	health health
}

// Only the owner may read the folder or any file in it: they hold secrets.
const (
	folderMode = 0o700
	fileMode   = 0o600
)

// scratch is where files are written before they take their place. What a
// crash leaves there is thrown away.
const scratch = "tmp"

// Open makes the folder if need be and takes its lock, or fails with ErrBusy.
func Open(path string) (*Folder, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(path, folderMode); err != nil {
		return nil, fmt.Errorf("cannot make the state folder: %w", err)
	}
	f := &Folder{path: path, lock: flock.New(filepath.Join(path, "lock"), flock.SetPermissions(fileMode))}
	switch locked, err := f.lock.TryLock(); {
	case err != nil:
		return nil, fmt.Errorf("cannot lock the state folder: %w", err)
	case !locked:
		return nil, ErrBusy
	}
	f.clearScratch()
	return f, nil
}

// clearScratch removes only what Write leaves, in case the folder had a tmp of its own before.
func (f *Folder) clearScratch() {
	leftovers, _ := os.ReadDir(f.Path(scratch))
	for _, entry := range leftovers {
		if name := entry.Name(); entry.Type().IsRegular() && strings.HasPrefix(name, ".") && strings.TrimRight(name, "0123456789") != name {
			_ = os.Remove(filepath.Join(f.Path(scratch), name))
		}
	}
	_ = os.MkdirAll(f.Path(scratch), folderMode) // each write tries again, and reports it
}

// Close gives up the lock. Its error names the files that could still not be stored.
func (f *Folder) Close() error {
	if f == nil {
		return nil
	}
	return errors.Join(f.stopRetries(), f.lock.Close())
}

// Path returns the full name of a file in the folder, or for "" of the folder.
func (f *Folder) Path(name string) string { return filepath.Join(f.path, name) }

// Has reports whether there is a file of that name.
func (f *Folder) Has(name string) bool {
	if f == nil {
		return false
	}
	_, err := os.Stat(f.Path(name))
	return err == nil
}

// Read returns a file's content, or nil if there is no such file.
func (f *Folder) Read(name string) ([]byte, error) {
	if f == nil {
		return nil, nil
	}
	content, err := os.ReadFile(f.Path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return content, err
}

// Write replaces a file in one step, and returns once that would survive a power cut.
func (f *Folder) Write(name string, content []byte) error {
	return f.write(name, content, &failure{size: len(content)})
}

func (f *Folder) write(name string, content []byte, ifFailed *failure) error {
	if f == nil {
		return nil
	}
	f.health.writing.RLock()
	defer f.health.writing.RUnlock()
	if ifFailed.err = f.put(f.Path(name), content); ifFailed.err == nil {
		f.note(name, nil)
		return nil
	}
	f.note(name, ifFailed)
	return fmt.Errorf("cannot store %s: %w", f.Path(name), causeOf(ifFailed.err))
}

func (f *Folder) put(path string, content []byte) error {
	return f.replace(path, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// replace is not renameio.WriteFile, which would keep an old file's wider permissions.
func (f *Folder) replace(path string, fill func(io.Writer) error) error {
	for _, folder := range []string{filepath.Dir(path), f.Path(scratch)} {
		if err := os.MkdirAll(folder, folderMode); err != nil {
			return err
		}
	}
	draft, err := renameio.NewPendingFile(path, renameio.WithTempDir(f.Path(scratch)), renameio.WithStaticPermissions(fileMode))
	if err != nil {
		return err
	}
	defer func() { _ = draft.Cleanup() }() // what stays is cleared at the next start
	if err := fill(draft); err != nil {
		return err
	}
	if err := draft.CloseAtomicallyReplace(); err != nil {
		return err
	}
	parent, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	return errors.Join(parent.Sync(), parent.Close())
}

// Discard removes a file that is no longer needed, also one that waits to be stored. One that stays does no harm.
func (f *Folder) Discard(name string) {
	if f == nil {
		return
	}
	f.health.writing.RLock()
	defer f.health.writing.RUnlock()
	f.note(name, nil)
	_ = os.Remove(f.Path(name))
}
