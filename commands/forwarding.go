package commands

import (
	"fmt"

	"isrsh/internal/config/settings"
	"isrsh/internal/event"
	"isrsh/internal/notify/syslog"
	"isrsh/internal/text/spelling"
	"isrsh/shell"
)

func eventGroupArg() shell.Arg {
	arg := shapeArg(settings.EventGroup.Shape(), false)
	arg.Values = func(*shell.Session, string) []string { return settings.EventGroups() }
	return arg
}

// forwardingCommands choose which events leave the switch, and to which syslog servers.
func forwardingCommands() []*shell.Command {
	server := shapeArg(*settings.SyslogServers.Index, false)
	server.Name, server.Help = "SERVER", "HOST or HOST:PORT; the port is 514 unless given"
	return list(
		setting("event filter set EVENT enable|disable", "Always or never send an event or a category, whatever its severity", func(c call) (shell.Result, error) {
			edit, err := settings.EventRules.Set(c.text("EVENT"), c.Has("enable"))
			if err != nil {
				return nil, err
			}
			return nil, c.change(edit)
		}, eventGroupArg()),
		setting("event filter delete EVENT", "Take back an event filter set", func(c call) (shell.Result, error) {
			if _, ruled := settings.EventRules.Get(c.config(), c.text("EVENT")); !ruled {
				return nil, fmt.Errorf("no filter is set for %s", c.text("EVENT"))
			}
			return nil, c.change(settings.EventRules.Delete(c.text("EVENT")))
		}, eventGroupArg()),
		public("event filter show", "List all events, and whether each is sent as a trap and to syslog", showEventFilter),
		setting("syslog add SERVER", "Send events to a syslog server, over UDP", func(c call) (shell.Result, error) {
			edit, err := settings.SyslogServers.Set(c.text("SERVER"), true)
			if err != nil {
				return nil, err
			}
			return nil, c.change(edit)
		}, server),
		setting("syslog delete SERVER", "Stop sending to a syslog server", func(c call) (shell.Result, error) {
			if _, listed := settings.SyslogServers.Get(c.config(), c.text("SERVER")); !listed {
				return nil, fmt.Errorf("%s is no syslog server; syslog show lists them", c.text("SERVER"))
			}
			return nil, c.change(settings.SyslogServers.Delete(c.text("SERVER")))
		}, server),
		public("syslog show", "Show the syslog servers, and what has been sent to each", showSyslog),
	)
}

func showEventFilter(c call) (shell.Result, error) {
	type row struct {
		event.Entry
		Sent bool `json:"sent"`
	}
	var rows []row
	for _, entry := range event.Catalogue() {
		rows = append(rows, row{entry, settings.Forwards(c.Device.Config.Config(), event.Event{Kind: entry.Kind})})
	}
	return table(rows, "ID\tEvent\tSeverity\tCategory\tSent", "", func(r row) []any {
		return []any{r.ID, r.Name, r.Severity, r.CategoryWord(), spelling.YesOrNo(r.Sent)}
	}), nil
}

func showSyslog(c call) (shell.Result, error) {
	type row struct {
		Server string `json:"server"`
		syslog.Counts
	}
	var rows []row
	for address := range settings.SyslogServers.All(c.Device.Config.Config()) {
		rows = append(rows, row{address, c.Device.Syslog.Counts(address)})
	}
	return table(rows, "Server\tSent\tDropped\tLast error", "There is no syslog server.", func(r row) []any {
		return []any{r.Server, r.Sent, r.Dropped, r.LastError}
	}), nil
}
