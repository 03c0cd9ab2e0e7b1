package commands

import (
	"fmt"
	"slices"

	"isrsh/internal/config"
	"isrsh/sm"
)

// config returns the configuration that the login's next change starts from.
func (c call) config() config.Config {
	if c.candidate != nil {
		return c.candidate.config()
	}
	return c.Device.Config.Config()
}

// change adds edits to the open candidate. Without one it stores them as a
// revision, and returns once the fabric follows them.
func (c call) change(edits ...config.Edit) error {
	if c.draft != nil {
		edits = c.draft.amend(c, edits)
	}
	if c.candidate != nil {
		return c.candidate.add(c.String(), edits)
	}
	return c.propose(config.Proposal{Summary: c.String(), Edits: edits})
}

func (c call) propose(p config.Proposal) error {
	if err := c.sign(&p); err != nil {
		return err
	}
	var applied config.Applied
	was := c.Device.Manager.Snapshot()
	defer func() { c.followUp(applied, was) }()
	return c.settle(sm.Light, func() (err error) {
		applied, err = c.Device.Config.Commit(p)
		if len(applied.Changes) > 0 {
			c.made, c.own[applied.Revision.Number] = applied.Revision.Number, true
		}
		for _, earlier := range applied.Overwritten {
			if earlier.Number > c.seen && !c.own[earlier.Number] {
				c.Warnf("this replaces what %s set since you logged in, in revision %d: %s", earlier.Author, earlier.Number, earlier.Summary)
			}
		}
		return err
	})
}

// followUp gives the standbys what was committed, and the user its warnings.
func (c call) followUp(applied config.Applied, was *sm.Snapshot) {
	var before, after config.Config
	if len(applied.Changes) > 0 {
		var undo []config.Edit
		for _, change := range applied.Changes {
			undo = append(undo, config.Edit{Decl: change.Decl, Index: change.Index, Value: change.Old})
		}
		before, after = applied.Revision.Config.With(undo...), applied.Revision.Config
	}
	c.tellPeers(before, after)
	step := c.stepTo(before, after, was, c.Device.Manager.Snapshot())
	step.Idle = c.idleReason(c.Device.SMEnabled(), step.Comes.State)
	c.warnOfStep(step, applied.Edits)
}

// settle does something to the switch or the fabric, waits for the sweep that
// follows, and warns of each problem that is new.
func (c call) settle(depth sm.Depth, do func() error) error {
	known, made := c.Device.Manager.Snapshot().Problems, c.made
	if err := do(); err != nil {
		return err
	}
	if err := c.Device.Manager.Sweep(c.Context(), depth); err != nil && c.made != made {
		return fmt.Errorf("the change is stored as revision %d, but has not reached the fabric: %w", c.made, err)
	} else if err != nil {
		return err
	}
	// The hosts' joins make work for the manager in turn.
	if emulator := c.Device.Emulator; emulator != nil && emulator.AwaitJoins(c.Context()) {
		if err := c.Device.Manager.Sweep(c.Context(), 0); err != nil {
			return err
		}
	}
	for _, problem := range c.Device.Manager.Snapshot().Problems {
		if !slices.Contains(known, problem) {
			c.Warnf("%s", problem)
		}
	}
	return nil
}
