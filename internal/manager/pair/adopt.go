package pair

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"isrsh/internal/config"
	"isrsh/internal/event"
)

// authorPrefix marks the revisions that came from a peer.
const authorPrefix = "peer "

// trialMargin lets the master undo a trial before its standby would.
const trialMargin = 2 * time.Second

var errOvertaken = errors.New("the settings were changed here meanwhile")

// adopt makes a peer's newer settings ours, as a revision.
func (p *Pair) adopt(from status, o offer) error {
	wanted, err := config.ReadBackup("the settings of "+from.Name, o.Settings)
	if err != nil {
		return err
	}
	before, own := p.stamped, p.record.stamp
	// The undo of a trial that the peer has confirmed is nobody's work.
	onlyUndid := p.record.Undone != nil && from.Version.includes(p.record.Undone)
	p.record.Coming = &stamp{Digest: from.Digest, Version: from.Version, Overruled: o.Overruled}
	defer func() { p.record.Coming = nil }()
	if err := p.options.Folder.WriteTOML(recordFile, recordComment, p.record); err != nil {
		return err
	}
	if err := p.commit(from, o, wanted); err != nil {
		return err
	}
	p.stamped = nil
	p.restamp()
	if i := slices.IndexFunc(o.Overruled, func(lost overruling) bool { return lost.Version == own.Version.String() }); i >= 0 && !onlyUndid {
		p.reportLoss(before, wanted, from, o.Overruled[i].Related)
	}
	return nil
}

// commit also follows the peer's commit confirmed, so that a master which dies in a trial leaves it to be undone.
func (p *Pair) commit(from status, o offer, wanted config.Config) error {
	store, seen := p.options.Config, p.stamped.Config
	take := func(wanted config.Config, trial time.Duration) error {
		applied, err := store.Commit(config.Proposal{
			Author: authorPrefix + from.Name, Summary: fmt.Sprintf("follow its revision %d by %s", o.Revision, o.Author),
			Edits: config.EditsTo(config.Fabric, seen, wanted), ConfirmWithin: trial,
			Guard: func(before, _ config.Config) error {
				if !config.SameIn(config.Fabric, before, seen) {
					return errOvertaken
				}
				return nil
			},
		})
		if err == nil {
			seen = applied.Revision.Config
		}
		return err
	}
	trial := p.stamped.Trial
	if o.BeforeTrial != "" && trial == nil {
		before, err := config.ReadBackup("the settings of "+from.Name, o.BeforeTrial)
		if err == nil {
			err = take(before, 0)
		}
		if err != nil {
			return err
		}
		return take(wanted, o.TrialLeft+trialMargin)
	}
	if err := take(wanted, 0); err != nil || trial == nil || o.BeforeTrial != "" {
		return err
	}
	// The peer has confirmed or undone it. A trial of this switch's own settings is none of its business.
	if tried, err := store.Revision(trial.Revision); err == nil && (strings.HasPrefix(tried.Author, authorPrefix) || p.shared.trial != nil && p.isOnlyOfFabric(tried)) {
		_, _ = store.Confirm() // it may have run out this moment
	}
	return nil
}

func (p *Pair) isOnlyOfFabric(r *config.Revision) bool {
	before, err := p.options.Config.Revision(r.Number - 1)
	return err == nil && config.SameIn(config.Own, before.Config, r.Config)
}

const lostKey = "own"

// reportLoss raises the alarm for overruled settings. A new peer has lost nothing if it only lacked what the other has.
func (p *Pair) reportLoss(lost *config.Revision, now config.Config, winner status, related bool) {
	changes := slices.DeleteFunc(config.Diff(lost.Config, now), func(c config.Change) bool {
		return c.Decl.Scope != config.Fabric || !related && c.Old == ""
	})
	if len(changes) == 0 {
		return
	}
	name := p.options.Local.Standing().Name
	message := fmt.Sprintf("%s and %s had different fabric settings from a time apart; those of %s hold, and those of %s remain there as revision %d (config compare %d)",
		winner.Name, name, winner.Name, name, lost.Number, lost.Number)
	about := event.Subject{Key: lostKey, Source: name}
	p.options.Events.Raise(event.PairConflict, about, message)
	p.options.Events.Restate(event.PairConflict, about, false, message)
	p.record.Lost = lost.Number
	p.keep()
	p.keepOverruled()
}

// keepOverruled spares the lost revision from being dropped with the old ones.
func (p *Pair) keepOverruled() {
	p.release()
	p.release = func() {}
	if p.record.Lost != 0 {
		p.release = p.options.Config.Keep(p.record.Lost)
	}
}

// lostAlarm returns the text of reportLoss's alarm, while that stands.
func (p *Pair) lostAlarm() string {
	if p.record.Lost == 0 {
		return ""
	}
	for _, a := range p.options.Events.Alarms() {
		if a.Kind == event.PairConflict && a.Key == lostKey {
			return a.Message
		}
	}
	p.record.Lost = 0
	p.keep()
	p.keepOverruled()
	return ""
}

// mirror raises a peer's alarm once here too, since people watch the master.
func (p *Pair) mirror(peer status) {
	if peer.Lost == "" || slices.Contains(p.record.Told, peer.Lost) {
		return
	}
	about := event.Subject{Key: peer.ID, Source: peer.Name}
	p.options.Events.Raise(event.PairConflict, about, peer.Lost)
	p.options.Events.Restate(event.PairConflict, about, false, peer.Lost)
	p.record.Told = remember(p.record.Told, peer.Lost)
	p.keep()
}
