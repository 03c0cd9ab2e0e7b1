package emulator

import (
	"slices"
	"strings"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// Guests lets other programs onto an emulated fabric.
type Guests struct {
	Emulator *Emulator
	// Names returns the names that users gave to nodes.
	Names func() map[mad.GUID]string
}

// cutAt is the length to which ibsim's protocol cuts a node's description.
const cutAt = 31

// AttachAt opens a port at a node, by default at this switch's own. Of a host it takes the first adapter, as the stock tools do.
func (g Guests) AttachAt(node string) (mad.Port, error) {
	now := g.Emulator.current.Load()
	guid := now.homeGUID
	if node != "" {
		names := g.Emulator.Directory(g.Names())
		index := slices.IndexFunc(names.Graph.Nodes, func(n topology.Node) bool { return len(node) == cutAt && strings.HasPrefix(n.Description, node) })
		if ends, err := names.ResolveHost(node); err == nil {
			index = ends[0].Node
		} else if index < 0 {
			return nil, err
		}
		guid = names.Graph.Nodes[index].GUID
	}
	endpoint, err := now.hardware.Attach(guid)
	if err != nil {
		return nil, err
	}
	return endpoint, nil
}
