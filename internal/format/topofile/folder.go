package topofile

import (
	"fmt"
	"io"
	"iter"
	"path"
	"slices"
	"strings"
	"time"

	"isrsh/internal/format/ibdiagnet"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
	"isrsh/internal/store/files"
	"isrsh/internal/text/textfile"
)

// CaptureFile is the topology in the folder of a capture.
const CaptureFile = "topology.net"

// The endings of ibdiagnet2's files that hold the cabling, the most telling first.
var cablingEndings = []string{".db_csv", ".net_dump", ".ibnetdiscover", ".lst"}

// folder is one that ibdiagnet2 wrote.
type folder struct {
	in    files.Files
	name  string
	names []string
	// stem is the name that the files of the run share, such as "ibdiagnet2".
	stem string
	*Contents
}

func loadFolder(in files.Files, name string) (*Contents, error) {
	names, err := in.List(name)
	if err != nil {
		return nil, err
	}
	if slices.Contains(names, CaptureFile) {
		return loadFile(in, path.Join(name, CaptureFile))
	}
	f := &folder{in: in, name: name, names: names}
	ending, err := f.chooseCabling()
	if err != nil {
		return nil, err
	}
	if f.Contents, err = loadFile(in, f.find(ending)); err != nil {
		return f.Contents, err
	}
	if ending == ".db_csv" {
		f.add(".net_dump", addIdlePorts)
	} else {
		f.Warnings = append(f.Warnings, textfile.Note{File: name, Text: "has no db_csv, so firmware, counters, P_Keys and managers are unknown"})
	}
	f.add(".cables", ibdiagnet.ReadCables)
	f.add(".net_dump_ext", ibdiagnet.ReadBitErrors)
	if routes := f.find(".fdbs"); routes != "" && f.isOfThisRun(routes) {
		f.RoutesFile = routes
	}
	return f.Contents, nil
}

// chooseCabling returns the ending of the file to read first, and sets the stem.
func (f *folder) chooseCabling() (string, error) {
	for _, ending := range cablingEndings {
		var stems []string
		for _, name := range f.names {
			if stem, found := strings.CutSuffix(strings.TrimSuffix(name, ".gz"), ending); found && !strings.HasPrefix(name, ".") {
				stems = append(stems, stem)
			}
		}
		if stems = slices.Compact(stems); len(stems) > 1 {
			return "", fmt.Errorf("%s: holds several runs of ibdiagnet2 (%s%s and %s%[3]s); name one file, or give each run a folder", f.name, stems[0], ending, stems[1])
		} else if len(stems) == 1 {
			f.stem = stems[0]
			return ending, nil
		}
	}
	return "", fmt.Errorf("%s: is a folder, but not one from fabric capture or ibdiagnet2: it has no %s, and no file that ends in %s",
		f.name, CaptureFile, strings.Join(cablingEndings, ", "))
}

// find returns the path of the run's file with an ending, or "".
func (f *folder) find(ending string) string {
	for _, name := range []string{f.stem + ending, f.stem + ending + ".gz"} {
		if slices.Contains(f.names, name) {
			return path.Join(f.name, name)
		}
	}
	return ""
}

// isOfThisRun warns of a file that an earlier run with other options has left behind.
func (f *folder) isOfThisRun(name string) bool {
	var started time.Time
	_ = f.in.Read(name, func(r io.Reader) error { // whoever reads it whole reports what is amiss
		started = ibdiagnet.Started(streamLines(name, r))
		return nil
	})
	if started.IsZero() || f.started.IsZero() || started.Sub(f.started).Abs() <= time.Minute {
		return true
	}
	f.Warnings = append(f.Warnings, textfile.Note{File: name, Text: fmt.Sprintf("is from another run (%s, not %s), and is left out",
		started.Format(time.DateTime), f.started.Format(time.DateTime))})
	return false
}

func streamLines(name string, r io.Reader) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for lines := textfile.NewScanner(name, r); lines.Scan() && yield(lines.Line()); {
			continue
		}
	}
}

// add reads one of the files that only add to the survey, and so cannot fail the whole.
func (f *folder) add(ending string, read func(ibdiagnet.File, *topology.Graph, *survey.Survey)) {
	name := f.find(ending)
	if name == "" || !f.isOfThisRun(name) {
		return
	}
	notes := newBuilder(name)
	// The cabling is another file's.
	tell := func(harm ibdiagnet.Harm, line int, format string, args ...any) {
		notes.tell(min(harm, ibdiagnet.LostFacts), line, format, args...)
	}
	err := f.in.Read(name, func(r io.Reader) error {
		text, err := textfile.OpenDump(name, r)
		if err != nil {
			return err
		}
		defer text.Close()
		read(ibdiagnet.File{Name: name, Lines: text.Lines(), Tell: tell}, f.Graph, f.Survey)
		return text.Err()
	})
	if err != nil {
		tell(ibdiagnet.LostFacts, 0, "%s, and is left out", strings.TrimPrefix(err.Error(), name+": "))
	}
	f.Survey.Restrict(f.Graph)
	notes.surveyFlaws(f.Survey)
	f.Warnings = append(f.Warnings, notes.sortedWarnings()...)
}

// addIdlePorts takes from a net_dump the ports without a link, which the db_csv of later versions leaves out.
func addIdlePorts(file ibdiagnet.File, _ *topology.Graph, into *survey.Survey) {
	dump, err := ibdiagnet.ReadNetDump(file)
	if err != nil {
		file.Tell(ibdiagnet.Unusable, 0, "is left out: %v", err)
		return
	}
	for port, link := range dump.Survey.Links {
		if _, known := into.Links[port]; !known && into.Links != nil {
			into.Links[port] = link
		}
	}
}
