package naming

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
	"isrsh/internal/text/spelling"
)

// Panel returns a port's front-panel label, such as "L3/P14" or "1/12/2", or "" if it has none.
func (d *Directory) Panel(e topology.End) string {
	if own := d.ownPanel(e); own != "" {
		return own
	}
	return d.Label(e)
}

// ownPanel returns the label of a port on Voltaire's hardware, which needs no node beside it.
func (d *Directory) ownPanel(e topology.End) string {
	if front := d.Layout.FrontPort(e); front != 0 {
		place, _ := d.Layout.Place(e.Node)
		return fmt.Sprintf("%s/P%d", d.boardLabel(place), front)
	}
	if e.Node == d.Home && e.Port != 0 && d.Layout.ModelOf(e.Node).Number == 9024 {
		return fmt.Sprintf("P%d", e.Port)
	}
	return ""
}

// Label returns what the fabric's source calls a switch's port, such as "1/12/2", or "" if that is only its number.
func (d *Directory) Label(e topology.End) string {
	// What a source has for an adapter is a PCI address, which is on no panel.
	if d.labels == nil || !d.Graph.Nodes[e.Node].IsSwitch() {
		return ""
	}
	if label := d.labels[survey.At(d.Graph, e)]; label != strconv.Itoa(int(e.Port)) && labelPattern.MatchString(label) {
		return label
	}
	return ""
}

var labelPattern = regexp.MustCompile(`^\d{1,3}(/\d{1,3}){0,3}$`)

// IsLabel reports whether text has the form of a label such as "1/12/2". A plain number is always the chip's own.
func IsLabel(text string) bool {
	_, notNumber := strconv.Atoi(text)
	return notNumber != nil && labelPattern.MatchString(text)
}

// ResolveLabel returns the port of a node that has a label.
func (d *Directory) ResolveLabel(node int, label string) (topology.End, error) {
	var known []string
	for number := 1; number <= d.Graph.Nodes[node].PortCount(); number++ {
		end := topology.End{Node: node, Port: uint8(number)}
		switch has := d.Label(end); has {
		case "":
		case label:
			return end, nil
		default:
			known = append(known, has)
		}
	}
	if known == nil {
		return topology.End{}, fmt.Errorf("the fabric's source gives no labels for the ports of %s: give the port's number", d.Name(node))
	}
	return topology.End{}, fmt.Errorf("%s has no port labelled %s: its labels run from %s to %s", d.Name(node), label, known[0], known[len(known)-1])
}

// Port returns words for a port, such as "Line 3 Chip 1 port 23 (L3/P14)" or "edge-a port 24 (1/12/2)".
func (d *Directory) Port(e topology.End) string {
	words := fmt.Sprintf("%s port %d", d.Name(e.Node), e.Port)
	if d.Layout.FrontPort(e) != 0 || d.Label(e) != "" {
		words += " (" + d.Panel(e) + ")"
	}
	return words
}

// Link returns words for both ends of a port's cable.
func (d *Directory) Link(e topology.End) string {
	if peer, linked := d.Graph.Port(e).Peer(); linked {
		return d.Port(e) + " to " + d.Port(peer)
	}
	return d.Port(e)
}

// Spell returns the two words by which a command names a port.
func (d *Directory) Spell(e topology.End) string {
	return fmt.Sprintf("%s %d", spelling.Quote(d.Handle(e.Node)), e.Port)
}

// Panels lists the labels that name a port by themselves.
func (d *Directory) Panels() []string {
	var labels []string
	for node := range d.Graph.Nodes {
		for port := range d.Graph.Nodes[node].Ports {
			if label := d.ownPanel(topology.End{Node: node, Port: uint8(port)}); IsPanel(label) {
				labels = append(labels, label)
			}
		}
	}
	slices.Sort(labels)
	return slices.Compact(labels)
}

var panelPattern = regexp.MustCompile(`(?i)^(?:(?:C(\d{1,4})/)?L(\d{1,4})/)?P(\d{1,4})$`)

// IsPanel reports whether text has the form of a front-panel label.
func IsPanel(text string) bool { return panelPattern.MatchString(text) }

// ResolvePanel returns the chip port behind a front-panel label.
func (d *Directory) ResolvePanel(text string) (topology.End, error) {
	m := panelPattern.FindStringSubmatch(text)
	if m == nil {
		return topology.End{}, fmt.Errorf("%q is no front-panel label such as L3/P14", text)
	}
	number, _ := strconv.Atoi(m[1])
	slot, _ := strconv.Atoi(m[2])
	front, _ := strconv.Atoi(m[3])
	if m[2] == "" {
		if _, placed := d.Layout.Place(d.Home); placed {
			return topology.End{}, fmt.Errorf("this switch has line boards: name one, as in L1/P%d", front)
		}
		return d.CheckPort(d.Home, front)
	}
	c := d.homeChassis()
	if m[1] != "" && number >= 1 && number <= len(d.Layout.Chassis) {
		c = d.Layout.Chassis[number-1]
	} else if c == nil || m[1] != "" {
		return topology.End{}, fmt.Errorf("%s names no chassis: the fabric has %d with line boards", text, len(d.Layout.Chassis))
	}
	end, found := d.Layout.AtFront(c, slot, front)
	if !found {
		return end, fmt.Errorf("the %v has no front port %d on a line board in slot %d", c.Model, front, slot)
	}
	return end, nil
}

// CheckPort returns a node's port if it is one that takes a cable.
func (d *Directory) CheckPort(node, port int) (topology.End, error) {
	if count := d.Graph.Nodes[node].PortCount(); port < 1 || port > count {
		return topology.End{}, fmt.Errorf("%s has no port %d: its ports are 1 to %d", d.Name(node), port, count)
	}
	return topology.End{Node: node, Port: uint8(port)}, nil
}
