package history

import (
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
)

// FabricChanges returns the times within a span at which the fabric was found changed, in their order.
func (h *History) FabricChanges(s Span) (times []time.Time, err error) {
	first := endOfTime
	err = h.read(func(tx *bolt.Tx) error {
		return nodes.each(tx, func(versions []version) error {
			for _, v := range versions {
				if first = earlier(first, v.time); v.time.After(s.From) && v.time.Before(s.end()) {
					times = append(times, v.time)
				}
			}
			return nil
		})
	})
	times = slices.DeleteFunc(times, first.Equal)
	slices.SortFunc(times, time.Time.Compare)
	return slices.CompactFunc(times, time.Time.Equal), err
}

// FabricDuring returns all nodes that were there at some time in a span, each as it was last. A port has the last cable
// that it had then, unless the far end has had another since.
func (h *History) FabricDuring(s Span) (f Fabric, found bool, err error) {
	blank := func() Fabric {
		return Fabric{Graph: &topology.Graph{}, Names: map[mad.GUID]string{}, Firmware: map[mad.GUID]survey.Firmware{}}
	}
	type cabling struct {
		cables []cable
		until  time.Time
	}
	var cablings []cabling
	f = blank()
	err = h.read(func(tx *bolt.Tx) error {
		return nodes.each(tx, func(versions []version) error {
			into, until := &f, endOfTime
			last := inForce(versions, s.end())
			for _, v := range slices.Backward(versions[max(min(inForce(versions, s.From), last), 0) : last+1]) {
				if len(v.value) > 0 {
					d := NewDecoder(v.value)
					cablings = append(cablings, cabling{into.addNode(mad.GUID(v.id), d, nil), until})
					if d.Err() != nil {
						return d.Err()
					}
					into = new(blank()) // of earlier versions only the cables count
				}
				until = v.time
			}
			return nil
		})
	})
	slices.SortStableFunc(cablings, func(a, b cabling) int { return b.until.Compare(a.until) })
	for _, of := range cablings {
		for _, c := range of.cables {
			near, hasNear := c.near.In(f.Graph)
			if far, hasFar := c.far.In(f.Graph); hasNear && hasFar && !f.Graph.Port(near).Linked() && !f.Graph.Port(far).Linked() {
				f.Graph.Connect(near, far, c.width, c.speed)
			}
		}
	}
	return f, err == nil && len(f.Graph.Nodes) > 0, err
}
