package topofile

import (
	"fmt"
	"strings"

	"isrsh/internal/format/ibnl"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/text/textfile"
)

// topoParser reads IBDM's .topo format: a line "TYPE NAME [CFG: …]" for a
// system, and under it "PORT -> TYPE NAME PORT" for each of its cables.
type topoParser struct {
	*builder
	library *ibnl.Library
	systems map[string]*system
	order   []*system
	current *system
	cords   []cord
}

// system is one box.
type system struct {
	name, kind string
	modifiers  ibnl.Modifiers
	line       int
	*ibnl.System
	chips []*record
}

// cord is a cable between two front panels.
type cord struct {
	systems [2]*system
	labels  [2]string
	rate    ibnl.Rate
	line    int
}

// isTopo looks for a cable. A file without any must start with a known type.
func isTopo(text *textfile.Dump, library *ibnl.Library) bool {
	first := ""
	for _, line := range text.Lines() {
		if line = ibnl.Uncomment(line); first == "" {
			first = line
		}
		if left, right, found := strings.Cut(line, "->"); found && len(strings.Fields(right)) == 3 && len(strings.Fields(left)) <= 2 {
			return true
		}
	}
	words := strings.Fields(first)
	if len(words) < 2 {
		return false
	}
	_, err := library.System(words[0], nil)
	return err == nil
}

func readTopo(b *builder, text *textfile.Dump, library *ibnl.Library) (*Contents, error) {
	p := &topoParser{builder: b, library: library, systems: map[string]*system{}}
	for number, line := range text.Lines() {
		if b.line, line = number, ibnl.Uncomment(line); line == "" {
			continue
		}
		if strings.Contains(line, "->") {
			if err := p.parseCord(line); err != nil {
				b.omit(number, "%v; the line is left out", err)
			}
		} else if err := p.parseHeader(line); err != nil {
			return nil, textfile.Note{File: b.file, Line: number, Text: err.Error()}
		}
		if len(p.order) > topology.MaxNodes || len(p.cords) > topology.MaxTotalPorts {
			return nil, textfile.Note{File: b.file, Line: number, Text: fmt.Sprintf("more than the limit of %d systems or %d cables", topology.MaxNodes, topology.MaxTotalPorts)}
		}
	}
	// Only now are all modifiers known, since a cable may name a system before its own section does.
	for _, s := range p.order {
		if err := p.build(s); err != nil {
			return nil, textfile.Note{File: b.file, Line: s.line, Text: err.Error()}
		}
	}
	for _, c := range p.cords {
		if err := p.lay(c); err != nil {
			b.omit(c.line, "%v; the link is left out", err)
		}
	}
	contents, err := b.contents()
	if err == nil {
		contents.Panels = p.panels()
	}
	return contents, err
}

func (p *topoParser) system(kind, name string) *system {
	s := p.systems[name]
	if s == nil {
		s = &system{name: name, kind: kind, line: p.line}
		p.systems[name], p.order = s, append(p.order, s)
	} else if !strings.EqualFold(kind, s.kind) && !p.sameType(kind, s.kind) {
		p.warn(p.line, "%.40q is of type %.40q at line %d, and stays so", name, s.kind, s.line)
	}
	return s
}

// sameType allows for the several names of one type.
func (p *topoParser) sameType(a, b string) bool {
	x, errX := p.library.System(a, nil)
	y, errY := p.library.System(b, nil)
	return errX == nil && errY == nil && len(x.Chips) == len(y.Chips) && len(x.Panel) == len(y.Panel) &&
		len(x.Chips) > 0 && x.Chips[0].Node.DeviceID == y.Chips[0].Node.DeviceID
}

func (p *topoParser) parseHeader(line string) error {
	head, config, configured := strings.Cut(line, "CFG:")
	words := strings.Fields(head)
	if len(words) != 2 {
		// The cables below must not go to the system above.
		p.current = nil
		p.warn(p.line, "%v; write TYPE NAME [CFG: …] or PORT -> TYPE NAME PORT", errUnknown(line))
		return nil
	}
	p.current = p.system(words[0], words[1])
	if !configured {
		return nil
	}
	if p.current.modifiers != nil {
		return fmt.Errorf("%.40q already has a CFG at line %d", words[1], p.current.line)
	}
	modifiers, err := ibnl.ParseModifiers(config)
	p.current.modifiers, p.current.line = modifiers, p.line
	return err
}

func (p *topoParser) parseCord(line string) error {
	c, err := ibnl.ParseConnection(line)
	switch {
	case err != nil:
		return err
	case len(c.To) != 3:
		return fmt.Errorf("%w; behind the arrow go a type, a name and a port", errUnknown(line))
	case p.current == nil:
		return fmt.Errorf("no line TYPE NAME says whose port %.40q is", c.Port)
	}
	p.cords = append(p.cords, cord{[2]*system{p.current, p.system(c.To[0], c.To[1])}, [2]string{c.Port, c.To[2]}, c.Rate, p.line})
	return nil
}

// build records a system's chips and inner links. A lone chip bears the system's name.
func (p *topoParser) build(s *system) (err error) {
	if s.System, err = p.library.System(s.kind, s.modifiers); err != nil {
		return err
	}
	name := s.name[:min(len(s.name), mad.DescriptionSize)]
	for _, chip := range s.Chips {
		r := &record{node: chip.Node, ports: chip.Ports, line: s.line, described: true}
		if r.node.Description = name; len(s.Chips) > 1 {
			r.node.Description += "/" + chip.Node.Description
		}
		r.node.GUID = mad.GUID(firstInventedGUID + len(p.records)*inventedGUIDStep)
		p.records, s.chips = append(p.records, r), append(s.chips, r)
		r.node.SystemGUID = s.chips[0].node.GUID
	}
	for _, l := range s.Links {
		p.cables = append(p.cables, cable{s.chips[l.From.Node], s.chips[l.To.Node], l.From.Port, l.To.Port, l.Width, l.Speed, s.line, [2]string{}})
	}
	return p.withinLimits()
}

func (p *topoParser) lay(c cord) error {
	var ends [2]ibnl.Socket
	for i, s := range c.systems {
		var found bool
		if ends[i], found = s.Panel[strings.ToUpper(c.labels[i])]; !found {
			return fmt.Errorf("%.40q, of type %.40q, has no port %.40q", s.name, s.kind, c.labels[i])
		}
	}
	rate := c.rate.Or(ends[0].Meet(ends[1].Rate))
	p.cables = append(p.cables, cable{c.systems[0].chips[ends[0].Node], c.systems[1].chips[ends[1].Node], ends[0].Port, ends[1].Port, rate.Width, rate.Speed, c.line, [2]string{}})
	return nil
}

// panels labels the sockets of systems in which a chip's port number does not lead to them.
func (p *topoParser) panels() map[topology.End]string {
	labels := map[topology.End]string{}
	for _, s := range p.order {
		if len(s.chips) < 2 {
			continue
		}
		for label, socket := range s.Panel {
			end, full := topology.End{Node: s.chips[socket.Node].index, Port: socket.Port}, fmt.Sprintf("%.64s %s", s.name, label)
			if labels[end] == "" || full < labels[end] {
				labels[end] = full
			}
		}
	}
	return labels
}
