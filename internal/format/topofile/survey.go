package topofile

import (
	"slices"

	"isrsh/internal/format/ibdiagnet"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
)

// remark is something that a file says of a port, before it is known which node of the graph has that.
type remark struct {
	of    *record
	port  uint8
	link  survey.Link
	label string
	// master marks the port of the master manager.
	master bool
}

// end returns false for a port that was left out.
func (m remark) end(g *topology.Graph) (topology.End, bool) {
	r := m.of
	if r.joinedTo != nil {
		r = r.joinedTo
	}
	return topology.End{Node: r.index, Port: m.port}, r.index >= 0 && int(m.port) <= g.Nodes[r.index].PortCount()
}

// contents makes the graph, and the survey of all else that the file said.
func (b *builder) contents() (*Contents, error) {
	g, err := b.finish()
	if err != nil {
		return &Contents{Warnings: b.sortedWarnings()}, err
	}
	if strangers := b.survey.Restrict(g); strangers > 0 {
		b.tell(ibdiagnet.Unusable, 0, "what it says of ports and nodes that are not in its fabric is left out, entries: %d", strangers)
	}
	b.surveyAddresses(g)
	b.surveyRemarks(g)
	b.surveyTimeouts(g)
	b.surveyFlaws(b.survey)
	return &Contents{Graph: g, Survey: b.survey, Warnings: b.sortedWarnings()}, nil
}

// surveyAddresses keeps the LIDs as the file has them, also those that a twin cannot have.
func (b *builder) surveyAddresses(g *topology.Graph) {
	if !slices.ContainsFunc(b.records, func(r *record) bool {
		return slices.ContainsFunc(r.addresses, func(a address) bool { return a.line != 0 })
	}) {
		return
	}
	dumped := g.Clone()
	for _, r := range b.records {
		if r.index < 0 {
			continue
		}
		node := &dumped.Nodes[r.index]
		for number := range node.Ports {
			port := &node.Ports[number]
			if (number == 0) != node.IsSwitch() || number > 0 && !port.Linked() {
				continue
			}
			if a := r.address(uint8(number)); a.line != 0 {
				port.LID = a.lid
			} else if b.survey.UnknownLIDs == nil {
				b.survey.UnknownLIDs = map[survey.Port]bool{{Node: node.GUID, Number: a.port}: true}
			} else {
				b.survey.UnknownLIDs[survey.Port{Node: node.GUID, Number: a.port}] = true
			}
		}
	}
	b.survey.Graph = dumped
}

func (b *builder) surveyRemarks(g *topology.Graph) {
	s := b.survey
	for _, m := range b.remarks {
		end, present := m.end(g)
		if !present {
			continue
		}
		if m.label != "" {
			ibdiagnet.NoteLabel(s, survey.At(g, end), g.Nodes[end.Node].IsSwitch(), m.label)
		}
		if m.link != (survey.Link{}) {
			if s.Links == nil {
				s.Links = map[survey.Port]survey.Link{}
			}
			s.Links[survey.At(g, end)] = m.link
		}
		if master := (survey.Manager{PortGUID: g.EndPort(end).GUID, State: mad.SMMaster}); m.master && !slices.Contains(s.Managers, master) {
			s.Managers, s.OnlyMaster = append(s.Managers, master), true
		}
	}
}

// noteDuplicate enters that a node has a GUID, of its own or of a port, that an earlier one has.
func (b *builder) noteDuplicate(guid, earlier, later mad.GUID) {
	at, found := b.duplicates[guid]
	if !found {
		at, b.duplicates[guid] = len(b.survey.Duplicates), len(b.survey.Duplicates)
		b.survey.Duplicates = append(b.survey.Duplicates, survey.Duplicate{GUID: guid, Nodes: []mad.GUID{earlier}})
	}
	if d := &b.survey.Duplicates[at]; !slices.Contains(d.Nodes, later) {
		d.Nodes = append(d.Nodes, later)
	}
}
