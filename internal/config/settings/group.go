package settings

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"isrsh/internal/config"
	"isrsh/internal/ib/mad"
)

// TallestRack bounds a place in a rack and a height, both in units.
const TallestRack = 99

// RackUnits is the kind of both, where they are known.
var RackUnits = config.Int("UNITS", 1, TallestRack)

// RackName is the kind of a rack's name.
var RackName = config.Text("RACK", 63, func(name string) error {
	if name != strings.TrimSpace(name) || strings.Contains(name, `"`) {
		return errors.New("a rack's name holds no double quote, and has no space at its ends")
	}
	return nil
})

// Placement is where a node is mounted.
type Placement struct {
	Rack string
	// Location is its lowest unit, and Height the number of units; 0 if unknown.
	Location, Height int
	// Apart keeps it out of its rack's group on the map.
	Apart bool
	// Label is what it was called when it was assigned, by which it is known while absent.
	Label string
}

const placementFormat = "%q %d %d %t %q"

var placement = config.Kind[Placement]{
	Format: func(p Placement) string {
		return fmt.Sprintf(placementFormat, p.Rack, p.Location, p.Height, p.Apart, p.Label)
	},
	Parse: func(text string) (p Placement, err error) {
		if _, err := fmt.Sscanf(text, placementFormat, &p.Rack, &p.Location, &p.Height, &p.Apart, &p.Label); err != nil {
			return p, errors.New(`give "RACK" LOCATION HEIGHT true|false "LABEL"`)
		}
		if min(p.Location, p.Height) < 0 || max(p.Location, p.Height) > TallestRack {
			return p, fmt.Errorf("a location and a height are from 1 to %d units", TallestRack)
		}
		if _, err = RackName.Parse(p.Rack); err == nil && p.Label != "" {
			_, err = RackLabel.Parse(p.Label)
		}
		return p, err
	}}

// RackLabel is the kind of a Placement's Label.
var RackLabel = config.Text("LABEL", 200, nil)

func spellPlacement(guid, value string) []string {
	p, _ := placement.Parse(value)
	words := []string{"rack", "assign", p.Rack, guid}
	if p.Location > 0 {
		words = append(words, "location", strconv.Itoa(p.Location))
	}
	if p.Height > 0 {
		words = append(words, "height", strconv.Itoa(p.Height))
	}
	if p.Apart {
		words = append(words, "apart")
	}
	if p.Label != "" {
		words = append(words, "label", p.Label)
	}
	return words
}

// The racks, and by node GUID what is in them.
var (
	Racks = config.NewTable(config.Decl{Key: "group.racks", Scope: config.Fabric, Mode: "group", Spell: func(name, _ string) []string { return []string{"rack", "add", name} }},
		RackName, config.Toggle())

	RackMembers = config.NewTable(config.Decl{Key: "group.members", Scope: config.Fabric, Mode: "group", Spell: spellPlacement,
		Parts: map[string]config.Shape{"units": RackUnits.Shape()}}, config.GUID(), placement)
)

// The nodes in racks, by the name of their rack and by their label.
var (
	RackMembersByRack  = RackMembers.By(func(_ mad.GUID, p Placement) string { return p.Rack })
	RackMembersByLabel = RackMembers.By(func(_ mad.GUID, p Placement) string { return p.Label })
)

func hasRack(c config.Config, name string) bool {
	_, exists := Racks.Get(c, name)
	return exists
}

// CheckRacks refuses a change that leaves a node or a partition with a rack that does not exist.
func CheckRacks(before, after config.Config) error {
	homeless := func(guid mad.GUID, p Placement) error {
		return fmt.Errorf("%v would be in %q, but there is no such rack", guid, p.Rack)
	}
	for guid := range RackMembers.Changed(before, after) {
		if p, racked := RackMembers.Get(after, guid); racked && !hasRack(after, p.Rack) {
			return homeless(guid, p)
		}
	}
	for name := range Racks.Changed(before, after) {
		if hasRack(after, name) {
			continue
		}
		if guid, p, found := RackMembersByRack.First(after, name); found {
			return homeless(guid, p)
		}
		if at, _, found := MembersByRack.First(after, name); found {
			return missingRack(at.Partition, name)
		}
	}
	return nil
}
