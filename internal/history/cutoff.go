package history

import (
	"time"

	bolt "go.etcd.io/bbolt"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
)

// CutOff returns the ports that had a cable when their switch last left the fabric and have had none since, each with that time.
func (h *History) CutOff() (map[survey.Port]time.Time, error) {
	cut := map[survey.Port]time.Time{}
	err := h.read(func(tx *bolt.Tx) error {
		return nodes.each(tx, func(versions []version) error {
			left := len(versions) - 1
			for left > 0 && len(versions[left].value) > 0 {
				left--
			}
			if left <= 0 {
				return nil
			}
			for i := left - 1; i < len(versions); i++ {
				if len(versions[i].value) == 0 {
					continue
				}
				f := Fabric{Graph: &topology.Graph{}, Names: map[mad.GUID]string{}, Firmware: map[mad.GUID]survey.Firmware{}}
				d := NewDecoder(versions[i].value)
				cables := f.addNode(mad.GUID(versions[i].id), d, nil)
				if d.Err() != nil || !f.Graph.Nodes[0].IsSwitch() {
					return d.Err()
				}
				for _, c := range cables {
					if i < left {
						cut[c.near] = versions[left].time
					} else {
						delete(cut, c.near)
					}
				}
			}
			return nil
		})
	})
	return cut, err
}
