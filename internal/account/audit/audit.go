// Package audit records who logged in, and who changed what from where.
package audit

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"isrsh/internal/account"
	"isrsh/internal/event"
	"isrsh/internal/store/state"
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
	events  *event.Log

	mu      sync.Mutex
	entries []Entry
}

// Open reads the log in a folder, which may be nil.
func Open(folder *state.Folder, now func() time.Time, events *event.Log) (*Log, error) {
	journal, entries, err := state.OpenJournal[Entry](folder, "logs/audit.jsonl")
	if err != nil {
		return nil, err
	}
	return &Log{now: now, journal: journal, events: events, entries: entries}, nil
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

// AddAccess records a login, or an attempt at one or at enable that was refused, also as an event.
func (l *Log) AddAccess(user account.User, action string, refusal error) {
	kind, outcome := event.Login, "done"
	if refusal != nil {
		kind, outcome = event.LoginFailed, "refused: "+refusal.Error()
	}
	l.Add(user, action, outcome)
	l.events.AddAbout(kind, event.Subject{Source: user.Name}, fmt.Sprintf("%s by %s from %s: %s", action, user.Name, user.From(), outcome))
}

// Entries returns what the log holds, oldest first. The caller must not change it.
func (l *Log) Entries() []Entry {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clip(l.entries)
}

// Close ends the log.
func (l *Log) Close() error { return l.journal.Close() }
