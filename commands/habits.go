package commands

import (
	"regexp"
	"slices"
	"strings"

	"isrsh/shell"
)

// foreignCommands says what the commands of other switches are called here.
var foreignCommands = map[string]string{
	"show interfaces":                    `give "ports show" for the InfiniBand ports, or "ip-address-fast show" for management`,
	"show ib":                            `give "sm-info show", "partition show" or "ports show"`,
	"show inventory":                     `give "modules show"`,
	"show environment":                   `give "temperature show", "fans show" or "power show"`,
	"show logging":                       `give "events show"`,
	"show logs":                          `give "events show"`,
	"show hostname":                      `give "system-name show"`,
	"show routes":                        `give "routing show" for the fabric, or "default-gw show" for management`,
	"show vlans":                         `give "partition show"`,
	"show history":                       `give "history"`,
	"show configuration":                 `give "running-config show"`,
	"show startup-config":                `there is only one configuration: give "running-config show"`,
	"show tech-support":                  `give "exportLogs file FILE" in the privileged mode`,
	"write":                              noSaving,
	"copy running-config startup-config": noSaving,
}

const noSaving = "saving is no step of its own: a change is stored as it is made or committed"

// configureCommands enter the configuration mode as the tools for other switches do.
func configureCommands(config *shell.Mode) []*shell.Command {
	const help = "Enter config, so that end comes back here"
	configure := func(c call) (shell.Result, error) {
		c.Session.Visit(config, func(end *shell.Call) {
			if c.unfinished() != nil {
				end.Warnf("the candidate is still open: its changes wait for config commit")
			}
		})
		return nil, nil
	}
	return list(
		query("configure terminal", help, configure).rehearsed().since(1),
		// "conf t" and netmiko's "config term" come this way, since a released short form means config.
		query("config terminal", help, configure).rehearsed().since(1).hidden(),
	)
}

var nounThenShow = regexp.MustCompile(`^([a-z0-9| -]+) show( .*)?$`)

// addShowFirst lets "show NOUN" stand for each "NOUN show", with the same privilege. In the modes that are
// given, "show" alone is the running configuration.
func (m *modes) addShowFirst(bareIn ...*shell.Mode) {
	var views []*shell.Command
	var bare shell.Command
	for _, command := range m.exec.Commands {
		views = append(views, showFirst(command)...)
		if command.Syntax == "running-config show" {
			bare = *command
		}
	}
	bare.Syntax, bare.Help, bare.Generation = "show", "Show the running configuration, or a noun: show ports", 1
	walk(m.exec, func(mode *shell.Mode) {
		// Where show takes a name, as of a partition, it goes on doing so.
		if slices.ContainsFunc(mode.Commands, func(c *shell.Command) bool { return strings.HasPrefix(c.Syntax, "show ") }) {
			return
		}
		added := slices.Clone(views)
		for _, command := range mode.Commands {
			if !traitsOf(command).public {
				added = append(added, showFirst(command)...)
			}
		}
		if slices.Contains(bareIn, mode) {
			added = append(added, &bare)
		}
		mode.Commands = slices.Concat(mode.Commands, added)
	})
}

// showFirst returns the second spelling of a command, if it has one.
func showFirst(command *shell.Command) []*shell.Command {
	parts := nounThenShow.FindStringSubmatch(command.Syntax)
	if parts == nil || command.Hidden {
		return nil
	}
	turned := unlisted(command)
	turned[0].Syntax, turned[0].Generation = "show "+parts[1]+parts[2], max(command.Generation, 1)
	return turned
}
