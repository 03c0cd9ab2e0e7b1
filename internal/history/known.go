package history

import (
	"math"

	bolt "go.etcd.io/bbolt"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
)

// sighting is a node with the serial numbers of the look that first showed its description, and of the first after the last that did.
type sighting struct {
	node         topology.Node
	since, until uint64
}

// KnownNodes returns the nodes that the history has, without cables. Each has the GUID of every port that was ever up, and its
// last description that is telling, if it had one. A node is left out once a successor has taken that description over.
func (h *History) KnownNodes(isTelling func(description string) bool) (known []topology.Node, err error) {
	var all []sighting
	taken := map[string]uint64{}
	err = h.read(func(tx *bolt.Tx) error {
		return nodes.each(tx, func(versions []version) error {
			s, err := sightingOf(versions, isTelling)
			if s.node.Ports != nil {
				all, taken[s.node.Description] = append(all, s), max(taken[s.node.Description], s.since)
			}
			return err
		})
	})
	for _, s := range all {
		if !isTelling(s.node.Description) || taken[s.node.Description] < s.until {
			known = append(known, s.node)
		}
	}
	return known, err
}

func sightingOf(versions []version, isTelling func(string) bool) (s sighting, err error) {
	for _, v := range versions {
		serial := number(v.key, 1)
		if s.until = min(s.until, serial); len(v.value) == 0 {
			continue
		}
		f, d := Fabric{Graph: &topology.Graph{}, Names: map[mad.GUID]string{}, Firmware: map[mad.GUID]survey.Firmware{}}, NewDecoder(v.value)
		if f.addNode(mad.GUID(v.id), d, nil); d.Err() != nil {
			return s, d.Err()
		}
		n := f.Graph.Nodes[0]
		if isTelling(n.Description) {
			if s.until = math.MaxUint64; n.Description != s.node.Description {
				s.since = serial
			}
		}
		n.Recall(&s.node, isTelling)
		s.node = n
	}
	return s, nil
}
