package config

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"isrsh/internal/store/state"
	"isrsh/internal/text/textfile"
)

const editSummary = currentFile + " was edited"

// Start is what Open found.
type Start struct {
	// Warning, if set, says how config.toml fell short of the history, and what was done about it.
	Warning string
	// Lost is the newest revision if it is damaged and config.toml has no copy of it either, or else 0.
	Lost int
	// Edited is the revision that a hand edit has become, or nil. Before is the one that it follows.
	Edited, Before *Revision
}

// Open reads the stored configuration, and writes nothing. Revisions get their time from now.
func Open(folder *state.Folder, now func() time.Time) (*Store, error) {
	s := &Store{folder: folder, now: now, changedIn: map[entryName]*Revision{}, kept: map[int]int{}, damaged: -1, told: make(chan struct{})}
	close(s.told)
	s.history = map[int]*Revision{0: {Summary: "factory settings"}}
	numbers, err := recordedNumbers(folder)
	if err != nil {
		return nil, err
	}
	current, err := readRevision(folder, currentFile)
	switch {
	case current != nil:
		current = s.adopt(current, numbers)
	case err != nil && (len(numbers) == 0 || !isBlank(folder.Path(currentFile))):
		return nil, err
	case len(numbers) == 0:
		current = s.history[0]
	case err != nil:
		current, err = s.restore("empty", numbers)
	default:
		current, err = s.restore("missing", numbers)
	}
	if err != nil {
		return nil, err
	}
	if current.Number > 0 {
		s.history[current.Number] = current
	}
	s.current.Store(current)
	return s, nil
}

// Found tells what was amiss with config.toml when the store was opened.
func (s *Store) Found() Start { return s.found }

// recordedNumbers lists the revisions that have a file, newest first.
func recordedNumbers(folder *state.Folder) (numbers []int, err error) {
	names, err := folder.List("revisions")
	for _, name := range names {
		if number, err := strconv.ParseInt(strings.TrimSuffix(name, ".toml"), 10, 32); err == nil && number > 0 && revisionFile(int(number)) == "revisions/"+name {
			numbers = append(numbers, int(number))
		}
	}
	slices.Sort(numbers)
	slices.Reverse(numbers)
	return numbers, err
}

// isBlank reports a file of nothing but comments, white space and the NULs that a power cut leaves.
func isBlank(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, textfile.ListLimit+1))
	if err != nil || len(content) > textfile.ListLimit {
		return false
	}
	text, err := textfile.Read(path, bytes.NewReader(content), textfile.ListLimit)
	if err != nil {
		text, err = textfile.Read(path, bytes.NewReader(bytes.ReplaceAll(content, []byte{0}, nil)), textfile.ListLimit)
	}
	for _, line := range textfile.Lines(text) {
		if line != "" && line[0] != '#' {
			return false
		}
	}
	return err == nil
}

// newestReadable returns nil if none is, and the fault of the newest one if that is not.
func (s *Store) newestReadable(numbers []int) (newest *Revision, fault error) {
	for _, number := range numbers {
		r, err := readRevision(s.folder, revisionFile(number))
		if r != nil {
			r.Number = number
			return r, fault
		}
		if fault == nil {
			fault = err
		}
	}
	return nil, fault
}

// restore returns the revision that stands in for a config.toml that is missing or empty.
func (s *Store) restore(how string, numbers []int) (*Revision, error) {
	r, fault := s.newestReadable(numbers)
	// The power cut that emptied config.toml may also have taken back the naming of the draft.
	if draft, _ := readRevision(s.folder, draftFile); draft != nil && (draft.Number > numbers[0] || confirms(draft, r)) {
		r, numbers = draft, []int{draft.Number}
		s.recordLater(draft)
	}
	if r == nil {
		return nil, fmt.Errorf("%s is %s, and no revision can be read in its place: %w; move revisions/ and the file away to start with factory settings",
			s.folder.Path(currentFile), how, fault)
	}
	s.stale = true
	if r.Number == numbers[0] {
		s.found.Warning = fmt.Sprintf("%s is %s; revision %d, the newest, is in force", currentFile, how, r.Number)
		return r, nil
	}
	s.found.Lost = numbers[0]
	s.found.Warning = fmt.Sprintf("%s is %s; the settings of revision %d, the newest that can be read, are in force as revision %d (%v)", currentFile, how, r.Number, numbers[0]+1, fault)
	r = s.ownRevision(numbers[0]+1, fmt.Sprintf("restore revision %d, since %s was %s", r.Number, currentFile, how), r.Config, r.Trial)
	s.storeLater(r)
	return r, nil
}

