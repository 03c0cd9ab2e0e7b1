package commands

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"isrsh/internal/config/settings"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/shell"
)

// portList is some ports of one node.
type portList struct {
	numbers []int
	labels  []string
}

var portsArg = shell.Arg{Name: "PORTS", Help: "The chip's port numbers, such as 4 or 1-18,20, or front labels such as 1/12/2", Parse: parsePortList}

func parsePortList(text string) (any, error) {
	var list portList
	for item := range strings.SplitSeq(text, ",") {
		if naming.IsLabel(item) {
			list.labels = append(list.labels, item)
			continue
		}
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.Atoi(from)
		last, lastErr := strconv.Atoi(to)
		switch {
		case cmp.Or(firstErr, lastErr) != nil || min(first, last) < 1 || max(first, last) > topology.MaxPorts:
			return nil, fmt.Errorf("%.40q is not a number from 1 to %d, nor a range such as 1-18", item, topology.MaxPorts)
		case first > last:
			return nil, fmt.Errorf("the range %s runs backwards", item)
		}
		for port := first; port <= last; port++ {
			if !slices.Contains(list.numbers, port) {
				list.numbers = append(list.numbers, port)
			}
		}
	}
	return list, nil
}

// portList returns PORTS, or the one PORT of a command that takes no more.
func (c call) portList() portList {
	if c.Has(portsArg.Name) {
		return shell.Value[portList](c.Call, portsArg.Name)
	}
	if label, is := c.label("PORT"); is {
		return portList{labels: []string{label}}
	}
	return portList{numbers: []int{c.number("PORT")}}
}

// ports returns those that PANEL, or NODE and PORTS, name, in their order on the chip.
func (c call) ports(names *naming.Directory) (ends []topology.End, err error) {
	if c.Has("PANEL") {
		end, err := names.ResolvePanel(c.text("PANEL"))
		return []topology.End{end}, err
	}
	at, err := names.Resolve(c.text("NODE"))
	if err != nil {
		return nil, err
	}
	list := c.portList()
	for _, number := range list.numbers {
		end, err := names.CheckPort(at.Node, number)
		if err != nil {
			return nil, err
		}
		ends = append(ends, end)
	}
	for _, label := range list.labels {
		end, err := names.ResolveLabel(at.Node, label)
		if err != nil {
			return nil, err
		}
		ends = append(ends, end)
	}
	slices.SortFunc(ends, func(a, b topology.End) int { return cmp.Compare(a.Port, b.Port) })
	return slices.Compact(ends), nil
}

// portsOrAbsent is ports, but returns the sockets of a node that is absent and named by its GUID.
func (c call) portsOrAbsent(f view.Fabric) (ends []topology.End, absent []settings.Socket, err error) {
	if ends, err = c.ports(f.Directory); err == nil {
		return ends, nil, nil
	}
	names := f.Directory
	if c.draft != nil {
		names = c.known(names)
		if end, unknown := c.ports(names); unknown == nil && c.Has("PANEL") {
			return nil, []settings.Socket{{Node: names.Graph.Nodes[end[0].Node].GUID, Port: end[0].Port}}, nil
		}
	}
	guid, unknown := c.guidOf(names, c.text("NODE"))
	if _, present := f.Graph.Find(guid); unknown != nil || present || c.portList().labels != nil {
		return nil, nil, err
	}
	for _, port := range c.portList().numbers {
		absent = append(absent, settings.Socket{Node: guid, Port: uint8(port)})
	}
	return nil, absent, nil
}

// sockets returns the ports that the command names and the far ends of their links, as settings know them.
func (c call) sockets(f view.Fabric) ([]settings.Socket, error) {
	ends, sockets, err := c.portsOrAbsent(f)
	for _, end := range ends {
		sockets = append(sockets, settings.Socket{Node: f.Graph.Nodes[end.Node].GUID, Port: end.Port})
		if peer, linked := f.Graph.Port(end).Peer(); linked {
			sockets = append(sockets, settings.Socket{Node: f.Graph.Nodes[peer.Node].GUID, Port: peer.Port})
		}
	}
	return sockets, err
}
