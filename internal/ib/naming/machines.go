package naming

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"isrsh/internal/ib/topology"
)

// Machine returns the name of the host or of the NVIDIA switch that a node is part of, or "".
func (d *Directory) Machine(node int) string {
	if system := d.SystemName(node); system != "" && d.isOneSystem(d.exactly(system, d.byShortName()[fold(system)])) {
		return system
	}
	return d.HostName(node)
}

// MachineCalled is Machine for a node of which only a name is left, such as "gpu001 mlx5_0".
func MachineCalled(name string) string {
	if system, _ := managedName(name); system != "" {
		return system
	}
	if host, device, _ := strings.Cut(name, " "); !IsFactory(name) && deviceName.MatchString(device) {
		return host
	}
	return ""
}

// Names names some nodes, each once. A host of several adapters that is among them whole has one name.
func (d *Directory) Names(nodes []int) (names []string) {
	waiting := make(map[int]bool, len(nodes))
	for _, node := range nodes {
		waiting[node] = true
	}
	for _, node := range nodes {
		if !waiting[node] {
			continue
		}
		name, named := d.Name(node), []int{node}
		if all := d.Adapters(node); len(all) > 1 && !slices.ContainsFunc(all, func(other int) bool { return !waiting[other] }) {
			name, named = d.HostName(node), all
		}
		for _, each := range named {
			delete(waiting, each)
		}
		names = append(names, name)
	}
	return names
}

var numberedDevice = regexp.MustCompile(`^(ib|mlx\d_)(\d{1,3})$`)

// Pick returns the port that a host calls by a word such as "mlx5_1", "HCA-2" or "ib1". It takes ibN for
// the host's cabled ports in order, and mlx5_0 for HCA-1, as Linux numbers them unless it is told otherwise.
func (d *Directory) Pick(adapters []topology.End, word string) (topology.End, error) {
	var ports []topology.End
	var devices []string
	for _, adapter := range adapters {
		devices = append(devices, d.Device(adapter.Node))
		for port := range d.Graph.Nodes[adapter.Node].Links() {
			ports = append(ports, topology.End{Node: adapter.Node, Port: port})
		}
	}
	wanted := []string{word}
	if m := numberedDevice.FindStringSubmatch(fold(word)); m != nil {
		number, _ := strconv.Atoi(m[2])
		if m[1] != "ib" {
			wanted = append(wanted, fmt.Sprint("HCA-", number+1))
		} else if number < len(ports) {
			return ports[number], nil
		}
	}
	for _, name := range wanted {
		if i := slices.IndexFunc(devices, func(device string) bool { return strings.EqualFold(device, name) }); i >= 0 {
			return adapters[i], nil
		}
	}
	return topology.End{}, fmt.Errorf("%s has no %.40q in this fabric: it has %s, which are ib0 to ib%d", d.HostName(adapters[0].Node), word, Abridged(devices), len(ports)-1)
}
