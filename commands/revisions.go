package commands

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"isrsh/internal/config"
	"isrsh/shell"
)

var revisionArg = func() shell.Arg {
	arg := numberArg("REVISION", "", 0, math.MaxInt32)
	arg.Help = "A number from revisions show; 0 is the factory's"
	return arg
}()

func revisionCommands() []*shell.Command {
	return append(list(public("revisions show", "Show who changed the configuration, and when", showRevisions)), replaceCommands()...)
}

func showRevisions(c call) (shell.Result, error) {
	type row struct {
		Number    int       `json:"number"`
		Time      time.Time `json:"time,omitzero"`
		Author    string    `json:"author"`
		Summary   string    `json:"summary"`
		ConfirmBy time.Time `json:"confirm_by,omitzero"`
		Unstored  bool      `json:"unstored,omitzero"`
	}
	var rows []row
	trial := c.Device.Config.Current().Trial
	for _, r := range c.Device.Config.History() {
		if rows = append(rows, row{Number: r.Number, Time: r.Time, Author: r.Author, Summary: r.Summary}); trial != nil && trial.Revision == r.Number {
			rows[len(rows)-1].ConfirmBy = trial.Deadline
		}
	}
	rows[len(rows)-1].Unstored = c.Device.Config.Unstored()
	return table(rows, "Revision\tTime\tAuthor\tChange", "", func(r row) []any {
		when := "-"
		if !r.Time.IsZero() {
			when = c.when(r.Time)
		}
		if !r.ConfirmBy.IsZero() {
			r.Summary += fmt.Sprintf(" (undone in %v unless confirmed)", time.Until(r.ConfirmBy).Round(time.Second))
		}
		if r.Unstored {
			r.Summary += " (in force, but not yet on disk)"
		}
		return []any{r.Number, when, cmp.Or(r.Author, "-"), r.Summary}
	}), nil
}

// wanted returns what a commit would make current: the candidate's edits on top of what others have done meanwhile.
func (c call) wanted() config.Config {
	now := c.Device.Config.Config()
	if c.candidate != nil {
		return now.With(c.candidate.edits...)
	}
	return now
}

func compare(c call) (shell.Result, error) {
	number := c.Device.Config.Current().Number
	switch {
	case c.Has("REVISION"):
		number = c.number("REVISION")
	case c.candidate == nil:
		number = max(number-1, 0)
	}
	from, err := c.Device.Config.Revision(number)
	if err != nil {
		return nil, err
	}
	return differences(config.Diff(from.Config, c.wanted())), nil
}

// differences shows each change as the commands that make its old and its new value.
func differences(changes []config.Change) shell.Result {
	type row struct {
		Setting string `json:"setting"`
		Old     string `json:"old"`
		New     string `json:"new"`
	}
	rows := []row{}
	for _, change := range changes {
		rows = append(rows, row{change.Name(), change.Decl.Masked(change.Old), change.Decl.Masked(change.Value)})
	}
	return show(rows, func(w io.Writer) {
		if len(changes) == 0 {
			fmt.Fprintln(w, "There is no difference.")
		}
		for i, change := range changes {
			if rows[i].Old != "" {
				fmt.Fprintln(w, "-", spell(config.Edit{Decl: change.Decl, Index: change.Index, Value: change.Old}))
			}
			if rows[i].New != "" {
				fmt.Fprintln(w, "+", spell(change.Edit))
			}
		}
	})
}

func rollback(c call) (shell.Result, error) {
	target, err := c.Device.Config.Revision(c.number("REVISION"))
	if err != nil {
		return nil, err
	}
	edits, err := c.replaceConfig(target.Config)
	if err == nil && slices.ContainsFunc(edits, func(e config.Edit) bool { return e.Decl.Secret }) {
		c.Warnf("passwords or keys go back to those of revision %d too", target.Number)
	}
	return nil, err
}

// replaceConfig shows at a terminal what would change, and asks.
func (c call) replaceConfig(wanted config.Config) (edits []config.Edit, err error) {
	changes := config.Diff(c.config(), c.withoutRevokedTokens(wanted))
	if c.candidate == nil && len(changes) > 0 {
		if err := c.Confirm(preface(differences(changes))); err != nil {
			return nil, err
		}
	}
	for _, change := range changes {
		edits = append(edits, change.Edit)
	}
	edits, kept := c.Device.KeepProtection(edits)
	if kept {
		c.Warnf("the M_Key stays: on a real fabric only sm-info m-key set 0 clears it")
	}
	return edits, c.change(edits...)
}
