package commands

import (
	"slices"
	"strings"

	"isrsh/internal/settings"
	"isrsh/shell"
)

// modes is the tree, with the places that commands move a session to.
type modes struct{ exec, privileged *shell.Mode }

func newModes() *modes {
	m := &modes{exec: &shell.Mode{Help: "Look at the switch", Prompt: "> ", Words: nouns}}
	m.exec.Commands = slices.Concat(systemCommands(), chassisViews(), fabricViews(), eventViews())
	m.privileged = &shell.Mode{
		Name: "enable", Help: "Go to the privileged mode", Prompt: "# ", Sealed: true, Enter: enable,
		Commands: slices.Concat(m.privilegeCommands(), clockCommands(), passwordCommands(), alarmCommands(), setupCommands()),
		Modes:    []*shell.Mode{configMode(), utilitiesMode(), logsMode(), emulatorMode()},
	}
	withMaintenance(m.privileged)
	m.exec.Modes = []*shell.Mode{m.privileged}
	m.shareViews()
	return m
}

// nouns explains the keywords that lead on to several commands.
var nouns = map[string]string{
	"alarm": "A fault that stands", "terminal": "This session's output", "event": "Which events leave the switch", "filter": "Which events leave the switch", "syslog": "Servers that get the events",
	"adaptive-routing": "Let switches choose among ports",
	"server":           "The time server", "rdma-ping": "Ping by RDMA read and write",
	"rack": "Racks and what is in them", "group": "All racks, as groups.csv", "interface": "The switch's addresses", "default-gw": "The gateways",
	"ip-address-fast": "The Ethernet address", "ip-address-local": "The in-band address", "ip-address-router": "The router modules' addresses",
	"broadcast-fast": "The Ethernet broadcast address", "broadcast-local": "The in-band broadcast address", "fast": "The Ethernet interface", "local": "The in-band interface",
	"update": "Fetch an image from the FTP server", "image": "The banks of software and firmware",
	"module": "The boards, supplies and fans of this switch", "smb": "The management boards",
	"clock": "The switch's own time", "sm-info": "The subnet manager and its settings", "spines": "The roots of up-down routing",
	"partition": "Who may talk to whom", "member": "The ports in a partition", "multicast": "A partition's further multicast groups",
	"system-name": "The name of this switch", "node-name": "Names for switches and hosts",
	"balanced-routing": "Short paths, balanced over the whole fabric", "rearrangeable": "Fat-tree routes with no contention under shift traffic",
	"up-down": "Up toward the spine list, then down", "deadlock-free": "For any connected fabric, such as a torus",
	"takeover": "Let the manager run on a real fabric", "account": "Who may log in", "ssh-key": "Public keys that may log in",
	"qos": "Quality of service", "sl2vl": "The lane of each service level", "vlarb": "How the lanes share a link",
	"pm": "The performance manager", "threshold": "When a counter raises an alarm", "flapping": "When a bouncing link raises an alarm", "counters": "Traffic and errors of ports",
	"high": "The table that goes first", "low": "The table for the rest",
	"community": "The secret of SNMP v1 and v2c", "user": "Who may use SNMPv3", "manager": "Where traps go",
	"high-limit": "How long the high table may keep the low one waiting", "opensm-conf": "OpenSM's options file",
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
	mode.Modes = []*shell.Mode{
		section("sm", "Configure the subnet manager", managerCommands(), takeoverCommands(), spineCommands(), adaptiveCommands(), badPortCommands(), opensmConfCommands()),
		section("qos", "Configure quality of service", qosCommands()),
		section("partition", "Configure partitions", partitionCommands()),
		section("pm", "Configure the performance manager", pmCommands()),
		section("snmp", "Configure SNMP, and where events go", snmpCommands(), forwardingCommands()),
		section("ftp", "Name the FTP server for updates and backups", ftpCommands()),
		section("names", "Name the switch and its nodes", nameCommands()),
		section("group", "Group nodes into racks", rackCommands()),
		section("interface fast", "Address the management Ethernet port", interfaceCommands(settings.Interfaces[0])),
		section("interface local", "Address the in-band interface", interfaceCommands(settings.Interfaces[1])),
		section("interface router", "Address the router modules", routerAddressCommands()),
		section("route", "Set the gateways", gatewayCommands()),
		section("ntp", "Set the time server and zone", timeCommands()),
		section("security", "Configure accounts and logins", accountCommands(), passwordCommands(), sshKeyCommands()),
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
