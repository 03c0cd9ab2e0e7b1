package naming

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"isrsh/internal/ib/mad"
)

// Host is one machine.
type Host struct {
	Name string
	// Nodes are its adapters, in the order of their descriptions.
	Nodes []int
}

// hostIndex finds the machines.
type hostIndex struct {
	list []Host
	// ofNode has nil for a node that is part of no host.
	ofNode []*Host
}

// factoryDescription matches what an adapter calls itself until its host's software names it, or while its
// host has no name. Letter case tells a product from a host that is called after one, such as bluefield2.
var factoryDescription = regexp.MustCompile(`^(MT\d{4,5}\b|ConnectX|Connect-?IB|BlueField|InfiniHost|Infini[Pp]ath|(Mellanox|NVIDIA) Technologies|Voltaire HCA|QLogic |` +
	`(?i:localhost)(\.| |$)|\(none\)|(HCA-|mlx\d_)\d+$)`)

// deviceName matches what follows a host's name in the name of one of its adapters.
var deviceName = regexp.MustCompile(`(?i)^\W?(HCA|mlx|mthca|qib|hfi|ib|rail|port|nic)\D*\d`)

// IsFactory reports a description that names no host.
func IsFactory(description string) bool {
	description = strings.TrimSpace(description)
	return description == "" || factoryDescription.MatchString(description)
}

// HasFactoryName reports an adapter whose description names no host.
func (d *Directory) HasFactoryName(node int) bool {
	return d.Graph.Nodes[node].IsHost() && IsFactory(d.Description(node))
}

// HostName returns the name of the machine that a node is an adapter of, or "".
func (d *Directory) HostName(node int) string {
	if host := d.hosts().ofNode[node]; host != nil {
		return host.Name
	}
	return ""
}

// Adapters returns all adapters of a node's host, or the node alone. The caller must not change the list.
func (d *Directory) Adapters(node int) []int {
	if host := d.hosts().ofNode[node]; host != nil {
		return host.Nodes
	}
	return []int{node}
}

// Device returns what an adapter is called within its host, such as "mlx5_0", or "".
func (d *Directory) Device(node int) string {
	for _, name := range []string{d.Given(node), d.Graph.Nodes[node].Description} {
		if host, device, _ := strings.Cut(strings.TrimSpace(name), " "); device != "" && host == d.HostName(node) {
			return strings.TrimSpace(device)
		}
	}
	return ""
}

// Hosts lists the machines in the order of their names. The caller must not change it.
func (d *Directory) Hosts() []Host { return d.hosts().list }

// hostOf decides between the description and a given name. A name such as "gpu017 mlx5_0" moves an adapter
// to that host. Any other is a nickname, which must not take one adapter away from the others of its machine.
func (d *Directory) hostOf(node int) string {
	n, described := &d.Graph.Nodes[node], ""
	if !n.IsHost() || n.Type == mad.Router {
		return ""
	}
	if !IsFactory(n.Description) {
		described = firstWord(n.Description)
	}
	given, device, _ := strings.Cut(strings.TrimSpace(d.Given(node)), " ")
	switch {
	case given == "" || IsFactory(d.Given(node)):
		return described
	case deviceName.MatchString(strings.TrimSpace(device)):
		return given
	case device != "":
		return described
	}
	nicknamed := func(other int) bool { return d.Given(other) != d.Given(node) }
	if described != "" && len(d.byDescription()[fold(n.Description)]) == 1 && slices.ContainsFunc(d.byFirstWord()[fold(described)], nicknamed) {
		return described
	}
	return given
}

func (d *Directory) findHosts() hostIndex {
	var hosts []Host
	byName := map[string]int{}
	for node := range d.Graph.Nodes {
		name := d.hostOf(node)
		if name == "" {
			continue
		}
		if _, known := byName[name]; !known {
			byName[name], hosts = len(hosts), append(hosts, Host{Name: name})
		}
		hosts[byName[name]].Nodes = append(hosts[byName[name]].Nodes, node)
	}
	slices.SortFunc(hosts, func(a, b Host) int { return CompareNames(a.Name, b.Name) })
	index := hostIndex{hosts, make([]*Host, len(d.Graph.Nodes))}
	for i, host := range hosts {
		sortName := func(node int) string {
			if firstWord(d.Given(node)) == host.Name {
				return d.Given(node)
			}
			return d.Graph.Nodes[node].Description
		}
		slices.SortStableFunc(host.Nodes, func(a, b int) int {
			return cmp.Or(CompareNames(sortName(a), sortName(b)), cmp.Compare(d.Graph.Nodes[a].GUID, d.Graph.Nodes[b].GUID))
		})
		for _, node := range host.Nodes {
			index.ofNode[node] = &hosts[i]
		}
	}
	return index
}

// bareHostName is a host's name without its domain, as Slurm has it.
func (d *Directory) bareHostName(node int) string {
	if name, _, dotted := strings.Cut(d.HostName(node), "."); dotted && strings.Trim(name, "0123456789") != "" {
		return name
	}
	return ""
}

// soleHost returns the host that all of some nodes are adapters of, or nil.
func (d *Directory) soleHost(nodes []int) *Host {
	of := d.hosts().ofNode
	if len(nodes) == 0 || slices.ContainsFunc(nodes, func(node int) bool { return of[node] != of[nodes[0]] }) {
		return nil
	}
	return of[nodes[0]]
}
