// Package handedit tells of what happened to config.toml while the switch was
// stopped, and keeps an alarm for each edit that has weakened its security.
package handedit

import (
	"fmt"
	"slices"
	"strings"

	"isrsh/internal/config"
	"isrsh/internal/event"
)

// keyFormat is an alarm's key. It is all that is stored: the two revisions tell the rest.
const keyFormat = "revisions %d %d"

// maxListed bounds the weakenings that one message spells out.
const maxListed = 8

// edit is a hand edit that has an alarm.
type edit struct {
	before, edited *config.Revision
	weakenings     []weakening
	// mended is set while only a revision on trial mends it, so that the undo brings the alarm back.
	mended  bool
	release func()
}

type watcher struct {
	store *config.Store
	log   *event.Log
	edits []*edit
}

// Watch records what the store found when it was opened, and returns that as
// warnings. It then clears each alarm once it is mended. Call it before the store's Resume.
func Watch(store *config.Store, log *event.Log) (warnings []string) {
	w, found := &watcher{store: store, log: log}, store.Found()
	w.resume()
	if found.Warning != "" {
		log.Add(event.ConfigMismatch, found.Warning)
		warnings = append(warnings, found.Warning)
	}
	if found.Lost > 0 {
		// Nothing tells what the revision had changed, so only a person can end this alarm.
		log.Raise(event.ConfigLost, event.Subject{Key: fmt.Sprint("revision ", found.Lost), Source: "config.toml"}, fmt.Sprintf(
			`revision %d is lost, and older settings are in force, which may bring back earlier or factory passwords; check them, then give "alarm clear"`, found.Lost))
	}
	if r := found.Edited; r != nil {
		log.AddBy(event.ConfigChanged, r.Author, fmt.Sprintf("revision %d by %s: %s", r.Number, r.Author, r.Summary))
		// A first file, written by hand, has nothing better to go back to.
		if found.Before != nil && found.Before.Number > 0 {
			if e := w.add(found.Before, r); e != nil {
				log.Raise(event.ConfigWeakened, e.subject(), e.message(e.weakenings))
			}
		}
	}
	w.follow(store.Current())
	for _, a := range log.Alarms() {
		if a.Kind == event.ConfigWeakened || a.Kind == event.ConfigLost {
			warnings = append(warnings, a.Message)
		}
	}
	// Once the edit is in the history, no later start would find it again.
	log.Flush()
	store.Watch(func(a config.Applied) { w.follow(a.Revision) })
	return warnings
}

func (w *watcher) alarms() []event.Alarm {
	return slices.DeleteFunc(w.log.Alarms(), func(a event.Alarm) bool { return a.Kind != event.ConfigWeakened })
}

// resume takes up the alarms of earlier starts. One whose revisions cannot be read stands until it is cleared by hand.
func (w *watcher) resume() {
	for _, a := range w.alarms() {
		var from, to int
		if _, err := fmt.Sscanf(a.Key, keyFormat, &from, &to); err != nil {
			continue
		}
		before, errBefore := w.store.Revision(from)
		edited, errEdited := w.store.Revision(to)
		// The disk may have refused the edit, and the file have been put right since.
		if to > w.store.Current().Number || errBefore == nil && errEdited == nil && w.add(before, edited) == nil {
			w.log.Clear(a.Kind, a.Key, "the edit of config.toml has been taken back")
		}
	}
}

// add returns nil for an edit that weakens nothing.
func (w *watcher) add(before, edited *config.Revision) *edit {
	e := &edit{before: before, edited: edited, weakenings: weakenings(before.Config, edited.Config)}
	// To put back what an earlier edit has changed is a mending.
	e.weakenings = slices.DeleteFunc(e.weakenings, func(k weakening) bool {
		return slices.ContainsFunc(w.edits, func(earlier *edit) bool {
			return earlier.edited.Number < edited.Number && earlier.before.Config.Holds(k.Edit) && !earlier.edited.Config.Holds(k.Edit)
		})
	})
	if len(e.weakenings) == 0 {
		return nil
	}
	if !slices.ContainsFunc(w.edits, func(other *edit) bool { return other.subject() == e.subject() }) {
		e.release = w.store.Keep(before.Number, edited.Number)
		w.edits = append(w.edits, e)
	}
	return e
}

func (w *watcher) follow(now *config.Revision) {
	w.edits = slices.DeleteFunc(w.edits, func(e *edit) bool {
		goesOn := w.followEdit(e, now)
		if !goesOn {
			e.release()
		}
		return !goesOn
	})
}

// followEdit brings an edit's alarm up to date, and reports whether there may be more to do.
func (w *watcher) followEdit(e *edit, now *config.Revision) bool {
	about := e.subject()
	left := slices.DeleteFunc(slices.Clone(e.weakenings), func(k weakening) bool { return k.isMended(e.edited.Config, now.Config) })
	if len(left) == 0 {
		cleared := w.log.Clear(event.ConfigWeakened, about.Key, fmt.Sprintf("revision %d mends what the edit of config.toml in revision %d had weakened", now.Number, e.edited.Number))
		e.mended = e.mended || cleared
		return e.mended && now.Trial != nil
	}
	if e.mended {
		e.mended = false
		w.log.Raise(event.ConfigWeakened, about, e.message(left))
	}
	w.log.Restate(event.ConfigWeakened, about, true, e.message(left))
	// An alarm that was cleared by hand accepts the edit.
	return slices.ContainsFunc(w.alarms(), func(a event.Alarm) bool { return a.Key == about.Key })
}

func (e *edit) subject() event.Subject {
	return event.Subject{Key: fmt.Sprintf(keyFormat, e.before.Number, e.edited.Number), Source: "config.toml"}
}

func (e *edit) message(left []weakening) string {
	var list []string
	for _, k := range left[:min(len(left), maxListed)] {
		list = append(list, k.what)
	}
	if more := len(left) - len(list); more > 0 {
		list = append(list, fmt.Sprintf("and %d more", more))
	}
	return fmt.Sprintf(`config.toml was edited while the switch was stopped, and %s; "config rollback %d" goes back to revision %[2]d`, strings.Join(list, ", "), e.before.Number)
}
