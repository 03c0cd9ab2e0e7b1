package commands

import (
	"cmp"
	"fmt"
	"slices"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/format/groupfile"
	"isrsh/internal/ib/mad"
	"isrsh/internal/text/textfile"
	"isrsh/shell"
)

func groupFileCommands() []*shell.Command {
	file := fileArg("A groups.csv")
	return withoutNoun("group", list(
		setting("group import FILE [merge]", "Replace all racks by those of a file, or merge them in", importGroups, file),
		action("group export FILE", "Write the racks and their members as CSV", exportGroups, file),
	))
}

func exportGroups(c call) (shell.Result, error) {
	members, err := c.rackMembers()
	if err != nil {
		return nil, err
	}
	file := groupfile.File{Racks: rackNames(c.config())}
	for _, m := range members {
		file.Members = append(file.Members, groupfile.Member{Type: cmp.Or(m.Type, "Node"), GUID: m.GUID,
			Placement: settings.Placement{Rack: m.Rack, Location: m.Location, Height: m.Height, Apart: m.Apart, Label: m.Name}})
	}
	return nil, c.writeFile(file.Write)
}

func importGroups(c call) (shell.Result, error) {
	text, err := c.readText("FILE")
	if err != nil {
		return nil, err
	}
	file, err := groupfile.Read(c.text("FILE"), text)
	if err != nil {
		return nil, err
	}
	f, err := c.fabric()
	if err != nil {
		return nil, err
	}
	var edits []config.Edit
	for _, change := range config.Diff(c.config(), config.Config{}) {
		if !c.Has("merge") && slices.Contains([]*config.Decl{settings.Racks.Decl, settings.RackMembers.Decl}, change.Decl) {
			edits = append(edits, change.Edit)
		}
	}
	replaces, lines := edits != nil, map[mad.GUID]int{}
	for _, rack := range file.Racks {
		edit, _ := settings.Racks.Set(rack, true) // checked by the reader
		edits = append(edits, edit)
	}
	finder, places := c.nodeFinder(f.Directory), map[string][]settings.Placement{}
	for _, m := range file.Members {
		places[m.Rack] = append(places[m.Rack], m.Placement)
		nodes, err := nodesOfRow(finder, m)
		for _, node := range nodes {
			m.Label = node.name
			edit, unsound := settings.RackMembers.Set(node.guid, m.Placement)
			if first, twice := lines[node.guid]; twice {
				unsound = cmp.Or(unsound, fmt.Errorf("line %d places this node too", first))
			}
			edits, lines[node.guid], err = append(edits, edit), m.Line, cmp.Or(err, unsound)
		}
		if err != nil {
			return nil, textfile.Note{File: c.text("FILE"), Line: m.Line, Text: err.Error()}
		}
	}
	if replaces && c.candidate == nil {
		err = c.Confirm("The file will replace all racks; with merge it is added to them.")
	}
	if err != nil {
		return nil, err
	}
	if err := c.change(edits...); err != nil {
		return nil, err
	}
	for _, rack := range file.Racks {
		c.warnOfSharedUnits(rack, places[rack])
	}
	return say(map[string]int{"racks": len(file.Racks), "members": len(file.Members)},
		"Imported %s with %s.", count(len(file.Racks), "rack"), count(len(file.Members), "member")), nil
}

// nodesOfRow returns the node with a row's node or port GUID, or if it has a name only, all of that machine.
func nodesOfRow(finder nodeFinder, m groupfile.Member) ([]knownNode, error) {
	names := finder.fabric
	if end, present := names.ResolveGUID(m.GUID); present && m.GUID != 0 {
		return []knownNode{{guid: names.Graph.Nodes[end.Node].GUID, name: cmp.Or(m.Label, rackLabel(names, end.Node))}}, nil
	}
	if m.GUID != 0 {
		return []knownNode{{guid: m.GUID, name: m.Label}}, nil
	}
	nodes, err := finder.one(m.Label)
	if err == nil && nodes == nil {
		err = names.Refuse([]string{m.Label})
	}
	if len(nodes) == 1 {
		nodes[0].name = m.Label
	}
	return nodes, err
}
