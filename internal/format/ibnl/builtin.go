package ibnl

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// device is a system of one chip. Speed is zero if it fits any.
type device struct {
	kind  mad.NodeType
	ports int
	speed mad.Speed
}

var devices = map[string]device{
	"HCA": {mad.Adapter, 2, 0}, "CA": {mad.Adapter, 2, 0},
	"MT23108": {mad.Adapter, 2, mad.SDR}, "MT25204": {mad.Adapter, 1, 0}, "MT25208": {mad.Adapter, 2, 0}, "MT25218": {mad.Adapter, 2, 0},
	"MT25408": {mad.Adapter, 2, 0}, "MT25418": {mad.Adapter, 2, mad.DDR}, "MT26418": {mad.Adapter, 2, mad.DDR}, "MT26428": {mad.Adapter, 2, mad.QDR},
	"MT4099": {mad.Adapter, 2, mad.FDR}, "MT4113": {mad.Adapter, 2, mad.FDR}, "MT4115": {mad.Adapter, 2, mad.EDR}, "MT4119": {mad.Adapter, 2, mad.EDR},
	"MT4123": {mad.Adapter, 2, mad.HDR}, "MT4129": {mad.Adapter, 2, mad.NDR},
	"MT43132": {mad.Switch, 8, mad.SDR}, "MT47396": {mad.Switch, 24, 0}, "MT48436": {mad.Switch, 36, mad.QDR}, "MT51000": {mad.Switch, 36, mad.FDR},
	"MT52000": {mad.Switch, 36, mad.EDR}, "MT53000": {mad.Switch, 36, mad.EDR}, "MT54000": {mad.Switch, 40, mad.HDR}, "MT54002": {mad.Switch, 64, mad.NDR},
}

// aliases are products that hold just one of the devices.
var aliases = map[string]string{
	"COUGAR": "MT23108", "CHEETAH": "MT25204", "LION": "MT25208", "LIONMINI": "MT25218", "EAGLE": "MT25408",
	"BUFFALO": "MT43132", "MTS800": "MT43132", "REINDEER": "MT47396", "MTS2400": "MT47396", "SHARK": "MT48436", "MTS3600": "MT48436",
}

// plainSwitch names a switch by its ports: SW36, or MTS400 as Mellanox did. From MTS9600 up those are chassis.
var plainSwitch = regexp.MustCompile(`^(?:SW(\d{1,3})|MTS([1-3]?\d)00)$`)

// builtIn returns nil if no type has the name, which is in upper case.
func builtIn(name string, modifiers Modifiers) (*System, error) {
	if model, err := chassis.ParseModel(name); err == nil && strings.HasPrefix(name, "ISR") {
		return isr(model, modifiers)
	}
	if chip, found := aliases[name]; found {
		name = chip
	}
	d, found := devices[name]
	if m := plainSwitch.FindStringSubmatch(name); m != nil {
		ports, _ := strconv.Atoi(m[1] + m[2])
		if ports < 1 || ports > topology.MaxPorts {
			return nil, fmt.Errorf("a switch has 1 to %d ports, not %d", topology.MaxPorts, ports)
		}
		d = device{kind: mad.Switch, ports: ports}
	} else if !found {
		return nil, nil
	}
	s := &System{Chips: []Chip{newChip(d.kind, d.ports, name)}, Panel: map[string]Socket{}}
	for port := 1; port <= d.ports; port++ {
		s.Panel["P"+strconv.Itoa(port)] = Socket{topology.End{Port: uint8(port)}, Rate{Speed: d.speed}}
	}
	return s, modifiers.checkUsed(nil)
}

// isr takes a model's chips and midplane from the chassis tables. Its boards are L1 or leaf1, and S1 or spine1.
func isr(model chassis.Model, modifiers Modifiers) (*System, error) {
	g := model.Build()
	layout, s, used := chassis.Recognize(g), &System{Panel: map[string]Socket{}}, map[string]bool{}
	indexes := map[int]int{}
	for index, node := range g.Nodes {
		if !node.IsSwitch() {
			continue
		}
		board, fitted := "", true
		place, placed := layout.Place(index)
		if placed {
			board = fmt.Sprintf("%c%d/", place.Role[0], place.Slot)
			for _, prefix := range map[chassis.Role][]string{chassis.Line: {"l", "leaf", "line"}, chassis.Spine: {"s", "spine"}}[place.Role] {
				key := prefix + strconv.Itoa(place.Slot)
				if variant, given := modifiers[key]; given && !removes(variant) {
					return nil, fmt.Errorf("a board of an %v can only be removed, with %s=R", model, key)
				} else if given {
					used[key], fitted = true, false
				}
			}
		}
		if !fitted {
			continue
		}
		indexes[index] = len(s.Chips)
		s.Chips = append(s.Chips, Chip{topology.Node{Type: node.Type, VendorID: node.VendorID, DeviceID: node.DeviceID, Revision: node.Revision,
			Description: fmt.Sprintf("%sU%d", board, place.Chip)}, node.PortCount()})
		for port, peer := range node.Links() {
			here, rate := topology.End{Node: indexes[index], Port: port}, Rate{node.Ports[port].Width, node.Ports[port].Speed}
			if chip, earlier := indexes[peer.Node]; earlier {
				s.Links = append(s.Links, Link{here, topology.End{Node: chip, Port: peer.Port}, rate})
			} else if !placed {
				s.Panel[fmt.Sprintf("P%d", port)] = Socket{here, rate}
			} else if front := layout.FrontPort(topology.End{Node: index, Port: port}); front != 0 {
				s.Panel[fmt.Sprintf("%sP%d", board, front)] = Socket{here, rate}
			}
		}
	}
	return s, modifiers.checkUsed(used)
}
