package commands

import (
	"slices"
	"strings"

	"isrsh/internal/config/settings"
	"isrsh/shell"
)

// modes is the tree, with the places that commands move a session to.
type modes struct{ exec, privileged *shell.Mode }

func newModes() *modes {
	m := &modes{exec: &shell.Mode{Help: "Look at the switch", Prompt: "> ", Words: nouns, Groups: keywordGroups, Hints: foreignCommands}}
	config := configMode()
	m.exec.Commands = slices.Concat(systemCommands(), chassisViews(), fabricViews(), eventViews(), reportViews())
	m.privileged = &shell.Mode{
		Name: "enable", Help: "Go to the privileged mode", Prompt: "# ", Sealed: true, Enter: enable, Groups: keywordGroups,
		Commands: slices.Concat(m.privilegeCommands(), userCommands(), clockCommands(), passwordCommands(), alarmCommands(), setupCommands(), configureCommands(config)),
		Modes:    []*shell.Mode{config, utilitiesMode(), logsMode(), emulatorMode()},
	}
	withMaintenance(m.privileged)
	m.exec.Modes = []*shell.Mode{m.privileged}
	m.shareViews()
	m.addShowFirst(m.exec, m.privileged, config)
	return m
}

func submode(name, help string, commands ...[]*shell.Command) *shell.Mode {
	return &shell.Mode{Name: name, Help: help, Prompt: "(" + name + ")# ", Commands: slices.Concat(commands...)}
}

func configMode() *shell.Mode {
	section := func(name, help string, commands ...[]*shell.Command) *shell.Mode {
		mode := submode(name, help, append(commands, settingCommands(name), unlisted(candidateCommands()...))...)
		mode.Prompt = "(config-" + strings.Replace(name, "interface ", "if-", 1) + ")# "
		return mode
	}
	mode := submode("config", "Change the configuration", candidateCommands(), revisionCommands(), runningConfigCommands())
	mode.Configures = true
	health := section("health", "Configure the fabric check, and accept findings", waiverCommands())
	health.Generation = 1
	ha := section("ha", "Pair this manager with a standby", haCommands())
	ha.Generation = 1
	mode.Modes = []*shell.Mode{
		section("sm", "Configure the subnet manager", managerCommands(), takeoverCommands(), spineCommands(), nonComputeCommands(), lidCommands(), adaptiveCommands(), badPortCommands(), opensmConfCommands()),
		section("qos", "Configure quality of service", qosCommands(), qosPolicyCommands()),
		section("partition", "Configure partitions", partitionCommands()),
		section("pm", "Configure the performance manager", pmCommands(), retentionCommands()),
		health,
		ha,
		section("snmp", "Configure SNMP, and where events go", snmpCommands(), forwardingCommands()),
		section("ftp", "Name the FTP server for updates and backups", ftpCommands()),
		section("names", "Name the switch and its nodes", nameCommands()),
		section("group", "Group nodes into racks", rackCommands()),
		section("interface fast", "Address the management Ethernet port", interfaceCommands(settings.Interfaces[0])),
		section("interface local", "Address the in-band interface", interfaceCommands(settings.Interfaces[1])),
		section("interface router", "Address the router modules", routerAddressCommands()),
		section("route", "Set the gateways", gatewayCommands()),
		section("ntp", "Set the time server and zone", timeCommands()),
		section("security", "Configure accounts and logins", accountCommands(), passwordCommands(), sshKeyCommands(), tokenCommands()),
	}
	return mode
}

// unlisted returns copies that work when spelt out, but stay out of help.
func unlisted(commands ...*shell.Command) (copies []*shell.Command) {
	for _, command := range commands {
		hidden := *command
		hidden.Hidden = true
		copies = append(copies, &hidden)
	}
	return copies
}

// withoutNoun adds unlisted short forms, so that a mode's name need not be said twice.
func withoutNoun(noun string, commands []*shell.Command) []*shell.Command {
	for _, short := range unlisted(commands...) {
		short.Syntax = strings.TrimPrefix(short.Syntax, noun+" ")
		commands = append(commands, short)
	}
	return commands
}

func walk(mode *shell.Mode, visit func(*shell.Mode)) {
	visit(mode)
	for _, below := range mode.Modes {
		walk(below, visit)
	}
}

// shareViews lets every public command work in every mode. Only the two top
// modes list them all, so that help in the others stays short.
func (m *modes) shareViews() {
	var views []*shell.Command
	walk(m.exec, func(mode *shell.Mode) {
		for _, command := range mode.Commands {
			if traitsOf(command).public && !command.Hidden {
				views = append(views, command)
			}
		}
	})
	walk(m.exec, func(mode *shell.Mode) {
		for _, command := range views {
			first, _, _ := strings.Cut(command.Syntax, " ")
			if slices.Contains(mode.Commands, command) || slices.ContainsFunc(mode.Modes, func(below *shell.Mode) bool { return below.Name == first }) {
				continue
			}
			if mode != m.exec && mode != m.privileged {
				command = unlisted(command)[0]
			}
			mode.Commands = append(mode.Commands, command)
		}
	})
}
