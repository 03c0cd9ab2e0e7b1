package commands

import (
	"cmp"
	"fmt"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
	"isrsh/internal/text/textfile"
	"isrsh/shell"
)

func spineCommands() []*shell.Command {
	place := boundedArg("N", "A place in the list", settings.Spines.Index.Bounds)
	return list(
		public("spines show", "Show the switches that up-down routing takes as its roots", showSpines),
		setting("spines N set GUID", "Put a switch in the list", setSpine, place, switchArg("GUID", "A switch")).from(recalled),
		setting("spines N delete", "Take a switch out of the list", deleteSpine, place),
		setting("spines import FILE", "Replace the list by a file of GUIDs, such as OpenSM's root_guid_file", importSpines, fileArg("A GUID on each line")),
	)
}

func showSpines(c call) (shell.Result, error) {
	type spine struct {
		Number  int      `json:"number"`
		GUID    mad.GUID `json:"guid"`
		Name    string   `json:"name,omitempty"`
		Present bool     `json:"present"`
	}
	f, err := c.fabric()
	if err != nil {
		return nil, err
	}
	var spines []spine
	for number, guid := range settings.Spines.All(c.Device.Config.Config()) {
		s := spine{Number: number, GUID: guid}
		if node, found := f.Graph.Find(guid); found {
			s.Name, s.Present = f.Formal().Name(node), true
		}
		spines = append(spines, s)
	}
	return table(spines, "N\tGUID\tSwitch", "The spine list is empty: up-down finds its own roots.", func(s spine) []any {
		return []any{s.Number, s.GUID, cmp.Or(s.Name, "(not in the fabric)")}
	}), nil
}

func setSpine(c call) (shell.Result, error) {
	f, err := c.fabric()
	if err != nil {
		return nil, err
	}
	guid, err := c.guidOf(f.Directory, c.text("GUID"))
	if err != nil {
		return nil, err
	}
	if node, found := f.Graph.Find(guid); found && !f.Graph.Nodes[node].IsSwitch() {
		return nil, fmt.Errorf("%s is no switch", f.Formal().Name(node))
	}
	edit, err := settings.Spines.Set(c.number("N"), guid)
	if err != nil {
		return nil, err
	}
	return nil, c.change(edit)
}

func deleteSpine(c call) (shell.Result, error) {
	if _, found := settings.Spines.Get(c.config(), c.number("N")); !found {
		return nil, fmt.Errorf("the spine list has no entry %d", c.number("N"))
	}
	return nil, c.change(settings.Spines.Delete(c.number("N")))
}

func importSpines(c call) (shell.Result, error) {
	lines, err := c.readNames()
	if err != nil {
		return nil, err
	}
	var edits []config.Edit
	for number := range settings.Spines.All(c.config()) {
		edits = append(edits, settings.Spines.Delete(number))
	}
	for i, line := range lines {
		edit, err := settings.Spines.Set(i+1, line.GUID)
		if err != nil {
			return nil, textfile.Note{File: c.text("FILE"), Line: line.Line, Text: fmt.Sprintf("the limit is %d spines", settings.MaxSpines)}
		}
		edits = append(edits, edit)
	}
	if err := c.change(edits...); err != nil {
		return nil, err
	}
	return say(map[string]int{"spines": len(lines)}, "The list holds %s.", count(len(lines), "spine")), nil
}
