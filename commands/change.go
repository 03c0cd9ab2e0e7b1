package commands

import (
	"slices"

	"isrsh/internal/config"
	"isrsh/sm"
)

// config returns the configuration that the login's next change starts from.
func (c call) config() config.Config { return c.Device.Config.Config() }

// change stores edits as one revision, and returns once the fabric follows them.
func (c call) change(edits ...config.Edit) error {
	return c.settle(sm.Light, func() error {
		_, err := c.Device.Config.Commit(config.Proposal{Author: c.author(), Summary: c.String(), Edits: edits})
		return err
	})
}

// settle does something to the switch or the fabric, waits for the sweep that
// follows, and warns of each problem that is new.
func (c call) settle(depth sm.Depth, do func() error) error {
	known := c.Device.Manager.Snapshot().Problems
	if err := do(); err != nil {
		return err
	}
	if err := c.Device.Manager.Sweep(c.Context(), depth); err != nil {
		return err
	}
	for _, problem := range c.Device.Manager.Snapshot().Problems {
		if !slices.Contains(known, problem) {
			c.Warnf("%s", problem)
		}
	}
	return nil
}
