package state

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// newerError is about a file that a later release wrote. It is not damaged, and must be left alone.
type newerError struct{ error }

func (e newerError) Unwrap() error { return e.error }

// SetAside moves a file that the switch can do without out of the way, if reading it gave
// the error damage, and warns of the consequence. It returns only the error of a newer format.
func (f *Folder) SetAside(name string, damage error, consequence string) error {
	if damage == nil || f == nil || errors.As(damage, new(newerError)) {
		return damage
	}
	warning := fmt.Sprintf("%s is %s, and %s: %v", name, f.MoveAside(name), consequence, damage)
	h := &f.health
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.watcher.SetAside != nil {
		h.watcher.SetAside(warning)
	} else {
		h.setAside = append(h.setAside, warning)
	}
	return nil
}

// MoveAside gives a damaged file a name that is free, and returns words for what became of it.
func (f *Folder) MoveAside(name string) string {
	aside := name + ".damaged"
	for n := 2; f.Has(aside); n++ {
		aside = fmt.Sprintf("%s.damaged.%d", name, n)
	}
	if os.Rename(f.Path(name), f.Path(aside)) != nil {
		return "passed over"
	}
	return "set aside as " + filepath.Base(aside)
}