// confirms reports whether a draft is the same revision as r, with its trial ended.
func confirms(draft, r *Revision) bool {
	return r != nil && draft.Number == r.Number && draft.Trial == nil && Same(draft.Config, r.Config, declared...)
}

func (s *Store) ownRevision(number int, summary string, c Config, trial *Trial) *Revision {
	return &Revision{number, s.now().Truncate(time.Second), ItsOwn, summary, c, trial}
}

// adopt returns the revision that config.toml stands for. If the file is not as it was last stored, that
// counts as a revision of its own after all others, so that no undo or rollback loses either unasked.
func (s *Store) adopt(file *Revision, numbers []int) *Revision {
	last, highest := s.lastStored(file, numbers)
	trial := file.Trial
	if last != nil && (file.Number < highest || file.Number == highest && last.Trial == nil) {
		trial = last.Trial // an older copy knows nothing of trials that began or ended since
	}
	var r *Revision
	switch {
	case last == nil && file.Number >= highest:
		return s.unchecked(file, highest)
	case last != nil && Same(last.Config, file.Config, declared...):
		r = s.unedited(file, last, trial, highest)
	default:
		r = s.ownRevision(max(file.Number, highest+1), editSummary, file.Config, trial)
		s.recordLater(r)
		s.found.Edited, s.found.Before = r, last
	}
	if file.Number < highest && (last == nil || last.Number < highest) {
		s.found.Lost = highest
	}
	s.found.Warning = s.describeLag(file, last, r, highest)
	return r
}

// describeLag says how config.toml, which has become r, lags behind the history; or nothing.
func (s *Store) describeLag(file, last, r *Revision, highest int) string {
	if file.Number >= highest {
		return ""
	}
	// An edited file keeps its number until the next change, so it lags with good reason unless it is that revision again.
	if last != nil && last.Author == ItsOwn && last.Summary == editSummary {
		if old, _ := readRevision(s.folder, revisionFile(file.Number)); old == nil || r.Number == highest || !Same(old.Config, file.Config, declared...) {
			return ""
		}
	}
	lag := fmt.Sprintf("is a copy of revision %d", file.Number)
	if file.Number == 0 {
		lag = "names no revision"
	}
	if r.Number == highest {
		return fmt.Sprintf("%s %s, but has the settings of revision %d, the newest, which is in force", currentFile, lag, highest)
	}
	return fmt.Sprintf("%s %s, but the newest is %d; the file is in force as revision %d, and \"config rollback %[3]d\" goes back", currentFile, lag, highest, r.Number)
}

// lastStored returns the revision to compare config.toml with, or nil if that cannot be known, and the highest number in use.
func (s *Store) lastStored(file *Revision, numbers []int) (last *Revision, highest int) {
	if len(numbers) > 0 {
		highest = numbers[0]
	}
	if file.Number > highest {
		// The process ended between writing config.toml and naming the draft.
		if draft, _ := readRevision(s.folder, draftFile); draft != nil && draft.Number == file.Number {
			s.recordLater(draft)
			s.history[draft.Number] = draft
			return draft, draft.Number
		}
	}
	if highest == 0 && file.Number == 0 {
		return s.history[0], 0
	}
	// A large file is slow to parse, and most often the two are the same.
	if file.Number == highest && s.haveSameBytes(currentFile, revisionFile(highest)) {
		return file, highest
	}
	last, _ = s.newestReadable(numbers)
	if last != nil && last.Number < highest && file.Number >= highest {
		return nil, highest
	}
	return last, highest
}

func (s *Store) haveSameBytes(a, b string) bool {
	first, errA := s.folder.Read(a)
	second, errB := s.folder.Read(b)
	return errA == nil && errB == nil && bytes.Equal(first, second)
}

// unchecked adopts a config.toml whose revision is damaged or gone from the history.
func (s *Store) unchecked(file *Revision, highest int) *Revision {
	if file.Number == highest {
		s.damaged = highest
	} else {
		s.recordLater(file)
	}
	return file
}

// unedited adopts a config.toml that has the settings of the last revision.
func (s *Store) unedited(file, last *Revision, trial *Trial, highest int) *Revision {
	r := *last
	r.Trial = trial
	switch {
	case file.Number > highest:
		return s.unchecked(file, highest)
	case last.Number < highest: // those after it are damaged, and keep their numbers
		r = *s.ownRevision(highest+1, editSummary, file.Config, trial)
	case (last.Trial == nil) == (trial == nil):
		return &r
	}
	s.recordLater(&r)
	return &r
}
