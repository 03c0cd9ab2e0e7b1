// Package audit records who logged in, and who changed what from where.
package audit

import (
	"slices"
	"sync"
	"time"

	"isrsh/internal/account"
	"isrsh/internal/state"
)

// kept is how many entries the log holds at least.
const kept = 10_000

// Entry is one thing that a user did or tried.
type Entry struct {
	Time time.Time `json:"time"`
	User string    `json:"user"`
	From string    `json:"from"`
	// Action is a command without its secrets, or "login".
	Action  string `json:"action"`
	Outcome string `json:"outcome"`
}

// Log is the audit log of one switch.
type Log struct {
	now     func() time.Time
	journal *state.Journal[Entry]

	mu      sync.Mutex
	entries []Entry
}

// Open reads the log in a folder, which may be nil.
func Open(folder *state.Folder, now func() time.Time) (*Log, error) {
	journal, entries, err := state.OpenJournal[Entry](folder, "logs/audit.jsonl")
	if err != nil {
		return nil, err
	}
	return &Log{now: now, journal: journal, entries: entries}, nil
}

// Add records an action.
func (l *Log) Add(user account.User, action, outcome string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	entry := Entry{l.now().Truncate(time.Second), user.Name, user.From(), action, outcome}
	if len(l.entries) >= 2*kept {
		l.entries = slices.Clone(l.entries[len(l.entries)-kept:])
	}
	l.entries = append(l.entries, entry)
	_ = l.journal.Append(entry) // a full disk must not lock everyone out
}

// Entries returns what the log holds, oldest first. The caller must not change it.
func (l *Log) Entries() []Entry {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clip(l.entries)
}

// Close ends the log.
func (l *Log) Close() error { return l.journal.Close() }
