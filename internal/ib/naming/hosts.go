package naming

import (
	"regexp"
	"slices"
	"strings"
)

// Host is one machine.
type Host struct {
	Name string
	// Nodes are its adapters, in the order of their descriptions.
	Nodes []int
}

// factoryDescription matches what an adapter calls itself until its host's software names it.
var factoryDescription = regexp.MustCompile(`(?i)^(MT\d{4,5}\b|ConnectX|BlueField|Mellanox Technologies|Voltaire HCA|QLogic |InfiniPath|localhost\b)`)

// HasFactoryName reports an adapter whose description names no host.
func (d *Directory) HasFactoryName(node int) bool {
	description := strings.TrimSpace(d.Description(node))
	return d.Graph.Nodes[node].IsHost() && (description == "" || factoryDescription.MatchString(description))
}

// HostName returns the name of the machine that a node is an adapter of, or "".
func (d *Directory) HostName(node int) string {
	if !d.Graph.Nodes[node].IsHost() || d.HasFactoryName(node) {
		return ""
	}
	return firstWord(d.Description(node))
}

// Hosts lists the machines in the order of their names. The caller must not change it.
func (d *Directory) Hosts() []Host { return d.hosts() }

func (d *Directory) findHosts() (hosts []Host) {
	byName := map[string]int{}
	for node := range d.Graph.Nodes {
		name := d.HostName(node)
		if name == "" {
			continue
		}
		if _, known := byName[name]; !known {
			byName[name], hosts = len(hosts), append(hosts, Host{Name: name})
		}
		hosts[byName[name]].Nodes = append(hosts[byName[name]].Nodes, node)
	}
	for _, host := range hosts {
		slices.SortStableFunc(host.Nodes, func(a, b int) int { return CompareNames(d.Description(a), d.Description(b)) })
	}
	slices.SortFunc(hosts, func(a, b Host) int { return CompareNames(a.Name, b.Name) })
	return hosts
}
