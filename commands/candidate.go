package commands

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"isrsh/internal/account"
	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/text/textfile"
	"isrsh/shell"
)

// candidate is a set of changes that one login has made but not committed.
type candidate struct {
	base  config.Config
	edits []config.Edit
	// first is the first command that went into it, of so many.
	first    string
	commands int
	// atomic marks the candidate that holds a whole batch. A commit in that only sets the trial for the last.
	atomic bool
	trial  time.Duration
	// said has the warnings that its lines have given.
	said map[string]bool

	// folded is base with the first so many edits made. Folding is put off until a command looks.
	folded      config.Config
	foldedEdits int
}

// maxEdits is room for a name and a few other entries for each node of a full subnet.
const maxEdits = 250_000

func (k *candidate) add(command string, edits []config.Edit) error {
	if len(k.edits)+len(edits) > maxEdits {
		return fmt.Errorf("a candidate holds at most %d changes", maxEdits)
	}
	if k.commands++; k.commands == 1 {
		k.first = command
	}
	k.edits = append(k.edits, edits...)
	return nil
}

func (k *candidate) config() config.Config {
	k.folded, k.foldedEdits = k.folded.With(k.edits[k.foldedEdits:]...), len(k.edits)
	return k.folded
}

func (k *candidate) summary() string {
	if k.commands > 1 {
		return fmt.Sprintf("%s, and %d more", k.first, k.commands-1)
	}
	return k.first
}

func (l *login) openCandidate() {
	l.candidate = &candidate{said: map[string]bool{}}
	if l.Device != nil {
		now := l.Device.Config.Config()
		l.candidate.base, l.candidate.folded = now, now
	}
}

func (l *login) unfinished() error {
	if l.candidate != nil && !l.candidate.atomic {
		return errors.New("the candidate was not committed, and its changes are dropped")
	}
	return nil
}

var errNoCandidate = errors.New("no candidate is open: give begin first")

func candidateCommands() []*shell.Command {
	const day = 24 * 60 * 60
	return list(
		query("begin", "Open a candidate: changes then wait for commit", begin).rehearsed(),
		query("compare [REVISION]", "Show how the candidate, or else the configuration, differs from a revision; by default the last", compare, revisionArg),
		query("candidate show", "Count the candidate's changes, and give a digest of them for commit matching", showCandidate).since(1),
		query("preview", "Say what the candidate would do to the fabric", preview),
		setting("commit [confirmed SECONDS] [matching DIGEST]", "Apply the candidate as one revision, or nothing of it", commit,
			numberArg("SECONDS", "Undo it unless confirm comes within this time", 1, day), digestArg).rehearsed(),
		action("abort", "Drop the candidate", abort).rehearsed(),
		action("confirm", "Keep the revision of a commit confirmed", confirm),
		setting("rollback REVISION", "Go back to the configuration of a revision, as a new one", rollback, revisionArg),
	)
}

func begin(c call) (shell.Result, error) {
	switch {
	case c.candidate == nil:
		c.openCandidate()
	case !c.candidate.atomic:
		return nil, errors.New("a candidate is open already: give commit or abort first")
	}
	return nil, nil
}

func abort(c call) (shell.Result, error) {
	if c.candidate == nil {
		return nil, errNoCandidate
	}
	c.candidate = nil
	return nil, nil
}

func commit(c call) (shell.Result, error) {
	k := c.candidate
	if k == nil {
		return nil, errNoCandidate
	}
	defer c.warnOnce(nil)()
	trial := max(time.Duration(c.number("SECONDS"))*time.Second, k.trial)
	switch {
	case k.atomic && c.Has("DIGEST"):
		return nil, errors.New("a batch under --atomic is committed at its end, so it cannot match a digest")
	case k.atomic:
		k.trial = trial
		return nil, nil
	case c.Checking():
		return abort(c)
	case len(account.Tidy(c.wanted())) > max(len(account.Tidy(k.config())), len(account.Tidy(c.Device.Config.Config()))):
		return nil, errors.New("an account that the candidate touches was changed meanwhile; nothing was committed")
	}
	endsOverride := c.endsOverride()
	if endsOverride && trial > 0 {
		return nil, errors.New("--sm overrules the stored mode, and no undo could bring that back: set the mode without confirmed; nothing was committed")
	}
	err := c.propose(config.Proposal{Summary: k.summary(), Edits: k.edits, Base: &k.base, ConfirmWithin: trial, Guard: c.matchingDigest()})
	if err != nil && c.made == 0 {
		return nil, fmt.Errorf("%w; nothing was committed", err)
	}
	c.candidate = nil
	switch value := map[string]int{"revision": c.made}; {
	case c.made == 0 && endsOverride:
		return say(value, "The stored mode now holds in place of --sm; nothing else changes."), nil
	case c.made == 0:
		return say(value, "The candidate changes nothing."), nil
	case trial > 0:
		return say(value, "Committed revision %d. It is undone in %v unless confirm is given.", c.made, trial), err
	default:
		return say(value, "Committed revision %d.", c.made), err
	}
}

// endsOverride reports a candidate that sets the manager's mode while the start's --sm holds another than the stored one.
func (c call) endsOverride() bool {
	return c.candidate != nil && !c.Device.IsLive() && c.Device.SMEnabled() != settings.SMMode.Get(c.Device.Config.Config()) &&
		slices.ContainsFunc(c.candidate.edits, func(e config.Edit) bool { return e.Decl == settings.SMMode.Decl })
}

func confirm(c call) (shell.Result, error) {
	number, err := c.Device.Config.Confirm()
	if err != nil {
		return nil, err
	}
	for _, lack := range c.Device.Pair.Spread(c.Context()) {
		c.Warnf("a standby lacks the confirmation, and may undo the revision: %s", lack)
	}
	return say(map[string]int{"revision": number}, "Revision %d is confirmed.", number), nil
}

// RunAtomic runs a batch whose changes become one revision, or none if any line fails.
func RunAtomic(ctx context.Context, who Login, batch shell.Batch) error {
	text, hasInput := "", batch.Input != nil
	if hasInput {
		var err error
		if text, err = textfile.Read(batch.Name, batch.Input, textfile.ListLimit); err != nil {
			return err
		}
	}
	run := func(b shell.Batch) (*login, error) {
		l := newLogin(who)
		l.openCandidate()
		if l.candidate.atomic = true; hasInput {
			b.Input = strings.NewReader(text)
		}
		return l, l.newSession().Run(ctx, b)
	}
	check := batch
	check.Check, check.Echo = true, batch.Echo && batch.Check
	if _, err := run(check); err != nil || batch.Check {
		return err
	}
	l, err := run(batch)
	if err != nil || len(l.candidate.edits) == 0 {
		return err
	}
	l.candidate.atomic, l.enabled = false, true
	return l.newSession().Run(ctx, shell.Batch{Script: "config commit", Results: batch.Results, Remarks: batch.Remarks, JSON: batch.JSON})
}
