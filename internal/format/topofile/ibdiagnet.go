package topofile

import (
	"isrsh/internal/format/ibdiagnet"
	"isrsh/internal/text/textfile"
)

// readIbdiagnet returns the reader of a format that the package ibdiagnet parses.
func readIbdiagnet(parse func(ibdiagnet.File) (*ibdiagnet.Fabric, error)) func(input) (*Contents, error) {
	return func(in input) (*Contents, error) {
		f, err := parse(ibdiagnet.File{Name: in.name, Lines: in.text.Lines(), Tell: in.tell})
		if err != nil {
			return nil, err
		}
		in.survey = f.Survey
		for _, n := range f.Nodes {
			in.line = n.Line
			r := in.record(n.GUID.String())
			r.node, r.ports, r.described, r.portGUIDOnly = n.Node, n.Size, n.Size > 0, n.ByPortGUID
			for _, given := range n.Addresses {
				a := r.address(given.Port)
				a.guid, a.lmc, in.line = given.GUID, given.LMC, given.Line
				in.setLID(a, given.LID, 10)
			}
		}
		for _, c := range f.Cables {
			in.line = c.Line
			in.cables = append(in.cables, cable{in.record(c.From.Node.String()), in.record(c.To.Node.String()), c.From.Number, c.To.Number, c.Width, c.Speed, c.Line, [2]string{"", c.ToName}})
		}
		if err := in.withinLimits(); err != nil {
			return nil, textfile.Note{File: in.name, Text: err.Error()}
		}
		in.markModernAdapters()
		contents, err := in.contents()
		contents.started = f.Started
		if in.survey.Unrated != nil {
			contents.Warnings = append(contents.Warnings, textfile.Note{File: in.name, Text: "has links without a known speed; they run at SDR in the twin"})
		}
		return contents, err
	}
}
