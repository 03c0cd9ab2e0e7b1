package naming

import (
	"regexp"
	"strconv"
	"strings"

	"isrsh/internal/ib/chassis"
)

var boardPattern = regexp.MustCompile(`^(?:(?:c|chassis ?)(\d{1,4})(?:$|[/ ]))?(?:(l|line|slb|s|spine|sfb) ?(\d{1,4}))?$`)

// Chips returns those of a Voltaire board or chassis, such as "S1", "line3", "C2/L3" or "C2", or nil.
func (d *Directory) Chips(name string) (chips []int) {
	m := boardPattern.FindStringSubmatch(fold(name))
	if m == nil || m[0] == "" {
		return nil
	}
	c, role := d.homeChassis(), chassis.Spine
	if number, err := strconv.Atoi(m[1]); err == nil {
		if number < 1 || number > len(d.Layout.Chassis) {
			return nil
		}
		c = d.Layout.Chassis[number-1]
	}
	if c == nil {
		return nil
	}
	if strings.Contains(m[2], "l") {
		role = chassis.Line
	}
	slot, _ := strconv.Atoi(m[3])
	for _, chip := range c.Chips {
		if place, _ := d.Layout.Place(chip); m[2] == "" || place.Role == role && place.Slot == slot {
			chips = append(chips, chip)
		}
	}
	return chips
}
