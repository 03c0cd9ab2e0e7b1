package commands

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"isrsh/internal/account"
	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/text/spelling"
	"isrsh/internal/text/textfile"
	"isrsh/shell"
)

func replaceCommands() []*shell.Command {
	file := fileArg("A batch of settings, such as running-config show prints, or a backup; - is standard input")
	return list(
		setting("replace FILE", "Make the configuration equal to a file, as one revision; secrets that it leaves out are kept", replace, file).since(1),
		query("replace FILE dry-run", "Only show what that would change, and its preview", rehearseReplace, file).since(1),
	)
}

// replacement is the result of replace.
type replacement struct {
	Changed bool `json:"changed"`
	DryRun  bool `json:"dry_run"`
	// Candidate tells that the changes wait for commit.
	Candidate   bool         `json:"candidate"`
	Revision    int          `json:"revision,omitzero"`
	Differences shell.Result `json:"differences"`
	Kept        []string     `json:"secrets_kept"`
	Preview     shell.Result `json:"preview,omitempty"`

	file         string
	from, wanted config.Config
	changes      []config.Change
	// seen is the revision that was current when from was taken.
	seen *config.Revision
}

// Warnings implements shell.Warner.
func (r *replacement) Warnings() []string {
	if warner, warns := r.Preview.(shell.Warner); warns {
		return warner.Warnings()
	}
	return nil
}

// WriteText implements shell.Result.
func (r *replacement) WriteText(w io.Writer) {
	if r.Changed {
		r.Differences.WriteText(w)
	}
	if len(r.Kept) > 0 {
		fmt.Fprintf(w, "Secrets that the file leaves out are kept: %s.\n", spelling.Abridged(r.Kept))
	}
	if r.Preview != nil {
		r.Preview.WriteText(w)
	}
	switch changes := count(len(r.changes), "change"); {
	case r.Candidate && !r.Changed:
		fmt.Fprintf(w, "The candidate equals %s already.\n", r.file)
	case !r.Changed:
		fmt.Fprintf(w, "The configuration equals %s already; nothing changes.\n", r.file)
	case r.DryRun:
		fmt.Fprintf(w, "That would be %s. This was a dry run, and nothing was changed.\n", changes)
	case r.Candidate:
		fmt.Fprintf(w, "The candidate now equals %s, by %s; give commit.\n", r.file, changes)
	default:
		fmt.Fprintf(w, "The configuration now equals %s: %s in revision %d. config rollback %d undoes that.\n", r.file, changes, r.Revision, r.Revision-1)
	}
}

// planReplacement reads FILE and compares it with the configuration, or with what an open candidate would make of that.
func (c call) planReplacement() (*replacement, error) {
	name, text, err := c.replacementText()
	if err != nil {
		return nil, err
	}
	r := &replacement{file: name, seen: c.Device.Config.Current(), Candidate: c.candidate != nil}
	if r.from = r.seen.Config; c.candidate != nil {
		r.from = r.from.With(c.candidate.edits...)
	}
	var stated []config.Edit
	if config.IsBackup([]byte(textfile.PlainSpaces(text))) {
		r.wanted, err = config.ReadBackup(name, text)
	} else {
		r.wanted, stated, err = c.readSettings(name, text, r.from)
	}
	if err != nil {
		return nil, err
	}
	secrets := config.SecretsLeftOut(r.from, r.wanted, stated)
	r.wanted = r.wanted.With(secrets...)
	r.wanted = c.withoutRevokedTokens(r.wanted.With(slices.Concat(account.Tidy(r.wanted), settings.StrayCommunities(r.wanted))...))
	r.Kept = []string{}
	for _, secret := range secrets {
		if r.wanted.Holds(secret) {
			r.Kept = append(r.Kept, secret.Name())
		}
	}
	r.changes = config.Diff(r.from, r.wanted)
	r.Changed, r.Differences = len(r.changes) > 0, differences(r.changes)
	c.warnOfReplacement(r.from, r.wanted)
	return r, nil
}

func (c call) replacementText() (name, text string, err error) {
	if name = c.text("FILE"); name != "-" {
		text, err = c.readText("FILE")
		return name, text, err
	}
	defer c.Idle()()
	text, err = c.Files.Input(c.Context())
	return "stdin", text, err
}

// warnOfReplacement tells of what a line that was merely left out can do.
func (c call) warnOfReplacement(from, wanted config.Config) {
	if settings.PeerAddresses(from) != nil && settings.PeerAddresses(wanted) == nil {
		c.Warnf("the file names no peer, which ends the pairing")
	}
	switch d, runs := c.Device, settings.SMMode.Get(wanted); {
	case d.IsLive() && !d.Observes() && !runs:
		c.Warnf("the file disables the manager, and on a real fabric only sm-info takeover starts it again")
	case !d.IsLive() && d.SMEnabled() != runs && settings.SMMode.Get(d.Config.Config()) == runs:
		c.Warnf("--sm overrules the stored mode of the manager, until sm-info mode set or the next start")
	}
}

// checkReplacement says why the configuration would not stay equal to the file, or the login could not come back.
func (c call) checkReplacement(r *replacement) error {
	if trial := r.seen.Trial; trial != nil {
		return fmt.Errorf("revision %d still awaits confirmation, and its undoing would change the configuration again: give confirm first, or wait until it is undone", trial.Revision)
	}
	if c.Owner {
		return nil
	}
	if err := account.CheckWayBack(r.seen.Config, r.wanted, c.User); err != nil {
		return fmt.Errorf("%w: put that in the file, or replace from another login or the local console", err)
	}
	return nil
}

func rehearseReplace(c call) (shell.Result, error) {
	r, err := c.planReplacement()
	if err != nil {
		return nil, err
	}
	r.DryRun = true
	if err := cmp.Or(c.checkReplacement(r), c.checkWanted(r.wanted)); err != nil {
		return r, fmt.Errorf("replace would be refused: %w", err)
	}
	if r.Changed {
		r.Preview, err = c.previewOf(r.wanted, editsOf(r.changes))
	}
	return r, err
}

func replace(c call) (shell.Result, error) {
	r, err := c.planReplacement()
	if err != nil {
		return nil, err
	}
	switch err := c.applyReplacement(r); {
	case err == nil || c.made != 0:
		r.Revision = c.made
		return r, err
	case errors.Is(err, shell.ErrDeclined):
		return nil, err
	default:
		return nil, fmt.Errorf("%w; nothing was changed", err)
	}
}

func (c call) applyReplacement(r *replacement) error {
	switch err := c.checkReplacement(r); {
	case err != nil:
		return err
	case c.candidate != nil:
		// The candidate's own view lacks what others have changed since begin.
		if edits := editsOf(slices.Concat(config.Diff(c.config(), r.wanted), r.changes)); edits != nil {
			return c.change(edits...)
		}
		return nil
	case !r.Changed:
		return nil
	}
	if err := c.checkWanted(r.wanted); err != nil {
		return err
	}
	if err := c.Confirm(preface(r.Differences)); err != nil {
		return err
	}
	return c.propose(config.Proposal{Summary: c.String(), Edits: editsOf(r.changes), Guard: func(_, _ config.Config) error {
		if now := c.Device.Config.Current(); now.Number != r.seen.Number {
			return fmt.Errorf("the configuration was changed meanwhile by %s, in revision %d", now.Author, now.Number)
		}
		return nil
	}})
}

func editsOf(changes []config.Change) (edits []config.Edit) {
	for _, change := range changes {
		edits = append(edits, change.Edit)
	}
	return edits
}
