package emulator

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"isrsh/internal/format/capture"
	"isrsh/internal/format/topofile"
	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/topology"
	"isrsh/internal/store/files"
	"isrsh/internal/text/textfile"
)

// Source is a fabric to emulate.
type Source struct {
	Graph *topology.Graph
	// Label says what it is, such as "emulated ISR9288".
	Label    string
	Warnings []textfile.Note
	// Tables is set for a capture.
	Tables *capture.Tables
}

// twinLabel starts the label of a fabric that came from a file. State folders have nothing else to tell one by.
const twinLabel = "emulated twin of "

// IsTwin reports whether the fabric came from a file, and not from a model or a generator.
func (e *Emulator) IsTwin() bool { return strings.HasPrefix(e.Label(), twinLabel) }

// FromModel returns a chassis with a host on every port.
func FromModel(model chassis.Model) *Source {
	return &Source{Graph: model.Build(), Label: "emulated " + model.String()}
}

// FromReader returns the fabric that a topology file describes.
func FromReader(name string, r io.Reader) (*Source, error) {
	graph, warnings, err := topofile.Read(name, r)
	if err != nil {
		return nil, err
	}
	return twin(name, graph, warnings), nil
}

func twin(name string, graph *topology.Graph, warnings []textfile.Note) *Source {
	return &Source{Graph: graph, Label: twinLabel + filepath.Base(name), Warnings: warnings}
}

// Find returns the fabric that a user names: "fattree:RADIX:LEVELS" a topology file, or the folder of a capture.
func Find(name string, in files.Files) (*Source, error) {
	if size, found := strings.CutPrefix(name, "fattree:"); found {
		radixText, levelsText, _ := strings.Cut(size, ":")
		radix, radixErr := strconv.Atoi(radixText)
		levels, levelsErr := strconv.Atoi(levelsText)
		if radixErr != nil || levelsErr != nil {
			return nil, fmt.Errorf("%q is no fat tree: write fattree:RADIX:LEVELS, as in fattree:24:2", name)
		}
		graph, err := topology.FatTree(radix, levels)
		return &Source{Graph: graph, Label: "emulated " + name}, err
	}
	if in.IsFolder(name) {
		return fromCapture(name, in)
	}
	f, err := topofile.Load(in, name)
	if err != nil {
		return nil, err
	}
	return twin(name, f.Graph, f.Warnings), nil
}

func fromCapture(folder string, in files.Files) (*Source, error) {
	tables, warnings, err := capture.Load(in, folder)
	if err != nil {
		return nil, err
	}
	source, err := Find(filepath.Join(folder, capture.TopologyFile), in)
	if err != nil {
		return nil, err
	}
	misfits, err := tables.Check(source.Graph)
	source.Label, source.Tables, source.Warnings = twinLabel+filepath.Base(folder), tables, slices.Concat(source.Warnings, warnings, misfits)
	return source, err
}
