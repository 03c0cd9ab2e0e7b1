package image

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"regexp"
	"slices"
	"sync/atomic"

	"isrsh/internal/event"
	"isrsh/internal/store/state"
)

const (
	recordFile    = "images.toml"
	recordFormat  = 1
	recordComment = "The two banks for software, and the two for firmware."
	imageFolder   = "images"
)

// Each image gets a file of a new name, so that replacing the record fills a bank in one step.
var filePattern = regexp.MustCompile(`^` + imageFolder + `/(software|firmware)-[A-Z2-7]{8}\.img$`)

type record struct {
	Format int `toml:"format"`
	// Latest has the kinds that the last activation changed.
	Latest   []Kind `toml:"latest,omitempty"`
	Software Shelf  `toml:"software"`
	Firmware Shelf  `toml:"firmware"`
}

func (r *record) shelf(kind Kind) *Shelf {
	if kind == Firmware {
		return &r.Firmware
	}
	return &r.Software
}

// Store is the banks of one switch. Anyone may read it at any time; the caller lets one change through at a time.
type Store struct {
	folder  *state.Folder
	events  *event.Log
	current atomic.Pointer[record]
}

func (s Shelf) isSound() bool {
	for _, bank := range []int{s.Active, s.Next} {
		if bank < 0 || bank >= len(s.Banks) || s.Banks[bank].IsEmpty() {
			return false
		}
	}
	return !slices.ContainsFunc(s.Banks[:], func(b Bank) bool { return b.File != "" && !filePattern.MatchString(b.File) })
}

// Shelf returns the banks of one kind.
func (s *Store) Shelf(kind Kind) Shelf { return *s.current.Load().shelf(kind) }

// commit stores a record, and only then lets it count.
func (s *Store) commit(r record) error {
	r.Format = recordFormat
	err := s.folder.WriteTOML(recordFile, recordComment, r)
	if err == nil {
		s.current.Store(&r)
	}
	s.discardStrays()
	return err
}

func (s *Store) discardStrays() {
	if s.folder == nil {
		return
	}
	r := s.current.Load()
	entries, _ := os.ReadDir(s.folder.Path(imageFolder)) // there is none before the first update
	for _, entry := range entries {
		name := path.Join(imageFolder, entry.Name())
		inUse := slices.ContainsFunc(append(r.Software.Banks[:2:2], r.Firmware.Banks[:]...), func(b Bank) bool { return b.File == name })
		if filePattern.MatchString(name) && !inUse {
			s.folder.Discard(name)
		}
	}
}

// Update fetches an image into a bank, for the next Boot, and returns the path that it came from.
// Plan says what firmware means for the chips. A failure leaves both banks as they were.
func (s *Store) Update(ctx context.Context, kind Kind, request Request, plan func(Header) []Step) (from string, err error) {
	var bank Bank
	if s.folder != nil {
		bank.File = fmt.Sprintf("%s/%s-%s.img", imageFolder, kind, rand.Text()[:8])
	}
	err = s.folder.Stream(bank.File, func(w io.Writer) error {
		bank.Image, from, err = request.fetch(ctx, w)
		return err
	})
	r := *s.current.Load()
	if err == nil {
		r.shelf(kind).stage(bank, plan(bank.Header))
		err = s.commit(r)
	}
	if errors.Is(err, context.Canceled) {
		err = cmp.Or(context.Cause(ctx), err)
	}
	if err != nil {
		s.events.Add(event.UpdateFailed, fmt.Sprintf("the update of the %s failed: %v", kind, err))
		return "", err
	}
	s.events.Add(event.ImageStored, fmt.Sprintf("%s %s from %s is in bank %s", kind, bank.Version, from, BankName(r.shelf(kind).Next)))
	return from, nil
}

// check reads a bank's file anew, and notes in the bank what is wrong with it.
func (s *Store) check(bank *Bank) (sound bool) {
	if bank.File == "" {
		return !bank.IsEmpty()
	}
	file, err := os.Open(s.folder.Path(bank.File))
	if err == nil {
		defer file.Close()
		var found Image
		if found, err = Read(file, nil); err == nil && found.SHA256 != bank.SHA256 {
			err = errors.New("its file holds another image")
		}
	}
	if bank.Fault = ""; errors.Is(err, os.ErrNotExist) {
		bank.Fault = "its file is missing"
	} else if err != nil {
		bank.Fault = err.Error()
	}
	return err == nil
}
