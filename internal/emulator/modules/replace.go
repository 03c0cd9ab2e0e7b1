package modules

import (
	"fmt"
	"strings"

	"isrsh/internal/config"
	"isrsh/internal/ib/mad"
)

// guidsEachModule leaves room for a fabric board's three chips, or a router's two ports.
const guidsEachModule = 4

// freshGUID returns the first GUID of a new module, in the range that Voltaire used for its kind.
// Stock tools tell a fabric board's chips by their GUIDs modulo 4.
func (b Bay) freshGUID(kind Kind) mad.GUID {
	base := map[Kind]mad.GUID{LineBoard: 0x0008f104003f8000, FabricBoard: 0x0008f10400408001, SwitchBoard: 0x0008f10400418000, Router: 0x0008f10400398000}[kind]
	for {
		b.Fitting.Made++
		first, free := base+mad.GUID(b.Fitting.Made*guidsEachModule), true
		for i := range mad.GUID(guidsEachModule) {
			_, taken := b.Names.ResolveGUID(first + i)
			free = free && !taken
		}
		if free {
			return first
		}
	}
}

// Replaceable returns a module of this switch, or else an unmanaged ISR 9024 by the name of its node.
func (b Bay) Replaceable(name string) (Module, error) {
	v := b.Inventory()
	m, err := v.Find(name)
	if err == nil {
		switch {
		case !m.Present():
			err = fmt.Errorf("slot %s is empty; fill it with \"emulator module insert %[1]s\"", m.Name)
		case !v.Modelled && v.Model.Modular():
			err = v.errNotModelled()
		case !v.Modelled:
			err = fmt.Errorf("%s is no ISR switch", b.Names.Name(b.Names.Home))
		}
		return m, err
	}
	end, noNode := b.Names.Resolve(name)
	switch {
	case noNode != nil:
		return m, fmt.Errorf("%w; and %w", err, noNode)
	case b.Names.Layout.ModelOf(end.Node).Number != 9024:
		return m, fmt.Errorf("%s is no ISR 9024, and %w", b.Names.Name(end.Node), err)
	case end.Node == b.Names.Home:
		return v.Modules[0], nil
	}
	m = Module{Name: b.Names.Name(end.Node), Kind: SwitchBoard, Type: b.Names.Layout.ModelOf(end.Node).String(), nodes: []int{end.Node}}
	return m.seenIn(b.Names), nil
}

// Successors returns, for each GUID of a module's nodes and ports, that of its replacement.
func (b Bay) Successors(m Module) map[mad.GUID]mad.GUID {
	first, successors := b.freshGUID(m.Kind), map[mad.GUID]mad.GUID{}
	for i, index := range m.nodes {
		if index == absent {
			continue
		}
		node, next := &b.Names.Graph.Nodes[index], first+mad.GUID(i)
		successors[node.GUID] = next
		for _, port := range node.Ports {
			if port.GUID != 0 {
				successors[port.GUID] = next + port.GUID - node.GUID
			}
		}
	}
	return successors
}

// Renew gives the chips of a module, which are off, the GUIDs of their successors.
func (b Bay) Renew(m Module, successors map[mad.GUID]mad.GUID) {
	for _, index := range m.chips() {
		node := b.Names.Graph.Nodes[index]
		if m.Kind == SwitchBoard && node.SystemGUID-node.GUID < guidsEachModule { // a board's is that of the chassis, which stays
			node.SystemGUID += successors[node.GUID] - node.GUID
		}
		node.GUID = successors[node.GUID]
		b.Hardware.Exchange(index, node)
	}
	if m.Slot != 0 {
		b.note(m.Name, func(s *slot) { s.Pulled, s.Failed = false, false })
	}
}

// CarryOver returns the edits that move every entry of a table from GUIDs to their successors.
// It goes by the text of the entries, so that no table can be forgotten here.
func CarryOver(c config.Config, successors map[mad.GUID]mad.GUID) []config.Edit {
	var pairs []string
	for old, next := range successors {
		pairs = append(pairs, old.String(), next.String())
	}
	replacer := strings.NewReplacer(pairs...)
	var edits []config.Edit
	for _, entry := range config.Diff(config.Config{}, c) {
		moved := config.Edit{Decl: entry.Decl, Index: replacer.Replace(entry.Index), Value: entry.Value}
		if old, err := mad.ParseGUID(entry.Value); err == nil && successors[old] != 0 {
			moved.Value = successors[old].String()
		}
		if entry.Decl.Index == nil || moved == entry.Edit {
			continue
		}
		if moved.Index != entry.Index {
			edits = append(edits, config.Edit{Decl: entry.Decl, Index: entry.Index})
		}
		edits = append(edits, moved)
	}
	return edits
}
