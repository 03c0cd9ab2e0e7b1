// Package topofile reads and writes the files that describe a fabric, a format
// to a source file.
package topofile

import (
	"fmt"
	"io"
	"strings"

	"isrsh/internal/textfile"
	"isrsh/internal/topology"
)

// Read loads a topology in any of the known formats. A line that makes no
// sense costs a warning; only a file without a fabric in it is an error.
func Read(name string, r io.Reader) (*topology.Graph, []textfile.Note, error) {
	text, err := textfile.Read(name, r, textfile.DumpLimit)
	if err != nil {
		return nil, nil, err
	}
	text = strings.ReplaceAll(text, "\u00a0", " ") // as pasted from mail or a web page
	b := newBuilder(name)
	parse := detect(text, b)
	if parse == nil {
		return nil, nil, textfile.Note{File: name, Text: "holds no fabric: " + describeOther(text)}
	}
	for number, line := range textfile.Lines(text) {
		if b.line = number; line == "" || line[0] == '#' || strings.HasPrefix(line, "DR path") {
			continue
		}
		if err := parse(line); err != nil {
			b.warn(number, "%v; the line is left out", err)
		}
		if err := b.withinLimits(); err != nil {
			return nil, nil, textfile.Note{File: name, Line: number, Text: err.Error()}
		}
	}
	graph, err := b.finish()
	return graph, b.sortedWarnings(), err
}

// detect returns the line parser for the first line that belongs to a format.
func detect(text string, b *builder) func(line string) error {
	for _, line := range textfile.Lines(text) {
		switch {
		case isNodeHeader(line):
			return (&netParser{builder: b}).parse
		case strings.HasPrefix(line, "{") && lstLine.MatchString(line):
			return b.parseLst
		case portsLine.MatchString(line):
			return b.parsePorts
		}
	}
	return nil
}

func describeOther(text string) string {
	const wanted = "give the output of ibnetdiscover (plain, -g or -p), an ibsim net file or a subnet.lst"
	switch {
	case strings.TrimSpace(text) == "":
		return "it is empty"
	case strings.Contains(text, "Unicast lids"), strings.Contains(text, "dump_ucast_routes"):
		return "it holds forwarding tables; " + wanted
	case strings.Contains(text, "==>"):
		return "it looks like the output of iblinkinfo; " + wanted
	case strings.Contains(text, "iberror"), strings.Contains(text, "ibwarn"):
		return "it holds only the error messages of the tool that wrote it"
	default:
		return "no line describes a node or a link; " + wanted
	}
}

// errUnknown reports a line that fits nothing in its format.
func errUnknown(line string) error {
	return fmt.Errorf("cannot make sense of %.60q", line)
}
