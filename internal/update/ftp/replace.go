package ftp

import (
	"fmt"
	"slices"
	"sync"
)

// Copies is how many earlier files of one name are kept, as NAME.1 and up.
const Copies = 9

// Replaced tells what an upload did to the files that were there.
type Replaced struct {
	// Kept is where the file of the same name is now, or "" if there was none.
	Kept string
	// Moved is how many older copies went up by one number.
	Moved int
	// Dropped is the oldest copy, if there was no number left for it. Stray is where it is, if it could not be deleted.
	Dropped, Stray string
}

// replacing keeps two uploads from renaming the same files at once.
var replacing sync.Mutex

type move struct{ from, to string }

// replace gives a draft its name. It renames only to names that are free, so
// that no server destroys a file, and takes all back if one rename is refused.
func (c *connection) replace(draft, name string, tellsSizes bool) (r Replaced, err error) {
	replacing.Lock()
	defer replacing.Unlock()
	aside := draft + ".old"
	moves := []move{{draft, name}}
	for n := 1; n <= Copies+1; n++ {
		next := move{moves[n-1].to, fmt.Sprintf("%s.%d", name, n)}
		taken, err := c.exists(next.from, aside, tellsSizes)
		if err != nil {
			return r, err
		}
		if !taken {
			break
		}
		if n > Copies {
			r.Dropped, next.to = next.from, aside
		}
		moves = append(moves, next)
	}
	if len(moves) > 1 {
		r.Kept, r.Moved = moves[1].to, min(len(moves)-2, Copies-1)
	}
	for i, m := range slices.Backward(moves) {
		if err := c.Rename(m.from, m.to); err != nil {
			return Replaced{}, c.takeBack(moves[i+1:], m, name, err)
		}
	}
	if r.Dropped != "" && c.Delete(aside) != nil {
		r.Stray = aside
	}
	return r, nil
}

// takeBack undoes the renames that were made, the latest first, and words the failure of another.
func (c *connection) takeBack(made []move, failed move, name string, cause error) error {
	what := fmt.Sprintf("cannot rename %s to %s", failed.from, failed.to)
	if failed.to == name {
		what = "cannot rename the new copy to " + name
	}
	err := c.failed(what, cause)
	if !refused(cause) && len(made) == 0 {
		return fmt.Errorf("%w; the server may have done so all the same", err)
	}
	for _, m := range made {
		// After a rename that got no answer, the old name may be in use again.
		if !refused(cause) || c.Rename(m.to, m.from) != nil {
			return fmt.Errorf("%w; what was %s is now %s", err, m.from, m.to)
		}
	}
	return fmt.Errorf("%w; no file was changed. An upload needs permission to rename", err)
}

// exists goes by a file's size. A server that tells none is asked to rename the file to a spare name and back.
func (c *connection) exists(name, spare string, tellsSizes bool) (bool, error) {
	if tellsSizes {
		size, err := c.size(name)
		return size >= 0, err
	}
	if err := c.Rename(name, spare); refused(err) {
		return false, nil
	} else if err != nil {
		return false, c.failed(fmt.Sprintf("looking for %s, which may now be %s", name, spare), err)
	}
	if err := c.Rename(spare, name); err != nil {
		return true, c.failed(fmt.Sprintf("%s is now %s, and cannot be renamed back", name, spare), err)
	}
	return true, nil
}
