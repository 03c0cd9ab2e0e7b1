package image

import (
	"errors"
	"fmt"
	"slices"

	"isrsh/internal/ib/mad"
)

// Bank is the place for one image. An empty one has no Version.
type Bank struct {
	Image
	// File is in the state folder. The factory image has none, nor has any when nothing is stored.
	File string `json:"-" toml:"file,omitempty"`
	// Fault says why the image failed its check.
	Fault string `json:"fault,omitempty" toml:"fault,omitempty"`
}

// IsEmpty reports a bank that was never filled.
func (b Bank) IsEmpty() bool { return b.Version == "" }

// IsFactory reports the image that the switch came with.
func (b Bank) IsFactory() bool { return !b.IsEmpty() && b.SHA256 == "" }

// Step is a change of one chip's firmware.
type Step struct {
	Chip mad.GUID  `toml:"chip"`
	From mad.Flash `toml:"from"`
	To   mad.Flash `toml:"to"`
}

// Shelf is the two banks of one kind.
type Shelf struct {
	Banks [2]Bank `toml:"banks"`
	// Active runs now, and Next after a reload.
	Active int `toml:"active"`
	Next   int `toml:"next"`

	// Firmware only. Pending waits for a reload. Applied is what making the active bank active
	// meant for the chips, and Unfinished tells that some may not have followed yet.
	Pending    []Step `toml:"pending,omitempty"`
	Applied    []Step `toml:"applied,omitempty"`
	Unfinished bool   `toml:"unfinished,omitempty"`
}

// BankName is what users call a bank.
func BankName(bank int) string { return string(rune('A' + bank)) }

func factoryShelf(kind Kind) Shelf {
	return Shelf{Banks: [2]Bank{{Image: Image{Header: factory(kind)}}}}
}

// Running returns the active bank's image.
func (s Shelf) Running() Image { return s.Banks[s.Active].Image }

// Waits reports whether an update waits for a reload.
func (s Shelf) Waits() bool { return s.Next != s.Active || len(s.Pending) > 0 }

func (s *Shelf) cancel() { s.Next, s.Pending = s.Active, nil }

// stage makes an image the next. One that is there already keeps its bank, so
// that updating module after module does not cost the image to go back to.
func (s *Shelf) stage(bank Bank, steps []Step) {
	if s.Banks[s.Next].SHA256 != bank.SHA256 {
		s.Pending = nil
	}
	if s.Next = s.Active; s.Running().SHA256 != bank.SHA256 {
		s.Next = 1 - s.Active
	}
	s.Banks[s.Next], s.Pending = bank, merge(s.Pending, steps)
}

func merge(earlier, later []Step) []Step {
	return append(slices.DeleteFunc(slices.Clone(earlier), func(old Step) bool {
		return slices.ContainsFunc(later, func(step Step) bool { return step.Chip == old.Chip })
	}), later...)
}

func (s *Shelf) activate() {
	if s.Next != s.Active {
		s.Applied = nil
	}
	s.Applied, s.Unfinished = merge(s.Applied, s.Pending), len(s.Pending) > 0
	s.Active, s.Pending = s.Next, nil
}

// turnBack makes the idle bank the next, with each chip headed for what it had before.
func (s *Shelf) turnBack() error {
	switch idle := s.Banks[1-s.Active]; {
	case idle.IsEmpty():
		return errors.New("there is no earlier image to go back to")
	case idle.Fault != "":
		return fmt.Errorf("%s in bank %s failed its check: %s", idle.Version, BankName(1-s.Active), idle.Fault)
	}
	s.Next, s.Pending = 1-s.Active, nil
	for _, step := range s.Applied {
		s.Pending = append(s.Pending, Step{step.Chip, step.To, step.From})
	}
	return nil
}
