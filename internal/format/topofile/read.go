// Package topofile reads and writes the files that describe a fabric. The table
// in formats.go lists them, and each has a source file.
package topofile

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"isrsh/internal/format/ibnl"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
	"isrsh/internal/store/files"
	"isrsh/internal/text/textfile"
)

// Contents is what a topology file holds.
type Contents struct {
	Graph    *topology.Graph
	Warnings []textfile.Note
	// Panels has the front-panel labels of an IBDM topology, such as "core L3/P14".
	Panels map[topology.End]string
	// Survey has all else that the file says.
	Survey *survey.Survey
	// RoutesFile is the file with the forwarding tables in a folder of ibdiagnet2, or "".
	RoutesFile string
	// started is when the run of ibdiagnet2 began, or zero.
	started time.Time
}

// Read loads a topology in any of the known formats. A line that makes no
// sense costs a warning; only a file without a fabric in it is an error.
func Read(name string, r io.Reader) (*topology.Graph, []textfile.Note, error) {
	f, err := ReadAll(name, r)
	if f == nil {
		return nil, nil, err
	}
	return f.Graph, f.Warnings, err
}

// ReadAll is Read for all that the file holds.
func ReadAll(name string, r io.Reader) (*Contents, error) { return read(name, r, ibnl.NewLibrary()) }

// Load is ReadAll for what a login names: a file, or the folder of a capture or of ibdiagnet2.
func Load(in files.Files, name string) (*Contents, error) {
	if in.IsFolder(name) {
		return loadFolder(in, name)
	}
	return loadFile(in, name)
}

// loadFile also finds the .ibnl files beside an IBDM topology.
func loadFile(in files.Files, name string) (f *Contents, err error) {
	err = in.Read(name, func(r io.Reader) error {
		f, err = read(name, r, ibnl.NewLibrary(ibnl.Folder{In: in, Path: filepath.Dir(name)}))
		return err
	})
	return f, err
}

func read(name string, r io.Reader, library *ibnl.Library) (*Contents, error) {
	text, err := textfile.OpenDump(name, r)
	if err != nil {
		return nil, err
	}
	defer text.Close()
	in := input{newBuilder(name), name, text, library}
	var contents *Contents
	if format := detect(in); format != nil {
		contents, err = format.read(in)
	} else {
		err = textfile.Note{File: name, Text: "holds no fabric: " + describeOther(text)}
	}
	if text.Err() != nil {
		return nil, text.Err()
	}
	return contents, err
}

// readLines reads a format that has one fact on each line.
func (in input) readLines(parse func(line string) error) (*Contents, error) {
	if err := in.parseLines(parse); err != nil {
		return nil, err
	}
	return in.contents()
}

// readListing is readLines for a format with a link on each line.
func (in input) readListing(parse func(line string) error, alwaysBothWays bool) (*Contents, error) {
	if err := in.parseLines(parse); err != nil {
		return nil, err
	}
	in.noteUnlisted(alwaysBothWays)
	return in.contents()
}

func (in input) parseLines(parse func(line string) error) error {
	for number, line := range in.text.Lines() {
		in.line = number
		switch {
		case line == "":
		case line[0] == '#':
			in.parseComment(line)
		case in.parseRoute(line):
		default:
			if err := parse(line); err != nil {
				in.tell(harmOfLine(line), number, "%v; the line is left out", err)
			}
		}
		if err := in.withinLimits(); err != nil {
			return in.errorf(number, "%v", err)
		}
	}
	return nil
}

func describeOther(text *textfile.Dump) string {
	empty, tables, links, complaints := true, false, false, false
	for _, line := range text.Lines() {
		empty = empty && line == ""
		tables = tables || strings.Contains(line, "Unicast lids") || strings.Contains(line, "dump_ucast_routes")
		links = links || strings.Contains(line, "==>")
		complaints = complaints || strings.Contains(line, "iberror") || strings.Contains(line, "ibwarn")
	}
	wanted := "give " + formatNames()
	switch {
	case empty:
		return "it is empty"
	case tables:
		return "it holds forwarding tables; " + wanted
	case links:
		return "it looks like the output of iblinkinfo, but has no whole row of it"
	case complaints:
		return "it holds only the error messages of the tool that wrote it"
	default:
		return "no line describes a node or a link; " + wanted
	}
}

// errUnknown reports a line that fits nothing in its format.
func errUnknown(line string) error {
	return fmt.Errorf("cannot make sense of %.60q", line)
}
