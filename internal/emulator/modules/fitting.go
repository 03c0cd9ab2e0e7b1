package modules

import (
	"maps"
	"slices"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
)

// Fitting is how an emulated chassis differs from a new one, beyond what its wiring tells.
type Fitting struct {
	// Identity is the GUID by which the switch is known, once management has left that chip.
	Identity mad.GUID `toml:"identity,omitzero"`
	// SecondActive tells that the second management board is in charge.
	SecondActive bool `toml:"second-active,omitempty"`
	// Made counts the new modules, for their serial numbers and GUIDs.
	Made  int             `toml:"made,omitzero"`
	Slots map[string]slot `toml:"slots,omitempty"`
}

type slot struct {
	Pulled bool `toml:"pulled,omitempty"`
	Failed bool `toml:"failed,omitempty"`
	Serial int  `toml:"serial,omitzero"`
	// Type is set for a drawer and an optical adapter, which no chip betrays.
	Type string `toml:"type,omitempty"`
	// Shelved are the chips that gave up their midplane links to another module.
	Shelved []mad.GUID `toml:"shelved,omitempty"`
}

// Clone returns a copy that may be changed.
func (f Fitting) Clone() Fitting {
	f.Slots = maps.Clone(f.Slots)
	return f
}

// EmptySlotOf names the slot out of which a node was pulled, if it was.
func (f Fitting) EmptySlotOf(names *naming.Directory, node int) (name string, pulled bool) {
	for _, m := range Seen(names).Modules {
		for _, name := range []string{m.Parent, m.Name} {
			if f.Slots[name].Pulled && slices.Contains(m.nodes, node) {
				return name, true
			}
		}
	}
	return "", false
}

func (s slot) state() State {
	switch {
	case s.Pulled:
		return Empty
	case s.Failed:
		return Failed
	default:
		return OK
	}
}
