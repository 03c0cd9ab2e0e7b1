package commands

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"isrsh/internal/account"
	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
	"isrsh/internal/text/textfile"
	"isrsh/shell"
)

// draft is a batch of settings that is being read. Its lines go into a candidate that starts from the factory's
// configuration and is never committed, so the commands themselves say what a line means.
type draft struct {
	// outer is the replace that reads it, and login the one that its lines run as.
	outer call
	login *login
	// from is the configuration that it is to replace. inForce has its entries, by their lines in running-config.
	from    config.Config
	inForce map[string]config.Edit

	session *shell.Session
	// ran tells that the last line was more than a change of mode.
	ran bool
	// begun is the line of a begin that has had no commit yet.
	line, begun int
	warnings    int

	draftNames
}

// readSettings returns the configuration that a batch would give a factory switch, and the edits that lead there.
func (c call) readSettings(name, text string, from config.Config) (config.Config, []config.Edit, error) {
	d := c.newDraft(from)
	isEmpty := true
	for line := range strings.Lines(text) {
		d.line++
		words := strings.Fields(strings.ToLower(line))
		if len(words) == 0 || words[0][0] == '#' || words[0][0] == '!' {
			continue
		}
		isEmpty = false
		if err := d.runLine(name, line, words); err != nil {
			return config.Config{}, nil, textfile.Note{File: name, Line: d.line, Text: err.Error()}
		}
	}
	if d.warnings > maxDraftWarnings {
		c.Warnf("%s: and %s", name, count(d.warnings-maxDraftWarnings, "more warning"))
	}
	switch {
	case isEmpty:
		return config.Config{}, nil, textfile.Note{File: name, Text: "holds no command; for the factory's configuration, give factory-default"}
	case d.begun != 0:
		return config.Config{}, nil, textfile.Note{File: name, Line: d.begun, Text: "no commit follows this begin, so the file may be cut short"}
	}
	wanted := d.login.candidate.config()
	d.warnOfStrangers(wanted)
	return wanted, d.login.candidate.edits, nil
}

func (c call) newDraft(from config.Config) *draft {
	d := &draft{outer: c, from: from, inForce: map[string]config.Edit{}}
	for _, change := range config.Diff(config.Config{}, from) {
		// Accounts are checked line by line, and a table's entry that a hand edit has disabled is spelt like one that counts.
		if !change.Decl.Secret && change.Decl.Mode != "security" && (change.Index == "" || change.Value != "disable") {
			d.inForce[spell(change.Edit)] = change.Edit
		}
	}
	d.session = d.newSession()
	d.login.candidate, d.login.draft = &candidate{atomic: true}, d
	return d
}

// newSession starts in the privileged mode. The privilege is that of replace, and has been checked.
func (d *draft) newSession() *shell.Session {
	s := d.outer.newPeer(Login{Device: d.outer.Device, Owner: true, Privileged: true, Files: d.outer.Files})
	if d.login == nil {
		d.login = s.Data.(*login)
	}
	s.Data, s.Around, s.Unfinished = d.login, d.admit, d.login.unfinished
	return s
}

const maxDraftWarnings = 20

// runLine lets a line that starts from the privileged mode stand in any mode, as when running-config is pasted behind "config".
func (d *draft) runLine(name, line string, words []string) (failure error) {
	session := d.session
	if words[0] == "config" || words[0] == "utilities" {
		session = d.newSession()
	}
	var help strings.Builder
	d.ran = false
	err := session.Run(d.outer.Context(), shell.Batch{Input: strings.NewReader(line), Results: &help,
		Failed: func(err error) { failure = err },
		Warned: func(warning string) {
			if d.warnings++; d.warnings <= maxDraftWarnings {
				d.outer.Warnf("%s:%d: %s", name, d.line, warning)
			}
		},
	})
	switch {
	case slices.Equal(words, []string{"enable"}):
		return nil // unknown in most modes of config, where it is of no use either
	case failure != nil:
		return failure
	case help.Len() > 0:
		return errors.New("that asks for help, and sets nothing")
	case !d.ran:
		d.session = session
	}
	return err
}

// wholesale has the first words of the commands that wait in a candidate, but do not just state settings.
var wholesale = []string{"abort", "rollback", "replace", "importCONF", "factory-default", "opensm-conf"}

// admit stands round each command of the file, and lets none run that could do more than edit the draft.
func (d *draft) admit(sc *shell.Call, run func() (shell.Result, error)) (_ shell.Result, err error) {
	c := callOf(sc)
	d.ran = true
	switch first, _, _ := strings.Cut(c.Command.Syntax, " "); {
	case c.Has("confirmed") && first == "commit":
		err = errors.New("a file cannot ask for a trial: give begin, then replace, and then commit confirmed")
	case first == "begin":
		d.begun = d.line
	case first == "commit":
		d.begun = 0
	case first == "terminal", strings.HasPrefix(first, "enable|enabl|"):
	case slices.Contains(wholesale, first), !traitsOf(c.Command).configures && !c.Command.Rehearsed:
		err = fmt.Errorf("%q is no setting, and a file for replace holds only settings", c.String())
	case c.Command.Rehearsed:
		d.ran = false
		_, err = run()
	default:
		err = d.set(c, run)
	}
	return nil, err
}

func (d *draft) set(c call, run func() (shell.Result, error)) error {
	// What is in force already is not put to the fabric again: a drain must not be refused because another link has failed since.
	if edit, stands := d.inForce[c.String()]; stands && c.config().Holds(config.Edit{Decl: edit.Decl, Index: edit.Index}) {
		return c.candidate.add("", []config.Edit{edit})
	}
	d.prepareNames(c)
	_, err := run()
	return err
}

// repeats reports whether a line of a file asks only for what is in force. Such a drain is not put to the fabric again, however it is spelt.
func (c call) repeats(edits []config.Edit) bool {
	return c.draft != nil && !slices.ContainsFunc(edits, func(edit config.Edit) bool { return !c.draft.from.Holds(edit) })
}

// amend returns a line's edits as they are meant in a file that is applied again and again.
func (d *draft) amend(c call, edits []config.Edit) (amended []config.Edit) {
	for _, edit := range edits {
		switch {
		case edit.Decl == settings.ManagerCommunities.Decl && edit.Value == "" && c.Has("add"):
			continue // that leaves the community out, and does not take it away
		case edit.Decl == settings.Passwords.Decl && c.Has("PASSWORD"):
			if hash, same := account.HashOf(d.from, edit.Index, c.text("PASSWORD")); same {
				edit.Value = hash // each hashing has another salt
			}
		case edit.Decl == settings.RackMembers.Decl && edit.Value != "":
			guid, _ := mad.ParseGUID(edit.Index)
			old, _ := settings.RackMembers.Get(d.from, guid)
			if p, _ := settings.RackMembers.Get(config.Config{}.With(edit), guid); p.Label == "" {
				p.Label = old.Label // the node is away
				edit, _ = settings.RackMembers.Set(guid, p)
			}
		}
		amended = append(amended, edit)
	}
	return amended
}
