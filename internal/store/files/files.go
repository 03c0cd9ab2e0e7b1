// Package files gives commands the files that their user may name.
package files

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// Files is the file system as one login sees it.
type Files struct {
	// folder is what relative names start from, and all there is if confined is set.
	folder   string
	confined bool
	// process is the one whose open files /dev/stdout and its like stand for, or 0 for this one.
	process int
	// input is nil for a login whose commands have no standard input.
	input *input
}

// Local lets a login name any path. Relative ones start from folder, or from the working directory.
func Local(folder string) Files { return Files{folder: folder} }

// Confined lets a login name only what lies inside folder, or nothing if that is "".
func Confined(folder string) Files { return Files{folder: folder, confined: true} }

// OfProcess makes names such as /dev/stdout stand for the open files of another process.
func (f Files) OfProcess(id int) Files {
	f.process = id
	return f
}

// system is what an os.Root and the whole file system both do.
type system interface {
	OpenFile(name string, flag int, mode fs.FileMode) (*os.File, error)
	Lstat(name string) (fs.FileInfo, error)
	Stat(name string) (fs.FileInfo, error)
	MkdirAll(name string, mode fs.FileMode) error
	Rename(from, to string) error
	Remove(name string) error
	Close() error
}

type anywhere Files

var standardStreams = strings.NewReplacer("/dev/stdin", "/dev/fd/0", "/dev/stdout", "/dev/fd/1", "/dev/stderr", "/dev/fd/2")

func (a anywhere) path(name string) string {
	if rest, found := strings.CutPrefix(name, "~/"); found {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if descriptor, found := strings.CutPrefix(standardStreams.Replace(name), "/dev/fd/"); found && a.process != 0 {
		return fmt.Sprintf("/proc/%d/fd/%s", a.process, descriptor)
	}
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(a.folder, name)
}

func (a anywhere) OpenFile(name string, flag int, mode fs.FileMode) (*os.File, error) {
	return os.OpenFile(a.path(name), flag, mode)
}
func (a anywhere) Lstat(name string) (fs.FileInfo, error) { return os.Lstat(a.path(name)) }
func (a anywhere) Stat(name string) (fs.FileInfo, error)  { return os.Stat(a.path(name)) }
func (a anywhere) MkdirAll(name string, mode fs.FileMode) error {
	return os.MkdirAll(a.path(name), mode)
}
func (a anywhere) Rename(from, to string) error { return os.Rename(a.path(from), a.path(to)) }
func (a anywhere) Remove(name string) error     { return os.Remove(a.path(name)) }
func (anywhere) Close() error                   { return nil }

// with runs use on the file system, and words its error for the name that the user gave.
func (f Files) with(name string, use func(system) error) error {
	var sys system = anywhere(f)
	if f.confined {
		switch {
		case f.folder == "":
			return errors.New("a remote login has no files, since this switch runs without a state folder")
		case !filepath.IsLocal(name):
			return fmt.Errorf("%s: a remote login can name only files inside files/ in the state folder", name)
		}
		if err := os.MkdirAll(f.folder, 0o700); err != nil {
			return err
		}
		root, err := os.OpenRoot(f.folder)
		if err != nil {
			return err
		}
		sys = root
	}
	err := errors.Join(use(sys), sys.Close())
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("%s: %w", name, failure.Err)
	}
	if failure, ok := errors.AsType[*os.LinkError](err); ok {
		return fmt.Errorf("%s: %w", name, failure.Err)
	}
	return err
}

// Read passes a file's content to use, whose error it returns as it is.
func (f Files) Read(name string, use func(io.Reader) error) error {
	var file *os.File
	err := f.with(name, func(sys system) (err error) {
		file, err = sys.OpenFile(name, os.O_RDONLY, 0)
		return err
	})
	if err != nil {
		return err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return fmt.Errorf("%s: is a folder", name)
	}
	return use(file)
}

