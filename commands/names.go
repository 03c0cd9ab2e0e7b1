package commands

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/format/topofile"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/text/textfile"
	"isrsh/shell"
)

func nameCommands() []*shell.Command {
	node, file := nodeArg("NODE", "A node"), fileArg("A node-name map, as infiniband-diags takes it")
	return list(
		public("system-name show", "Show the name of this switch", func(c call) (shell.Result, error) {
			return say(map[string]string{"name": c.Device.Name()}, "%s", c.Device.Name()), nil
		}).from(recalled),
		public("node-name show", "Show the names given to nodes", showNodeNames),
		setting("node-name set NODE NAME", "Give a node a name, which every command then takes and shows", setNodeName, node, shapeArg(settings.NodeNames.Value, false)),
		setting("node-name delete NODE", "Take a node's name away", deleteNodeName, node),
		setting("node-name import FILE", "Add the names in a file", importNodeNames, file),
		action("node-name export FILE", "Write all names to a file", exportNodeNames, file),
	)
}

// guidOf returns a node's GUID. One that is absent may be named by its GUID or its given name.
func (c call) guidOf(names *naming.Directory, text string) (mad.GUID, error) {
	end, err := names.Resolve(text)
	if err == nil {
		return names.Graph.Nodes[end.Node].GUID, nil
	}
	if guid, notGUID := mad.ParseGUID(text); notGUID == nil && guid > mad.PermissiveLID {
		return guid, nil
	}
	if guid, _, found := settings.NodesByName.First(c.config(), text); found {
		return guid, nil
	}
	return 0, err
}

func (c call) namedGUID() (mad.GUID, error) {
	f, err := c.fabric()
	if err != nil {
		return 0, err
	}
	return c.guidOf(f.Directory, c.text("NODE"))
}

func (c call) allNames() (names []topofile.Named) {
	given := c.Device.Names()
	for _, guid := range slices.Sorted(maps.Keys(given)) {
		names = append(names, topofile.Named{GUID: guid, Name: given[guid]})
	}
	return names
}

func showNodeNames(c call) (shell.Result, error) {
	type row struct {
		GUID        mad.GUID `json:"guid"`
		Name        string   `json:"name"`
		Description string   `json:"description,omitempty"`
	}
	f, err := c.fabric()
	if err != nil {
		return nil, err
	}
	var rows []row
	for _, named := range c.allNames() {
		r := row{GUID: named.GUID, Name: named.Name}
		if node, found := f.Graph.Find(named.GUID); found {
			r.Description = cmp.Or(f.Graph.Nodes[node].Description, "-")
		}
		rows = append(rows, r)
	}
	return table(rows, "GUID\tName\tDescription", "No node has been given a name.", func(r row) []any {
		return []any{r.GUID, r.Name, cmp.Or(r.Description, "(not in the fabric)")}
	}), nil
}

func setNodeName(c call) (shell.Result, error) {
	guid, err := c.namedGUID()
	if err != nil {
		return nil, err
	}
	edit, err := settings.NodeNames.Set(guid, c.text("NAME"))
	if err != nil {
		return nil, err
	}
	return nil, c.change(edit)
}

func deleteNodeName(c call) (shell.Result, error) {
	guid, err := c.namedGUID()
	if err != nil {
		return nil, err
	}
	if _, named := settings.NodeNames.Get(c.config(), guid); !named {
		return nil, fmt.Errorf("no name is configured for %v", guid)
	}
	return nil, c.change(settings.NodeNames.Delete(guid))
}

// readNames reads FILE as a list of GUIDs with optional names, and warns of odd lines.
func (c call) readNames() (lines []topofile.Named, err error) {
	var odd []textfile.Note
	name := c.text("FILE")
	err = c.Files.Read(name, func(r io.Reader) (err error) {
		lines, odd, err = topofile.ReadNames(name, r)
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case len(lines) == 0 && len(odd) > 0:
		return nil, odd[0]
	case len(lines) == 0:
		return nil, fmt.Errorf("%s: holds no GUID", name)
	}
	c.warnOf(odd)
	return lines, nil
}

func importNodeNames(c call) (shell.Result, error) {
	lines, err := c.readNames()
	if err != nil {
		return nil, err
	}
	var edits []config.Edit
	firstUse := map[string]topofile.Named{}
	for _, line := range lines {
		edit, err := settings.NodeNames.Set(line.GUID, line.Name)
		if first, used := firstUse[line.Name]; err == nil && used && first.GUID != line.GUID {
			err = fmt.Errorf("line %d gives the name %q to another node", first.Line, line.Name)
		}
		if err != nil {
			c.Warnf("%s:%d: %v; the line is left out", c.text("FILE"), line.Line, err)
			continue
		}
		edits, firstUse[line.Name] = append(edits, edit), line
	}
	if len(edits) == 0 {
		return nil, fmt.Errorf("%s: gives no node a name", c.text("FILE"))
	}
	if err := c.change(edits...); err != nil {
		return nil, err
	}
	return say(map[string]int{"names": len(edits)}, "Imported %s.", count(len(edits), "name")), nil
}

func exportNodeNames(c call) (shell.Result, error) {
	return nil, c.writeFile(func(w io.Writer) error { return topofile.WriteNames(w, c.allNames()) })
}
