package files

import (
	"bufio"
	"crypto/rand"
	"fmt"
	"io"
	"path/filepath"
	"strings"
)

// headSize is how much of a file tells what it is.
const headSize = 4096

// Kept tells what KeepCopy did.
type Kept struct {
	// Name is that of the copy, or "" if none was made.
	Name string
	// Moved is how many older copies went up by one number.
	Moved int
	// Dropped is the oldest copy, if there was no number left for it.
	Dropped string
}

// KeepCopy copies a file to NAME.1 if worth says so of its beginning. Older copies go up by one number, as
// far as most. Only the owner may read the copy. A stream, a device and an empty file get none.
func (f Files) KeepCopy(name string, most int, worth func(head []byte) bool) (kept Kept, err error) {
	if !f.holdsContent(name) {
		return kept, nil
	}
	folder, _ := filepath.Split(name)
	draft := folder + "." + rand.Text()
	wanted := worth(nil)
	err = f.Read(name, func(r io.Reader) error {
		old := bufio.NewReaderSize(r, headSize)
		head, _ := old.Peek(headSize) // a shorter file gives what it has
		if wanted = worth(head); !wanted {
			return nil
		}
		return f.WritePrivately(draft, func(w io.Writer) error { _, err := old.WriteTo(w); return err })
	})
	if !wanted {
		return kept, nil
	}
	if err == nil {
		err = f.with(name, func(sys system) (err error) {
			if kept, err = shiftIn(sys, draft, name, most); err != nil {
				_ = sys.Remove(draft)
			}
			return err
		})
	}
	if err != nil {
		return Kept{}, fmt.Errorf("%s is left as it was, since no copy of it can be kept: %w", name, err)
	}
	return kept, nil
}

func (f Files) holdsContent(name string) (holds bool) {
	if strings.HasPrefix(standardStreams.Replace(name), "/dev/fd/") || strings.HasPrefix(name, "/proc/") {
		return false
	}
	_ = f.with(name, func(sys system) error { // the write that follows reports a bad name
		info, err := sys.Stat(name)
		holds = err == nil && info.Mode().IsRegular() && info.Size() > 0
		return nil
	})
	return holds
}

// shiftIn makes a draft the first copy of a name.
func shiftIn(sys system, draft, name string, most int) (Kept, error) {
	numbered := func(n int) string { return fmt.Sprintf("%s.%d", name, n) }
	kept := Kept{Name: numbered(1)}
	for {
		if _, err := sys.Lstat(numbered(kept.Moved + 1)); err != nil {
			break
		}
		if kept.Moved+1 == most {
			kept.Dropped = numbered(most)
			break
		}
		kept.Moved++
	}
	for n := kept.Moved; n > 0; n-- {
		if err := sys.Rename(numbered(n), numbered(n+1)); err != nil {
			return kept, err
		}
	}
	return kept, sys.Rename(draft, kept.Name)
}
