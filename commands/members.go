package commands

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/internal/manager/pkeys"
	"isrsh/internal/text/spelling"
	"isrsh/partition"
	"isrsh/shell"
)

func memberCommands() []*shell.Command {
	who := "NAME (" + strings.Join(settings.MemberKinds, "|") + "|match RE|rack RACK|NODES)"
	args := []shell.Arg{partitionArg, rackArg("RACK", "The hosts in a rack, now and later"), nodeArg("NODES", "Hosts such as gpu[001-064], a port GUID or any node"), {
		Name: "RE", Help: "A regular expression for hosts' names and descriptions, now and later",
		Parse: func(text string) (any, error) { return partition.ParseSelector("match " + text) },
	}}
	return list(
		setting("member add "+who+" full|limited|both", "Put ports in a partition; two limited members cannot talk", addMembers, args...),
		setting("member delete "+who, "Take back what member add gave", deleteMembers, args...),
	)
}

// selectors returns whom a member command names.
func (c call) selectors(names *naming.Directory) (chosen []partition.Selector, err error) {
	if c.Has("RE") {
		return append(chosen, shell.Value[partition.Selector](c.Call, "RE")), nil
	}
	if c.Has("RACK") {
		rack, err := c.rack()
		return append(chosen, rackSelector(rack)), err
	}
	if !c.Has("NODES") {
		return append(chosen, partition.Selector(c.Choice(settings.MemberKinds...))), nil
	}
	for _, item := range c.known(names).Items(c.text("NODES")) {
		ports, err := c.portSelectors(names, item)
		if err != nil {
			return nil, err
		}
		chosen = append(chosen, ports...)
	}
	return chosen, nil
}

// portSelectors returns the ports that a name, an address or a range stands for.
func (c call) portSelectors(names *naming.Directory, text string) (chosen []partition.Selector, err error) {
	guid, notGUID := mad.ParseGUID(text)
	_, notLID := strconv.Atoi(text)
	if notLID != nil {
		names = c.known(names)
	}
	ends, err := names.ResolveAll(text)
	if err != nil && notGUID == nil && guid > mad.PermissiveLID {
		return append(chosen, partition.Selector(guid.String())), nil
	}
	for _, end := range ends {
		ports := []topology.End{end}
		// A name stands for all of an adapter's cabled ports, an address for one.
		if node := &names.Graph.Nodes[end.Node]; !node.IsSwitch() && notLID != nil {
			ports = nil
			for port := range node.Ports {
				// Off the emulator, a port without a link has a GUID only if it was up before.
				if p := &node.Ports[port]; p.Linked() || c.draft != nil && c.Device.Emulator == nil && p.GUID != 0 {
					ports = append(ports, topology.End{Node: end.Node, Port: uint8(port)})
				}
			}
		}
		if ports == nil {
			ports = []topology.End{end}
		}
		if i := slices.IndexFunc(ports, func(e topology.End) bool { return notGUID == nil && names.Graph.Port(e).GUID == guid }); i >= 0 {
			ports = ports[i : i+1]
		}
		for _, port := range ports {
			chosen = append(chosen, partition.Selector(names.Graph.Port(port).GUID.String()))
		}
	}
	return chosen, err
}

// membership returns the partition and the ports that a member command names.
func (c call) membership() (p partition.Partition, f view.Fabric, chosen []partition.Selector, err error) {
	if p, err = c.partitionIn(c.config()); err == nil {
		f, err = c.fabric()
	}
	if err == nil {
		chosen, err = c.selectors(f.Directory)
	}
	return p, f, chosen, err
}

func addMembers(c call) (shell.Result, error) {
	p, f, chosen, err := c.membership()
	if err != nil {
		return nil, err
	}
	var edits []config.Edit
	for _, who := range chosen {
		edits = append(edits, settings.Admit(p.Name, who, partition.Membership(c.Choice("full", "limited", "both"))))
	}
	// ALL in more partitions than a table holds is usual for OpenSM, and only gets a warning.
	if c.candidate == nil && (c.Has("NODES") || c.Has("RE") || c.Has("RACK")) {
		now := c.config()
		after := pkeys.Intent{Policy: settings.Policy(now.With(edits...)), Names: c.Device.Names()}
		if err := pkeys.CheckRoom(f.Subnet, func() partition.Policy { return settings.Policy(now) }, after); err != nil {
			return nil, err
		}
	}
	return nil, c.change(edits...)
}

func deleteMembers(c call) (shell.Result, error) {
	now := c.config()
	p, f, chosen, err := c.membership()
	if err != nil {
		return nil, err
	}
	c.warnOfAbsentMembers(f, p)
	var edits []config.Edit
	for _, who := range chosen {
		if _, listed := settings.Members.Get(now, settings.Within[partition.Selector]{Partition: p.Name, Item: who}); listed {
			edits = append(edits, settings.Admit(p.Name, who, partition.None))
		}
	}
	switch {
	case p.Key == partition.DefaultKey && (edits == nil || chosen[0] == partition.All):
		return nil, errors.New("every port stays in Default, so that the manager reaches it; member add can make it a limited member")
	case edits == nil:
		return nil, fmt.Errorf("%s has no such entry; partition show %[1]s lists them", p.Name)
	default:
		return nil, c.change(edits...)
	}
}

// warnOfAbsentMembers is for a real fabric, where nothing tells whose adapter a port that is down is.
func (c call) warnOfAbsentMembers(f view.Fabric, p partition.Partition) {
	if _, notGUID := mad.ParseGUID(c.text("NODES")); !c.Has("NODES") || notGUID == nil || c.Device.Emulator != nil {
		return
	}
	var absent []string
	for who := range settings.Policy(c.config()).Find(p.Key).Members.All() {
		if guid, notGUID := mad.ParseGUID(string(who)); notGUID == nil {
			if _, present := f.ResolveGUID(guid); !present {
				absent = append(absent, string(who))
			}
		}
	}
	if absent != nil {
		c.Warnf("members that are not in the fabric stay in %s, and may be adapters of these hosts: %s", p.Name, spelling.Abridged(absent))
	}
}
