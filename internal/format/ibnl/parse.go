package ibnl

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/text/textfile"
)

// maxName bounds what every chip of a nested system repeats in its path.
const maxName = 64

// netlist is one .ibnl file. Names of definitions are kept in upper case.
type netlist struct {
	file   string
	top    *definition
	boards map[string]*definition
}

// definition is a SYSTEM or TOPSYSTEM section.
type definition struct {
	parts  []*part
	byName map[string]*part
}

// part is a NODE, or else a SUBSYSTEM of the type board.
type part struct {
	name, board string
	chip        Chip
	line        int
	wires       []wire
}

type wire struct {
	Connection
	line int
}

type parser struct {
	*netlist
	section *definition
	part    *part
}

func parse(file, text string) (*netlist, error) {
	p := parser{netlist: &netlist{file: file, boards: map[string]*definition{}}}
	for number, line := range textfile.Lines(text) {
		if line = Uncomment(line); line == "" {
			continue
		}
		if err := p.parseLine(number, line); err != nil {
			return nil, textfile.Note{File: file, Line: number, Text: err.Error()}
		}
	}
	if p.top == nil {
		return nil, textfile.Note{File: file, Text: "has no TOPSYSTEM"}
	}
	return p.netlist, nil
}

// sectionNames returns the names in a line that starts with keyword.
func sectionNames(line, keyword string) []string {
	if len(line) <= len(keyword) || !strings.EqualFold(line[:len(keyword)], keyword) {
		return nil
	}
	words := strings.Fields(strings.ReplaceAll(strings.ToUpper(Uncomment(line)), ",", " "))
	if words[0] != keyword {
		return nil
	}
	return words[1:]
}

func (p *parser) parseLine(number int, line string) error {
	words := strings.Fields(line)
	switch keyword := strings.ToUpper(words[0]); {
	case strings.Contains(line, "->"):
		return p.parseWire(number, line)
	case keyword == "SYSTEM" || keyword == "TOPSYSTEM":
		return p.open(keyword, sectionNames(line, keyword))
	case p.section == nil:
		return fmt.Errorf("%.60q stands before any SYSTEM or TOPSYSTEM", line)
	case keyword == "NODE" && len(words) == 5:
		chip, err := parseChip(words[1], words[2], words[3])
		if err != nil {
			return err
		}
		return p.add(&part{name: words[4], chip: chip, line: number})
	case keyword == "SUBSYSTEM" && len(words) == 3:
		return p.add(&part{name: words[2], board: strings.ToUpper(words[1]), line: number})
	case strings.Contains(line, "="): // an attribute, which says nothing of the wiring
		return nil
	default:
		return fmt.Errorf("cannot make sense of %.60q; write NODE SW|CA PORTS DEVICE NAME, SUBSYSTEM TYPE NAME or PORT -> …", line)
	}
}

func (p *parser) open(keyword string, names []string) error {
	p.section, p.part = &definition{byName: map[string]*part{}}, nil
	switch {
	case len(names) == 0:
		return fmt.Errorf("%s needs a name", keyword)
	case keyword == "TOPSYSTEM" && p.top != nil:
		return errors.New("a file has only one TOPSYSTEM")
	case keyword == "TOPSYSTEM":
		p.top = p.section
	}
	for _, name := range names {
		// A board may share its name with the system that holds it.
		if p.section == p.top && p.boards[name] != nil {
			continue
		}
		if earlier := p.boards[name]; earlier != nil && earlier != p.section && earlier != p.top {
			return fmt.Errorf("%.40q is defined twice", name)
		}
		p.boards[name] = p.section
	}
	return nil
}

func parseChip(kind, portsText, device string) (Chip, error) {
	nodeType := map[string]mad.NodeType{"SW": mad.Switch, "CA": mad.Adapter, "HCA": mad.Adapter}[strings.ToUpper(kind)]
	if nodeType == 0 {
		return Chip{}, fmt.Errorf("%.20q is no kind of node: give SW, CA or HCA", kind)
	}
	ports, err := strconv.Atoi(portsText)
	if err != nil || ports < 1 || ports > topology.MaxPorts {
		return Chip{}, fmt.Errorf("%.20q is no number of ports from 1 to %d", portsText, topology.MaxPorts)
	}
	return newChip(nodeType, ports, device), nil
}

// newChip takes the device id from a Mellanox part number, which is that id in decimal.
func newChip(nodeType mad.NodeType, ports int, device string) Chip {
	chip := Chip{topology.Node{Type: nodeType}, ports}
	if id, err := strconv.ParseUint(strings.TrimLeft(device, "MT"), 10, 16); err == nil {
		chip.Node.VendorID, chip.Node.DeviceID = mad.VendorMellanox, uint16(id)
	}
	return chip
}

func (p *parser) add(added *part) error {
	switch {
	case len(added.name) > maxName:
		return fmt.Errorf("the name %.20q… has more than %d characters", added.name, maxName)
	case p.section.byName[added.name] != nil:
		return fmt.Errorf("%q is already the name of the part at line %d", added.name, p.section.byName[added.name].line)
	}
	p.part, p.section.byName[added.name], p.section.parts = added, added, append(p.section.parts, added)
	return nil
}

func (p *parser) parseWire(number int, line string) error {
	c, err := ParseConnection(line)
	switch {
	case err != nil:
		return err
	case p.part == nil:
		return errors.New("a connection stands before any NODE or SUBSYSTEM")
	case len(c.To) != 1 && len(c.To) != 2:
		return errors.New("behind the arrow goes a connector, or a part and its port")
	case max(len(c.Port), len(c.To[0]), len(c.To[len(c.To)-1])) > maxName:
		return fmt.Errorf("a name has more than %d characters", maxName)
	}
	p.part.wires = append(p.part.wires, wire{c, number})
	return nil
}
