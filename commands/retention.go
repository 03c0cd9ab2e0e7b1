package commands

import (
	"isrsh/internal/config/settings"
	"isrsh/shell"
)

func retentionCommands() []*shell.Command {
	return list(public("retention show", "Show the limits of the history, and what it holds", showRetention).since(1))
}

func showRetention(c call) (shell.Result, error) {
	s, state := c.Device.History.Status(), "stored in the state folder"
	switch {
	case s.Fault != nil:
		state = "stopped: " + s.Fault.Error()
	case s.InMemory:
		state = "in memory until the switch stops, as there is no state folder"
	}
	return record("the history is:", []field{
		{"state", "state", state},
		{"limit (days)", "days", settings.RetentionDays.Get(c.config())},
		{"limit (MiB)", "size_mib", settings.RetentionSize.Get(c.config())},
		{"begins", "begins", c.when(s.Begin)},
		{"size (KiB)", "used_kib", s.Bytes >> 10},
		{"polls held", "polls", s.Polls},
	}), nil
}