// Write replaces a file with what fill writes. If that fails, the old file stays whole.
func (f Files) Write(name string, fill func(io.Writer) error) error {
	return f.write(name, 0o666, fill)
}

// WritePrivately is Write for a file that only its owner may read.
func (f Files) WritePrivately(name string, fill func(io.Writer) error) error {
	return f.write(name, 0o600, fill)
}

func (f Files) write(name string, most fs.FileMode, fill func(io.Writer) error) error {
	var fillErr error
	err := f.with(name, func(sys system) error {
		return replace(sys, name, most, func(w io.Writer) error {
			buffered := bufio.NewWriter(w)
			err := fill(buffered)
			if err := buffered.Flush(); err != nil {
				return err
			}
			fillErr = err // the caller's own, so not to be worded as this file's
			return err
		})
	})
	return cmp.Or(fillErr, err)
}

func replace(sys system, name string, most fs.FileMode, fill func(io.Writer) error) error {
	old, err := sys.Lstat(name)
	exists := err == nil
	if exists && !old.Mode().IsRegular() {
		return writeThrough(sys, name, fill)
	}
	folder, _ := filepath.Split(name)
	draft := folder + "." + rand.Text()
	file, err := sys.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, most)
	if err != nil {
		return err
	}
	if exists {
		_ = file.Chmod(old.Mode() & (most | 0o111)) // some file systems have no modes
	}
	if err = fill(file); err == nil {
		err = file.Sync()
	}
	if err = cmp.Or(err, file.Close()); err == nil {
		err = sys.Rename(draft, name)
	}
	if err != nil {
		_ = sys.Remove(draft)
	}
	return err
}

// writeThrough writes to a link, a pipe or a device, which must not be
// replaced. It is opened only once the whole content is there.
func writeThrough(sys system, name string, fill func(io.Writer) error) error {
	var content bytes.Buffer
	if err := fill(&content); err != nil {
		return err
	}
	file, err := sys.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	if err != nil {
		return err
	}
	_, err = content.WriteTo(file)
	return cmp.Or(err, file.Close())
}

// MakeFolder makes a folder and any above it.
func (f Files) MakeFolder(name string) error {
	return f.with(name, func(sys system) error { return sys.MkdirAll(name, 0o777) })
}

// Exists reports whether there is anything of that name.
func (f Files) Exists(name string) bool {
	return f.with(name, func(sys system) error {
		_, err := sys.Lstat(name)
		return err
	}) == nil
}

// List returns the names in a folder, sorted, those of folders with a slash behind them.
func (f Files) List(folder string) (names []string, err error) {
	err = f.with(folder, func(sys system) error {
		file, err := sys.OpenFile(folder, os.O_RDONLY|syscall.O_DIRECTORY, 0)
		if err != nil {
			return err
		}
		defer file.Close()
		entries, err := file.ReadDir(-1)
		for _, entry := range entries {
			if names = append(names, entry.Name()); entry.IsDir() {
				names[len(names)-1] += "/"
			}
		}
		return err
	})
	slices.Sort(names)
	return names, err
}

// IsFolder reports whether the name is that of a folder.
func (f Files) IsFolder(name string) bool {
	_, err := f.List(name)
	return err == nil
}

// Absolute returns the path by which another program on this machine finds a name.
func (f Files) Absolute(name string) (string, error) {
	if err := f.with(name, func(system) error { return nil }); err != nil {
		return "", err
	}
	if f.confined {
		return filepath.Abs(filepath.Join(f.folder, name))
	}
	return filepath.Abs(anywhere(f).path(name))
}

// IsFile reports whether the name leads to a plain file, and so to none that would keep its reader waiting.
// One behind a folder that is closed to us counts, so that reading it tells why it fails.
func (f Files) IsFile(name string) bool {
	plain := false
	_ = f.with(name, func(sys system) error { // a name that is refused is no file
		info, err := sys.Stat(name)
		plain = err == nil && info.Mode().IsRegular() || errors.Is(err, fs.ErrPermission)
		return nil
	})
	return plain
}
