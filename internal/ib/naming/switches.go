package naming

import (
	"slices"
	"strings"
)

// managedName splits the description of a switch that runs NVIDIA's software, such as
// "MF0;core1:CS7500/L01/U1", into the system "core1" and the chip "L01/U1".
func managedName(description string) (system, chip string) {
	rest, managed := strings.CutPrefix(strings.TrimSpace(description), "MF")
	if rest = strings.TrimLeft(rest, "0123456789"); !managed || !strings.HasPrefix(rest, ";") {
		return "", ""
	}
	system, model, named := strings.Cut(rest[1:], ":")
	if !named {
		return "", ""
	}
	_, chip, _ = strings.Cut(model, "/")
	return system, chip
}

// SystemName returns the short name of the NVIDIA switch or director that a chip is part of, or "".
func (d *Directory) SystemName(node int) string {
	if !d.Graph.Nodes[node].IsSwitch() {
		return ""
	}
	system, _ := managedName(d.Graph.Nodes[node].Description)
	return system
}

// systemChip returns a name such as "core1/L01/U1", or "".
func (d *Directory) systemChip(node int) string {
	if _, chip := managedName(d.Graph.Nodes[node].Description); chip != "" && d.SystemName(node) != "" {
		return d.SystemName(node) + "/" + chip
	}
	return ""
}

// systemBoard returns a name such as "core1/L01", or "".
func (d *Directory) systemBoard(node int) string {
	if name := d.systemChip(node); strings.Count(name, "/") > 1 {
		return name[:strings.LastIndexByte(name, '/')]
	}
	return ""
}

// shortName returns "edge-a" or "core1/L01/U1" if that stands for this node alone, or else "".
func (d *Directory) shortName(node int) string {
	if d.formal || d.SystemName(node) == "" {
		return ""
	}
	// A director's chip keeps its place in its name, even while it is the only one in sight.
	if d.systemBoard(node) == "" && d.isHandle(d.SystemName(node), node) {
		return d.SystemName(node)
	}
	if d.isHandle(d.systemChip(node), node) {
		return d.systemChip(node)
	}
	return ""
}

// isOneSystem tells the chips of one director from switches that were given the same name.
func (d *Directory) isOneSystem(nodes []int) bool {
	chips := make([]string, len(nodes))
	for i, node := range nodes {
		if chips[i] = d.systemChip(node); chips[i] == "" || d.SystemName(node) != d.SystemName(nodes[0]) {
			return false
		}
	}
	slices.Sort(chips)
	return len(slices.Compact(chips)) == len(nodes)
}
