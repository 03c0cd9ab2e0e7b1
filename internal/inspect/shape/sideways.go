package shape

import "isrsh/internal/text/spelling"

// findSideways adds the cables that join no neighbouring levels. Those that alone hold two parts together are meant.
func (d *departures) findSideways(dragonfly bool) {
	parts := newSets(len(d.vertices))
	for v, s := range d.vertices {
		for _, l := range s.links {
			if d.vertices[l.to].level != s.level || dragonfly && d.isGlobal(v, l.to) {
				parts.join(v, l.to)
			}
		}
	}
	var bridges []string
	for v, s := range d.vertices {
		for _, l := range s.links {
			step := d.vertices[l.to].level - s.level
			switch {
			case dragonfly && max(s.level, d.vertices[l.to].level) > 1:
			case step > 1:
				d.addStrays(l.ends, "skips a level")
			case step != 0 || l.to < v || dragonfly && d.isGlobal(v, l.to):
			case parts.find(v) != parts.find(l.to):
				bridges = append(bridges, d.name(v)+" to "+d.name(l.to))
			case d.inside:
				d.addStrays(l.ends, "leads back into the same chassis")
			default:
				d.addStrays(l.ends, "joins two "+d.plural(s.level))
			}
		}
	}
	if bridges != nil {
		d.skip("cables that alone join two parts follow no pattern: %s", spelling.Abridged(bridges))
	}
}

// plural names the switches of a level.
func (m *mesh) plural(level int) string {
	return []string{"leaves", "spines", "core switches"}[min(level, 2)]
}
