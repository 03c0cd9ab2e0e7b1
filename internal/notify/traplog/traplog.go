// Package traplog keeps the latest notifications that other devices sent.
package traplog

import (
	"slices"
	"sync"

	"isrsh/internal/store/state"
	"isrsh/traps"
)

// maxBytes bounds the log by size, since one notification may fill a whole datagram.
const maxBytes = 32 << 20

// Log is the trap log.
type Log struct {
	journal *state.Journal[traps.Notification]

	mu      sync.Mutex
	entries []traps.Notification
	bytes   int
}

// Open reads what an earlier run left.
func Open(folder *state.Folder) (*Log, error) {
	journal, earlier, err := state.OpenJournal[traps.Notification](folder, "logs/traps.jsonl")
	if err != nil {
		return nil, err
	}
	l := &Log{journal: journal}
	for _, n := range earlier {
		l.keep(n)
	}
	return l, nil
}

// OnGap has mark called for the notifications that could not be stored.
func (l *Log) OnGap(mark func(state.Gap)) { l.journal.OnGap(mark) }

// size is about what n takes in memory.
func size(n traps.Notification) int {
	bytes := 256 + len(n.OID)
	for _, v := range n.Variables {
		bytes += 128 + len(v.OID) + len(v.Value)
	}
	return bytes
}

func (l *Log) keep(n traps.Notification) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.entries, l.bytes = append(l.entries, n), l.bytes+size(n)
	for l.bytes > maxBytes {
		l.bytes -= size(l.entries[0])
		l.entries[0], l.entries = traps.Notification{}, l.entries[1:]
	}
}

// Add records a notification. If that cannot be stored, it waits in memory.
func (l *Log) Add(n traps.Notification) error {
	l.keep(n)
	return l.journal.Append(n)
}

// Entries returns a copy of the log, oldest first.
func (l *Log) Entries() []traps.Notification {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.entries)
}

// Close ends the journal.
func (l *Log) Close() error { return l.journal.Close() }
