// Package audit records who logged in, and who changed what from where.
package audit

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"isrsh/internal/account"
	"isrsh/internal/event"
	"isrsh/internal/store/state"
)

const (
	changesFile = "logs/audit.jsonl"
	// noiseFile has logins and refusals. Anyone can cause those, so they must not push out a change.
	noiseFile = "logs/audit-noise.jsonl"
	refused   = "refused: "
)

// Entry is one thing that a user did or tried.
type Entry struct {
	Time time.Time `json:"time"`
	User string    `json:"user"`
	From string    `json:"from"`
	// Action is a command without its secrets, or "login".
	Action  string `json:"action"`
	Outcome string `json:"outcome"`
}

// record is an entry as it is stored.
type record struct {
	Entry
	// Sequence orders the two files; times would not, as the clock can be set. The first release stored none.
	Sequence uint64 `json:"sequence,omitempty"`
	noisy    bool
}

// Log is the audit log of one switch.
type Log struct {
	now            func() time.Time
	changes, noise *state.Journal[record]
	events         *event.Log

	mu      sync.Mutex
	entries event.Recent[Entry]
	last    uint64
}

// Open reads the log in a folder, which may be nil.
func Open(folder *state.Folder, now func() time.Time, events *event.Log) (l *Log, err error) {
	l = &Log{now: now, events: events}
	var records, noise []record
	if l.changes, records, err = state.OpenJournal[record](folder, changesFile); err != nil {
		return nil, err
	}
	if l.noise, noise, err = state.OpenJournal[record](folder, noiseFile); err != nil {
		return nil, errors.Join(err, l.changes.Close())
	}
	for i := range records {
		r := &records[i]
		l.last = max(l.last, r.Sequence)
		r.Sequence, r.noisy = l.last, r.Action == "login" || strings.HasPrefix(r.Outcome, refused)
	}
	for _, r := range noise {
		r.noisy = true
		records = append(records, r)
	}
	slices.SortStableFunc(records, func(a, b record) int { return cmp.Compare(a.Sequence, b.Sequence) })
	for _, r := range records {
		l.entries.Restore(r.Entry, r.noisy)
		l.last = r.Sequence
	}
	l.changes.OnGap(l.gapMarker("changes"))
	l.noise.OnGap(l.gapMarker("logins and refusals"))
	return l, nil
}

func (l *Log) gapMarker(of string) func(state.Gap) {
	tell := l.events.GapMarker("the stored audit log of " + of)
	return func(gap state.Gap) {
		fate := " could not be stored"
		if gap.Late {
			fate = " waited for the disk, and none is lost"
		}
		l.add(account.User{Name: "isrsh", Via: "disk"}, "gap in the log of "+of, gap.Describe(l.now())+fate, false)
		tell(gap)
	}
}

// Add records an action. One whose outcome starts with "refused: " counts as noise.
func (l *Log) Add(user account.User, action, outcome string) {
	l.add(user, action, outcome, strings.HasPrefix(outcome, refused))
}

func (l *Log) add(user account.User, action, outcome string, noisy bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	entry, journal := Entry{l.now().Truncate(time.Second), user.Name, user.From(), action, outcome}, l.changes
	if noisy {
		entry.User, entry.Action, entry.Outcome = event.ClipNoise(user.Name), event.ClipNoise(action), event.ClipNoise(outcome)
		journal = l.noise
	}
	l.last++
	l.entries.Add(entry, noisy)
	_ = journal.Append(record{Entry: entry, Sequence: l.last}) // a full disk must not lock everyone out; the folder reports it
}

// AddAccess records a login, or an attempt at one or at enable that was refused, also as an event.
func (l *Log) AddAccess(user account.User, action string, refusal error) {
	kind, outcome := event.Login, "done"
	if refusal != nil {
		kind, outcome = event.LoginFailed, refused+refusal.Error()
	}
	l.add(user, action, outcome, true)
	l.events.AddAbout(kind, event.Subject{Source: user.Name}, fmt.Sprintf("%s by %s from %s: %s", action, user.Name, user.From(), outcome))
}

// Entries returns what the log holds, oldest first. The caller must not change it.
func (l *Log) Entries() []Entry {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.entries.All()
}

// Close ends the log.
func (l *Log) Close() error { return errors.Join(l.changes.Close(), l.noise.Close()) }
