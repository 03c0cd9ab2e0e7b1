package ibnl

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"isrsh/internal/ib/topology"
	"isrsh/internal/text/textfile"
)

const (
	maxDepth = 16
	// maxSteps bounds the parts and connections of all the types of one topology; a 648-port director has 2,700.
	maxSteps = 1 << 20
)

// expansion flattens a netlist with one set of modifiers.
type expansion struct {
	*netlist
	system    *System
	modifiers Modifiers
	used      map[string]bool
	within    []*definition
	steps     *int
}

// fitted is a part in place: a chip's index, or a board's sockets, of which a removed one has none.
type fitted struct {
	chip    int
	sockets map[string]Socket
}

func (n *netlist) expand(modifiers Modifiers, steps *int) (*System, error) {
	e := expansion{netlist: n, system: &System{}, modifiers: modifiers, used: map[string]bool{}, steps: steps}
	panel, err := e.fit(n.top, "")
	if err != nil {
		return nil, err
	}
	e.system.Panel = panel
	return e.system, modifiers.checkUsed(e.used)
}

func (e *expansion) errorAt(line int, format string, args ...any) error {
	return textfile.Note{File: e.file, Line: line, Text: fmt.Sprintf(format, args...)}
}

// fit adds the chips and links of a definition, and returns its sockets.
func (e *expansion) fit(d *definition, path string) (map[string]Socket, error) {
	e.within = append(e.within, d)
	defer func() { e.within = e.within[:len(e.within)-1] }()
	parts := make(map[*part]fitted, len(d.parts))
	for _, p := range d.parts {
		if *e.steps += 1 + len(p.wires); *e.steps > maxSteps || len(e.system.Chips) >= topology.MaxNodes {
			return nil, e.errorAt(p.line, "the system is too large: the limits are %d nodes, and %d parts and connections", topology.MaxNodes, maxSteps)
		}
		placed, err := e.fitPart(p, path+p.name)
		if err != nil {
			return nil, err
		}
		parts[p] = placed
	}
	sockets := map[string]Socket{}
	for _, p := range d.parts {
		for _, w := range p.wires {
			near, present, err := e.socket(p, parts[p], w.Port, w.line)
			if err != nil {
				return nil, err
			}
			// The rate given at the lowest level counts.
			if len(w.To) == 1 {
				if present {
					sockets[strings.ToUpper(w.To[0])] = Socket{near.End, near.Or(w.Rate)}
				}
				continue
			}
			other := d.byName[w.To[0]]
			if other == nil {
				return nil, e.errorAt(w.line, "there is no part %q in this system", w.To[0])
			}
			far, farPresent, err := e.socket(other, parts[other], w.To[1], w.line)
			if err != nil {
				return nil, err
			}
			if present && farPresent {
				e.system.Links = append(e.system.Links, Link{near.End, far.End, near.Or(w.Rate).Meet(far.Or(w.Rate))})
			}
		}
	}
	return sockets, nil
}

func (e *expansion) fitPart(p *part, path string) (fitted, error) {
	if p.board == "" {
		chip := p.chip
		chip.Node.Description = path
		e.system.Chips = append(e.system.Chips, chip)
		return fitted{chip: len(e.system.Chips) - 1}, nil
	}
	name, key := p.board, strings.ToLower(path)
	if modifier, given := e.modifiers[key]; given {
		if e.used[key] = true; removes(modifier) {
			return fitted{}, nil
		}
		name += ":" + modifier
	}
	board := e.boards[name]
	switch {
	case board == nil:
		return fitted{}, e.errorAt(p.line, "no SYSTEM %.70q is defined for %s", name, path)
	case slices.Contains(e.within, board):
		return fitted{}, e.errorAt(p.line, "%.70q contains itself", name)
	case len(e.within) == maxDepth:
		return fitted{}, e.errorAt(p.line, "sub-systems are nested more than %d deep", maxDepth)
	}
	sockets, err := e.fit(board, path+"/")
	return fitted{sockets: sockets}, err
}

// socket finds a port of a part. A board may lack one, since its variants need not have the same.
func (e *expansion) socket(p *part, at fitted, port string, line int) (s Socket, present bool, err error) {
	if p.board != "" {
		s, present = at.sockets[strings.ToUpper(port)]
		return s, present, nil
	}
	number, err := strconv.Atoi(port)
	if err != nil || number < 1 || number > p.chip.Ports {
		return s, false, e.errorAt(line, "%s has ports 1 to %d, not %.20q", p.name, p.chip.Ports, port)
	}
	return Socket{End: topology.End{Node: at.chip, Port: uint8(number)}}, true, nil
}
