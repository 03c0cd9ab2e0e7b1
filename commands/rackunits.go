package commands

import (
	"cmp"
	"fmt"
	"slices"

	"isrsh/internal/config/settings"
	"isrsh/internal/ib/naming"
	"isrsh/internal/text/spelling"
)

// unitAbove is the first unit that is free above a machine.
func unitAbove(location, height int) int { return location + max(height, 1) }

// sharedUnits says which units of one rack hold more than one machine.
func sharedUnits(members []rackMember) (faults []string) {
	places, _, _ := placesOf(members)
	holders := map[int][]string{}
	for _, p := range places {
		for unit := p.Location; p.Location > 0 && unit < unitAbove(p.Location, p.Height); unit++ {
			holders[unit] = append(holders[unit], cmp.Or(p.Machine, p.Name, p.GUID.String()))
		}
	}
	for first := 1; first < 2*settings.TallestRack; first++ {
		names, units := holders[first], fmt.Sprintf("unit %d", first)
		if len(names) < 2 || slices.Equal(names, holders[first-1]) {
			continue
		}
		for last := first + 1; slices.Equal(names, holders[last]); last++ {
			units = fmt.Sprintf("units %d to %d", first, last)
		}
		faults = append(faults, fmt.Sprintf("%s share %s of the rack %s", spelling.Abridged(slices.SortedFunc(slices.Values(names), naming.CompareNames)), units, members[0].Rack))
	}
	return faults
}

// warnOfSharedUnits looks at those places of a rack that have just been given.
func (c call) warnOfSharedUnits(rack string, given []settings.Placement) {
	if given = slices.DeleteFunc(given, func(p settings.Placement) bool { return p.Location == 0 }); len(given) == 0 {
		return
	}
	var near []rackMember
	names := discovered(c.login)
	for guid, p := range settings.RackMembersByRack.All(c.config(), rack) {
		if !slices.ContainsFunc(given, func(g settings.Placement) bool {
			return g.Location < unitAbove(p.Location, p.Height) && p.Location < unitAbove(g.Location, g.Height)
		}) {
			continue
		}
		m := rackMember{Rack: rack, Location: p.Location, Height: p.Height, Name: p.Label, GUID: guid, Machine: naming.MachineCalled(p.Label)}
		if names != nil {
			if node, present := names.Graph.Find(guid); present {
				m.Machine = names.Machine(node)
			}
		}
		near = append(near, m)
	}
	for _, fault := range sharedUnits(near) {
		c.Warnf("%s", fault)
	}
}
