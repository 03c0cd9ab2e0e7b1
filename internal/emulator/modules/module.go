// Package modules is the inventory of one switch: what sits in each slot, its
// front ports, and for emulated hardware the modelled sensors and the work of
// pulling and inserting modules.
package modules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/mad"
)

// Kind is what a slot is for.
type Kind string

// The kinds. SwitchBoard is the one chip of a switch that has no slots for boards.
const (
	LineBoard       Kind = "line board"
	FabricBoard     Kind = "fabric board"
	SwitchBoard     Kind = "switch board"
	RouterDrawer    Kind = "router drawer"
	Router          Kind = "router module"
	OpticalAdapter  Kind = "optical adapter"
	ManagementBoard Kind = "management board"
	Controller      Kind = "controller"
	PowerSupply     Kind = "power supply"
	FanUnit         Kind = "fan unit"
)

// State is how a slot fares.
type State string

// The states. Unseen is a slot in which no datagram finds a chip: it is empty, or its board is dead.
const (
	OK     State = "ok"
	Failed State = "failed"
	Empty  State = "empty"
	Unseen State = "unseen"
)

// Module is a slot and what is in it.
type Module struct {
	Name string `json:"name"`
	Kind Kind   `json:"kind"`
	// Slot counts from 1 among those of one kind, or within Parent.
	Slot   int    `json:"slot"`
	Parent string `json:"parent,omitempty"`
	// Rear tells that the module faces away from the ports.
	Rear   bool   `json:"rear"`
	Type   string `json:"type,omitempty"`
	State  State  `json:"state"`
	Serial string `json:"serial,omitempty"`
	// Active marks the management board that is in charge.
	Active   bool       `json:"active,omitempty"`
	Software string     `json:"software,omitempty"`
	Chips    []mad.GUID `json:"chips,omitempty"`

	// nodes are the chips in the surveyed graph, by their place on the board. A pulled board keeps them.
	nodes []int
}

// Present reports whether the slot holds a module, working or not.
func (m Module) Present() bool { return m.State == OK || m.State == Failed }

// IsBoard reports a module that carries switch chips.
func (m Module) IsBoard() bool {
	return m.Kind == LineBoard || m.Kind == FabricBoard || m.Kind == SwitchBoard
}

// String names the module for a person, as in "line board L3".
func (m Module) String() string { return fmt.Sprintf("%s %s", m.Kind, m.Name) }

// Inventory is the slots of one switch.
type Inventory struct {
	Model chassis.Model
	// Modelled is set for an emulated ISR. Otherwise there is only what datagrams tell.
	Modelled bool
	Modules  []Module
}

// Of returns the slots of one kind.
func (v Inventory) Of(kind Kind) []Module {
	return slices.DeleteFunc(slices.Clone(v.Modules), func(m Module) bool { return m.Kind != kind })
}

func (v Inventory) working(kind Kind) []Module {
	return slices.DeleteFunc(v.Of(kind), func(m Module) bool { return m.State != OK })
}

func (v Inventory) named(name string) (Module, bool) {
	if i := slices.IndexFunc(v.Modules, func(m Module) bool { return m.Name == name }); i >= 0 {
		return v.Modules[i], true
	}
	return Module{}, false
}

var (
	namePattern = regexp.MustCompile(`^([a-z]+)[ _-]?0*(\d*)(?:[./]p?0*(\d+))?$`)
	prefixes    = map[string]string{
		"l": "L", "line": "L", "slb": "L", "srbd": "L", "drawer": "L", "s": "S", "spine": "S", "sfb": "S", "fabric": "S",
		"sw": "SW", "switch": "SW", "board": "SW", "r": "R", "router": "R", "ipr": "R", "fcr": "R", "p": "P",
		"smb": "sMB", "mb": "sMB", "mgmt": "sMB", "ctrl": "CTRL", "sctrl": "CTRL", "controller": "CTRL",
		"ps": "PS", "psu": "PS", "spsu": "PS", "power": "PS", "fan": "FAN", "fu": "FAN", "sfu": "FAN",
	}
)

// canonical returns the inventory's spelling of a name such as "line3", or "".
func canonical(text string) string {
	m := namePattern.FindStringSubmatch(strings.ToLower(text))
	if m == nil || prefixes[m[1]] == "" {
		return ""
	}
	switch prefix := prefixes[m[1]]; {
	case m[3] != "" && prefix == "L":
		return "L" + m[2] + "/P" + m[3]
	case m[3] != "":
		return prefix + m[2] + "." + m[3]
	case m[2] == "" && (prefix == "SW" || prefix == "CTRL"):
		return prefix + "1"
	default:
		return prefix + m[2]
	}
}

// Find returns the slot that a user names.
func (v Inventory) Find(name string) (Module, error) {
	if m, found := v.named(canonical(name)); found {
		return m, nil
	}
	var runs []string
	for i, m := range v.Modules {
		family := func(other Module) bool { return other.Parent == "" && stem(other.Name) == stem(m.Name) }
		switch {
		case m.Parent != "":
		case !slices.ContainsFunc(v.Modules[:i], family):
			runs = append(runs, m.Name)
		case !slices.ContainsFunc(v.Modules[i+1:], family):
			runs[len(runs)-1] += "-" + m.Name
		}
	}
	return Module{}, fmt.Errorf("this switch has no module %.40q; its slots are %s", name, strings.Join(runs, ", "))
}

func stem(name string) string { return strings.TrimRight(name, "0123456789") }

// Resettable is Find for a working module that has something to reset.
func (v Inventory) Resettable(name string) (Module, error) {
	m, err := v.Find(name)
	switch {
	case err != nil:
	case m.State == Failed:
		err = fmt.Errorf("%v has failed, and no reset will mend it; replace it", m)
	case !m.Present():
		err = fmt.Errorf("slot %s is empty", m.Name)
	case len(m.Chips) == 0 && m.Kind != ManagementBoard:
		err = fmt.Errorf("%v has nothing to reset", m)
	}
	return m, err
}
