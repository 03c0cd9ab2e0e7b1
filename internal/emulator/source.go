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
	"isrsh/internal/ib/survey"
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
	// Survey is nil for a fabric that is made up.
	Survey *survey.Survey
	// Tables is set for a capture, and for a folder of ibdiagnet2 that has routes.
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
	f, err := topofile.ReadAll(name, r)
	if err != nil {
		return nil, err
	}
	return twin(name, f), nil
}

func twin(name string, f *topofile.Contents) *Source {
	return &Source{Graph: f.Graph, Label: twinLabel + filepath.Base(name), Warnings: f.Warnings, Survey: f.Survey}
}

// Find returns the fabric that a user names: "fattree:RADIX:LEVELS", a topology file, or the folder of a capture or of ibdiagnet2.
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
	f, err := topofile.Load(in, name)
	if err != nil {
		return nil, err
	}
	source := twin(name, f)
	switch {
	case f.RoutesFile != "":
		source.loadRoutes(in, f.RoutesFile)
	case in.IsFolder(name) && in.Exists(filepath.Join(name, capture.TopologyFile)):
		err = source.loadCapture(in, name)
	}
	return source, err
}

// loadRoutes does without the tables of ibdiagnet2 if they are of no use, since the rest of its folder is.
func (s *Source) loadRoutes(in files.Files, name string) {
	tables, warnings, err := capture.LoadRoutes(in, name)
	if err == nil {
		err = s.adopt(tables, warnings)
	}
	if err != nil {
		cause := strings.TrimPrefix(err.Error(), name+": ")
		s.Warnings = append(s.Warnings, textfile.Note{File: name, Text: "is left out: " + cause})
		s.Survey.Gaps = append(s.Survey.Gaps, filepath.Base(name)+" is left out: "+cause)
	}
}

func (s *Source) loadCapture(in files.Files, folder string) error {
	tables, warnings, err := capture.Load(in, folder)
	if err != nil {
		return err
	}
	if s.Survey, err = tables.Survey(in, folder, s.Survey); err != nil {
		return err
	}
	s.Survey.Restrict(s.Graph)
	return s.adopt(tables, warnings)
}

func (s *Source) adopt(tables *capture.Tables, warnings []textfile.Note) error {
	misfits, err := tables.Check(s.Graph)
	if err != nil {
		return err
	}
	s.Tables, s.Warnings = tables, slices.Concat(s.Warnings, warnings, misfits)
	if faults := slices.Concat(warnings, misfits); len(faults) > 0 {
		s.Survey.Gaps = append(s.Survey.Gaps, "the forwarding tables: "+faults[0].Text)
	}
	return nil
}
