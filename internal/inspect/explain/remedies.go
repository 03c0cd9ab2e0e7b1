package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/internal/text/spelling"
	"isrsh/partition"
	"isrsh/qos"
)

// Switch is what the remedies need to know of the switch on which they would be typed.
type Switch struct {
	Config config.Config
	// Manages tells that its settings are those in force, and Observes that it waits for a takeover.
	Manages, Observes, Emulates bool
}

// remedies words what would mend a fault as commands of the privileged mode, or as advice where no command helps.
type remedies struct {
	Switch
	names *naming.Directory
}

// StartManager is the remedy for a fabric that no manager has configured.
func (r Switch) StartManager() string {
	if r.Observes {
		return "start the fabric's subnet manager, or config sm sm-info takeover"
	}
	return "config sm sm-info mode set enable"
}

// Reroute is the remedy for tables that do not fit the fabric.
func (r Switch) Reroute() string {
	if !r.Manages {
		return "let the fabric's subnet manager sweep, or " + r.StartManager()
	}
	return "config sm sm-info sm-initiate-fabric-configuration set"
}

// resetLink has a link come up anew. Only a switch's port can be reset.
func (r remedies) resetLink(at topology.End) string {
	if peer, linked := r.names.Graph.Port(at).Peer(); linked && !r.names.Graph.Nodes[at.Node].IsSwitch() {
		at = peer
	}
	return "utilities port-manage -r " + r.names.Spell(at)
}

// mendLink is for a link that should run at the given rate.
func (r remedies) mendLink(at topology.End, width mad.Width, speed mad.Speed) string {
	if !r.Emulates {
		return "reseat or replace that cable, then " + r.resetLink(at)
	}
	var commands []string
	port := r.names.Graph.Port(at)
	if port.Width != width {
		commands = append(commands, fmt.Sprintf("emulator link width %s %s", r.names.Spell(at), strings.ToLower(width.String())))
	}
	if port.Speed != speed {
		commands = append(commands, fmt.Sprintf("emulator link speed %s %v", r.names.Spell(at), speed))
	}
	return strings.Join(commands, "; ")
}

// partition returns the name of a key's partition, and the command that makes it if there is none.
func (r remedies) partition(pkey uint16) (name, before string) {
	key := partition.Key(pkey &^ mad.FullMember)
	if p := settings.Definitions(r.Config).Find(key); p != nil {
		return spelling.Quote(p.Name), ""
	}
	name = fmt.Sprintf("p%04x", uint16(key))
	return name, fmt.Sprintf("config partition add %s %v; ", name, key)
}

// elsewhere words a change for when this switch's settings do not reach the fabric.
func elsewhere(format string, args ...any) string {
	return "in the settings of the fabric's subnet manager, " + fmt.Sprintf(format, args...)
}

// AddHosts is the remedy for hosts that a partition lacks.
func (r Switch) AddHosts(pkey uint16, hosts []string) string {
	if !r.Manages {
		return elsewhere("give %s full membership of partition 0x%04x", naming.Hostlist(hosts), pkey|mad.FullMember)
	}
	name, before := remedies{Switch: r}.partition(pkey)
	return fmt.Sprintf("%sconfig partition member add %s %s full", before, name, spelling.Quote(naming.Hostlist(hosts)))
}

func (r remedies) addMember(pkey uint16, ports ...topology.End) string {
	name, before := r.partition(pkey)
	var commands, guids []string
	for _, port := range ports {
		who, guid := spelling.Quote(r.names.Handle(port.Node)), r.names.Graph.Port(port).GUID.String()
		if hasSibling(r.names.Graph, port) {
			who = guid // the name would admit the other port too
		}
		commands, guids = append(commands, fmt.Sprintf("config partition member add %s %s full", name, who)), append(guids, guid)
	}
	if !r.Manages {
		return elsewhere("give %s full membership of partition 0x%04x", strings.Join(guids, " and "), pkey|mad.FullMember)
	}
	return before + strings.Join(commands, "; ")
}

func (r remedies) lowerGroup(pkey uint16, setting string, value float64) string {
	if !r.Manages {
		return elsewhere("lower the %s of partition 0x%04x to %g %s", setting, pkey|mad.FullMember, value, map[string]string{"rate": "Gb/s", "mtu": "bytes"}[setting])
	}
	name, before := r.partition(pkey)
	return fmt.Sprintf("%sconfig partition set %s %s %g", before, name, setting, value)
}

func (r remedies) mapLevel(sl uint8) string {
	if !r.Manages {
		return elsewhere("map SL %d to a data lane that the link runs", sl)
	}
	var commands []string
	for _, rules := range settings.QoSClasses {
		if vl, _ := rules.SLToVL.Get(r.Config, int(sl)); vl == mad.ManagementVL {
			commands = append(commands, qosCommand(rules, "sl2vl set %d 0", sl))
		}
	}
	if commands != nil {
		commands = append(commands, r.weigh(0)...)
	}
	return r.inForce(commands)
}

func (r remedies) weighLane(vl uint8) string {
	if !r.Manages {
		return elsewhere("give VL %d a weight in an arbitration table", vl)
	}
	return r.inForce(r.weigh(vl))
}

// weigh returns the commands after which a lane has a turn on every class of port.
func (r remedies) weigh(vl uint8) (commands []string) {
	const weight, roomy = 64, 64
	now := r.Config
	policy := settings.QoSPolicy(now)
	for _, rules := range settings.QoSClasses[1:] {
		tables := policy.Compile(qos.Port{Class: rules.Class, VLs: mad.ManagementVL, HighCap: roomy, LowCap: roomy})
		if slices.ContainsFunc(slices.Concat(tables.High, tables.Low), func(e qos.Entry) bool { return e.VL == vl && e.Weight > 0 }) {
			continue
		}
		if rules.Low.Get(now) == nil {
			rules = settings.QoSClasses[0]
		}
		// An idle entry is taken first, since a port cuts a table that is too long.
		table := slices.Clone(rules.Low.Get(now))
		if i := slices.IndexFunc(table, func(e qos.Entry) bool { return e.Weight == 0 }); i >= 0 {
			table[i] = qos.Entry{VL: vl, Weight: weight}
		} else {
			table = append(table, qos.Entry{VL: vl, Weight: weight})
		}
		if command := qosCommand(rules, "vlarb low set %v", table); !slices.Contains(commands, command) {
			commands = append(commands, command)
		}
	}
	return commands
}

func qosCommand(rules settings.QoSRules, format string, args ...any) string {
	command := "config qos " + fmt.Sprintf(format, args...)
	if rules.Class != qos.All {
		command += " " + string(rules.Class)
	}
	return command
}

// inForce joins QoS commands with what brings the settings to the ports.
func (r remedies) inForce(commands []string) string {
	if !settings.QoSMode.Get(r.Config) {
		commands = append(commands, "config qos enable")
	}
	return cmp.Or(strings.Join(commands, "; "), r.Reroute())
}
