package topodiff

import (
	"fmt"
	"slices"

	"isrsh/internal/event/health"
)

var codes = map[Kind]health.Code{
	MissingNode: health.NodeAbsent, ExtraNode: health.NodeUnplanned, ReplacedNode: health.NodeReplaced,
	SwappedCables: health.LinkMisplaced, MovedCable: health.LinkMisplaced,
	MissingCable: health.LinkMissing, ExtraCable: health.LinkUnplanned, DegradedCable: health.LinkSlow,
}

// Findings returns the differences as faults of the fabric.
func (r *Report) Findings() (findings []health.Finding) {
	for _, d := range r.Differences {
		findings = append(findings, codes[d.Kind].At(d.place(), "%v", d))
	}
	return findings
}

// place is keyed by the first node or cable. A plan without GUIDs has only names to key it by.
func (d Difference) place() (place health.Place) {
	nodes, cables := slices.Concat(d.Planned.Nodes, d.Found.Nodes), slices.Concat(d.Planned.Cables, d.Found.Cables)
	if len(nodes) > 0 {
		place.Key, place.Source = nodes[0].key(), nodes[0].Name
	} else {
		place.Key, place.Source = fmt.Sprintf("%s %d", cables[0].From.key(), cables[0].From.Port), cables[0].String()
		for _, cable := range cables {
			nodes = append(nodes, cable.From.Node, cable.To.Node)
		}
	}
	for _, node := range nodes {
		if node.GUID != 0 && !slices.Contains(place.Nodes, node.GUID) {
			place.Nodes = append(place.Nodes, node.GUID)
		}
	}
	return place
}

func (n Node) key() string {
	if n.GUID == 0 {
		return n.Name
	}
	return n.GUID.String()
}
