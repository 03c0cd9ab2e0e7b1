package commands

import (
	"cmp"
	"fmt"
	"slices"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/shell"
)

func nonComputeCommands() []*shell.Command {
	nodes := nodeArg("NODES", "Hosts or switches, such as login[1-2],storage-leaf")
	return list(
		public("non-compute show [NODES]", "Show the nodes that do not count for the shape of the tree", showNonCompute, nodes).since(1),
		setting("non-compute add NODES", "Let storage or management nodes take whatever safe way the tree leaves", addNonCompute, nodes).since(1),
		setting("non-compute delete NODES", "Take nodes out of the list", deleteNonCompute, nodes).since(1),
	)
}

// guidsOf resolves NODES, which may be away.
func (c call) guidsOf() (guids []mad.GUID, err error) {
	nodes, err := c.allKnown(c.text("NODES"))
	if err != nil {
		return nil, err
	}
	for _, node := range nodes {
		guids = append(guids, node.guid)
	}
	slices.Sort(guids)
	return slices.Compact(guids), nil
}

func showNonCompute(c call) (shell.Result, error) {
	type entry struct {
		GUID    mad.GUID `json:"guid"`
		Name    string   `json:"name,omitempty"`
		Present bool     `json:"present"`
	}
	f, err := c.fabric()
	if err != nil {
		return nil, err
	}
	guids, empty := settings.NonComputeNodes(c.Device.Config.Config()), "The non-compute list is empty."
	if c.text("NODES") != "" {
		wanted, err := c.guidsOf()
		if err != nil {
			return nil, err
		}
		guids, empty = slices.DeleteFunc(guids, func(guid mad.GUID) bool { return !slices.Contains(wanted, guid) }), "None of them is in the non-compute list."
	}
	var entries []entry
	for _, guid := range guids {
		e := entry{GUID: guid}
		if node, found := f.Graph.Find(guid); found {
			e.Name, e.Present = f.Formal().Name(node), true
		}
		entries = append(entries, e)
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return naming.CompareNames(a.Name, b.Name) })
	return table(entries, "GUID\tNode", empty, func(e entry) []any { return []any{e.GUID, cmp.Or(e.Name, "(not in the fabric)")} }), nil
}

func addNonCompute(c call) (shell.Result, error) {
	guids, err := c.guidsOf()
	if err != nil {
		return nil, err
	}
	var edits []config.Edit
	for _, guid := range guids {
		edit, err := settings.NonCompute.Set(guid, true)
		if err != nil {
			return nil, err
		}
		edits = append(edits, edit)
	}
	return nil, c.change(edits...)
}

func deleteNonCompute(c call) (shell.Result, error) {
	guids, err := c.guidsOf()
	if err != nil {
		return nil, err
	}
	var edits []config.Edit
	for _, guid := range guids {
		if _, listed := settings.NonCompute.Get(c.config(), guid); listed {
			edits = append(edits, settings.NonCompute.Delete(guid))
		}
	}
	if edits == nil {
		return nil, fmt.Errorf("%s is not in the non-compute list", c.text("NODES"))
	}
	return nil, c.change(edits...)
}
