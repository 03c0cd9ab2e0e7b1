package commands

import (
	"slices"
	"strings"

	"isrsh/internal/account/audit"
	"isrsh/internal/event"
	"isrsh/shell"
)

func logsMode() *shell.Mode {
	return submode("logs", "Read the logs", pmLogCommands(), list(
		query("event-log show "+eventFilterSyntax, "Show all events", showEvents(event.Info), eventFilterArgs()...),
		query("error-log show "+eventFilterSyntax, "Show the events that are warnings or critical", showEvents(event.Warning), eventFilterArgs()...),
		query("audit-log show "+spanSyntax, "Show who logged in, and who changed what from where", showAudit, sinceArg, untilArg),
		query("trap-log show "+spanSyntax, "Show the SNMP notifications that other devices sent", showTrapLog, sinceArg, untilArg),
	))
}

func showAudit(c call) (shell.Result, error) {
	asked, err := c.span()
	if err != nil {
		return nil, err
	}
	entries := slices.DeleteFunc(slices.Clone(c.Device.Audit.Entries()), func(e audit.Entry) bool { return !isWithin(asked, e.Time) })
	return table(entries, "Time\tUser\tFrom\tAction: outcome", "The audit log holds nothing of that time.", func(e audit.Entry) []any {
		outcome, _, _ := strings.Cut(e.Outcome, "\n")
		return []any{c.when(e.Time), e.User, e.From, e.Action + ": " + outcome}
	}), nil
}
