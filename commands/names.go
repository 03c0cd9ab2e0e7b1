package commands

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/format/topofile"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/text/textfile"
	"isrsh/shell"
)

func nameCommands() []*shell.Command {
	node, file := nodeArg("NODE", "A node, or a host with all its adapters"), fileArg("A node-name map, as infiniband-diags takes it")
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

// namedMachine returns the node that NODE names, or all of its host or board.
func (c call) namedMachine() (finder nodeFinder, nodes []knownNode, err error) {
	f, err := c.fabric()
	if err != nil {
		return finder, nil, err
	}
	finder = c.nodeFinder(f.Directory)
	nodes, err = finder.one(c.text("NODE"))
	if err == nil && nodes == nil {
		err = f.Refuse([]string{c.text("NODE")})
	}
	return finder, nodes, err
}

// setNodeName renames a host by naming each of its adapters as the host itself would.
func setNodeName(c call) (shell.Result, error) {
	finder, nodes, err := c.namedMachine()
	if err != nil {
		return nil, err
	}
	var edits []config.Edit
	for _, each := range nodes {
		name := c.text("NAME")
		if len(nodes) > 1 {
			if node, found := finder.whole().Graph.Find(each.guid); found {
				name = strings.TrimSpace(name + " " + finder.whole().Device(node))
			}
		}
		if err := c.checkNameIsFree(name, each.guid, nodes); err != nil {
			return nil, err
		}
		edit, err := settings.NodeNames.Set(each.guid, name)
		if err != nil {
			return nil, err
		}
		edits = append(edits, edit)
	}
	return nil, c.change(edits...)
}

// checkNameIsFree guards against a slip. Nodes may share a name as in a map, if they are given by GUID as there.
func (c call) checkNameIsFree(name string, guid mad.GUID, renamed []knownNode) error {
	if given, notGUID := mad.ParseGUID(c.text("NODE")); notGUID == nil && given > mad.PermissiveLID {
		return nil
	}
	for other := range settings.NodesByName.All(c.config(), name) {
		if !slices.ContainsFunc(renamed, func(node knownNode) bool { return node.guid == other }) {
			return fmt.Errorf("both %v and %v would be called %q; if they are to share that name, give the node by its GUID", min(guid, other), max(guid, other), name)
		}
	}
	return nil
}

func deleteNodeName(c call) (shell.Result, error) {
	_, nodes, err := c.namedMachine()
	if err != nil {
		return nil, err
	}
	var edits []config.Edit
	for _, node := range nodes {
		if _, named := settings.NodeNames.Get(c.config(), node.guid); named {
			edits = append(edits, settings.NodeNames.Delete(node.guid))
		}
	}
	if edits == nil {
		return nil, fmt.Errorf("no name is configured for %v", nodes[0].guid)
	}
	return nil, c.change(edits...)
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
	for _, line := range lines {
		edit, err := settings.NodeNames.Set(line.GUID, line.Name)
		if err != nil {
			c.Warnf("%s:%d: %v; the line is left out", c.text("FILE"), line.Line, err)
			continue
		}
		edits = append(edits, edit)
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
