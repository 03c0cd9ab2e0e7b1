package congestion

import (
	"errors"
	"fmt"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
)

// DefaultManager is the node on which the original ibcongest puts the manager.
const DefaultManager = "H-1/U1"

// HasDefaultManager reports whether a fabric has a node of that name.
func HasDefaultManager(names *naming.Directory) bool {
	_, err := names.Resolve(DefaultManager)
	return err == nil
}

// ManagerPort finds the port that a subnet manager would run on. Without a name it is
// on H-1/U1, else on the first host; without a port it is the node's first with a link.
func ManagerPort(names *naming.Directory, name string, port int) (end topology.End, err error) {
	if name == "" && HasDefaultManager(names) {
		name = DefaultManager
	}
	if adapters, _ := names.ResolveHost(name); len(adapters) > 1 {
		end = adapters[0] // as OpenSM binds to a host's first
	} else if name != "" {
		end, err = find(names, name)
	} else if hosts := names.HostsByName(); len(hosts) > 0 {
		end = hosts[0]
	} else {
		err = errors.New("the fabric has no host")
	}
	if err == nil && port != 0 {
		end, err = names.CheckPort(end.Node, port)
	}
	if err == nil && end.Port != 0 && !names.Graph.Port(end).Linked() {
		err = fmt.Errorf("%s has no link", names.Port(end))
	}
	return end, err
}

// Subnet returns what a manager at a port would find, with a LID for each port that lacks one.
func Subnet(whole *topology.Graph, manager topology.End) (*topology.Graph, error) {
	kept, found := make([]bool, len(whole.Nodes)), []int{manager.Node}
	kept[manager.Node] = true
	for i := 0; i < len(found); i++ {
		node := &whole.Nodes[found[i]]
		for port, peer := range node.Links() {
			if !kept[peer.Node] && (node.IsSwitch() || i == 0 && port == manager.Port) {
				kept[peer.Node], found = true, append(found, peer.Node)
			}
		}
	}
	g := whole.Subgraph(kept)
	taken, lid := g.IndexLIDs(), 0
	for _, port := range g.EndPorts() {
		for port.LID == 0 {
			if lid++; lid > mad.MaxUnicastLID {
				return nil, fmt.Errorf("the fabric needs more than a subnet's %d LIDs", mad.MaxUnicastLID)
			}
			if _, used := taken.Owner(lid); !used {
				port.LID, port.LMC = uint16(lid), 0
			}
		}
	}
	return g, nil
}

// Engine returns ours for the name of one of ibcongest's.
func Engine(name string) (routing.Engine, error) {
	engine := map[string]routing.Engine{"osm": routing.Balanced, "ftree": routing.Rearrangeable, "pgft": routing.Rearrangeable}[name]
	if engine == "" {
		return "", fmt.Errorf("%.40q is none of ftree, pgft and osm", name)
	}
	return engine, nil
}

// Route computes a subnet's tables. With roots it routes up toward those and then down, whatever the engine.
func Route(subnet *topology.Graph, engine routing.Engine, roots []int) (routing.Tables, error) {
	request := routing.Request{Graph: subnet, Engine: engine}
	for _, node := range roots {
		request.Engine, request.Spines = routing.UpDown, append(request.Spines, subnet.Nodes[node].GUID)
	}
	plan, err := routing.Compute(request)
	if err != nil {
		return nil, fmt.Errorf("%s cannot route this fabric: %w", request.Engine, err)
	}
	return plan.Tables, nil
}
