package pm

import (
	"slices"
	"sync"

	"isrsh/internal/store/state"
)

const maxEntries = 5000

// logbook is a log of bounded length that survives a restart.
type logbook[T any] struct {
	journal *state.Journal[T]
	mu      sync.Mutex
	entries []T
}

func openLogbook[T any](folder *state.Folder, name string) (*logbook[T], error) {
	journal, earlier, err := state.OpenJournal[T](folder, name)
	return &logbook[T]{journal: journal, entries: latest(earlier)}, err
}

func latest[T any](entries []T) []T { return entries[max(len(entries)-maxEntries, 0):] }

func (l *logbook[T]) add(entries ...T) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, entry := range latest(entries) {
		_ = l.journal.Append(entry) // a full disk must not stop the switch
	}
	l.entries = latest(append(l.entries, latest(entries)...))
}

func (l *logbook[T]) all() []T {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.entries)
}
