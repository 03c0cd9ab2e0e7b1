package commands

import (
	"cmp"
	"fmt"
	"slices"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/naming"
	"isrsh/partition"
	"isrsh/shell"
)

func rackArg(name, help string) shell.Arg {
	arg := shapeArg(settings.RackName.Shape(), false)
	arg.Name, arg.Help, arg.Values = name, help, func(s *shell.Session, _ string) []string { return rackNames(call{login: s.Data.(*login)}.config()) }
	return arg
}

func rackNames(c config.Config) (names []string) {
	for name := range settings.Racks.All(c) {
		names = append(names, name)
	}
	slices.SortFunc(names, naming.CompareNames)
	return names
}

func rackCommands() []*shell.Command {
	rack, nodes := rackArg("RACK", "A rack"), nodeArg("NODES", "Hosts such as gpu[001-064], or any other node")
	label := shapeArg(settings.RackLabel.Shape(), false)
	label.Help = "What to call it while it is absent; by default its name now"
	return append(list(
		public("rack show [RACK]", "Show the racks, or what is in one, absent members too", showRacks, rack),
		setting("rack add RACK", "Make a rack, as yet empty", addRack, rack),
		setting("rack rename RACK NEW", "Rename a rack, also in the partitions that have it", renameRack, rack, rackArg("NEW", "Its new name")),
		setting("rack delete RACK", "Delete a rack; its nodes stay in the fabric", deleteRack, rack),
		setting("rack assign RACK NODES [location UNIT] [height UNITS] [apart] [label LABEL]", "Put nodes in a rack, one machine above the other; apart keeps them out of its group on the map",
			assignToRack, rack, nodes, boundedArg("UNIT", "The lowest unit", settings.RackUnits.Bounds), boundedArg("UNITS", "The height of each", settings.RackUnits.Bounds), label),
		setting("rack unassign NODES", "Take nodes out of their racks", unassignFromRack, nodes),
	), groupFileCommands()...)
}

// rack returns RACK if there is such a rack.
func (c call) rack() (string, error) {
	name := c.text("RACK")
	if _, exists := settings.Racks.Get(c.config(), name); !exists {
		return "", fmt.Errorf("there is no rack %q; rack show lists them, and config group rack add makes one", name)
	}
	return name, nil
}

func (c call) newRack(name string) (config.Edit, error) {
	if _, exists := settings.Racks.Get(c.config(), name); exists {
		return config.Edit{}, fmt.Errorf("there is a rack %q already", name)
	}
	return settings.Racks.Set(name, true)
}

func addRack(c call) (shell.Result, error) {
	edit, err := c.newRack(c.text("RACK"))
	if err != nil {
		return nil, err
	}
	return nil, c.change(edit)
}

func renameRack(c call) (shell.Result, error) {
	old, unknown := c.rack()
	now, name := c.config(), c.text("NEW")
	made, taken := c.newRack(name)
	if err := cmp.Or(unknown, taken); err != nil {
		return nil, err
	}
	edits := []config.Edit{settings.Racks.Delete(old), made}
	for guid, p := range settings.RackMembersByRack.All(now, old) {
		p.Rack = name
		edit, _ := settings.RackMembers.Set(guid, p) // as sound as it was
		edits = append(edits, edit)
	}
	for at, membership := range settings.MembersByRack.All(now, old) {
		edits = append(edits, settings.Members.Delete(at), settings.Admit(at.Partition, rackSelector(name), membership))
	}
	return nil, c.change(edits...)
}

func rackSelector(name string) partition.Selector { return partition.Selector("rack " + name) }

func deleteRack(c call) (shell.Result, error) {
	name, err := c.rack()
	if err != nil {
		return nil, err
	}
	edits := []config.Edit{settings.Racks.Delete(name)}
	for guid := range settings.RackMembersByRack.All(c.config(), name) {
		edits = append(edits, settings.RackMembers.Delete(guid))
	}
	if len(edits) > 1 && c.candidate == nil {
		if err := c.Confirm(fmt.Sprintf("The rack %s goes, and with it the places of %s.", name, count(len(edits)-1, "node"))); err != nil {
			return nil, err
		}
	}
	return nil, c.change(edits...)
}
