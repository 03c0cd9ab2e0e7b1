package topofile

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"isrsh/internal/format/ibdiagnet"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
	"isrsh/internal/text/textfile"
)

// maxWarnings keeps a file of noise from burying the terminal.
const maxWarnings = 50

// builder gathers what a file claims, in any order and perhaps at odds with
// itself, and makes one sound graph of it.
type builder struct {
	file     string
	line     int
	records  []*record
	byID     map[string]*record
	cables   []cable
	warnings []textfile.Note
	dropped  int

	survey   *survey.Survey
	remarks  []remark
	mentions []mention
	// duplicates has the place of each in the survey.
	duplicates map[mad.GUID]int
	// flaws are by their harm.
	flaws [ibdiagnet.LostCabling + 1]flaws
	tool  toolOutput
}

// record is what the file says of one node.
type record struct {
	id   string
	node topology.Node
	// line is where the node is described, or only mentioned if described is false.
	line      int
	described bool
	// portGUIDOnly marks an adapter that the file knows by the GUID of one port.
	portGUIDOnly bool
	// modern marks one of those whose port has the node's GUID.
	modern    bool
	ports     int
	addresses []address
	index     int // in the graph; -1 if left out
	// joinedTo is the adapter of which this turned out to be a port.
	joinedTo *record
}

// address is what the file says of one end port.
type address struct {
	port uint8
	guid mad.GUID
	lid  uint16
	lmc  uint8
	line int
}

// mention is a LID that a link's line gives its far end.
type mention struct {
	of   *record
	port uint8
	lid  uint16
	line int
}

// socketOf is a port of a record.
type socketOf struct {
	of   *record
	port uint8
}

type cable struct {
	from, to         *record
	fromPort, toPort uint8
	width            mad.Width
	speed            mad.Speed
	line             int
	// names are the descriptions that the line gives the two ends, or empty.
	names [2]string
}

func newBuilder(file string) *builder {
	return &builder{file: file, byID: map[string]*record{}, survey: &survey.Survey{}, duplicates: map[mad.GUID]int{}}
}

func (b *builder) errorf(line int, format string, args ...any) error {
	return textfile.Note{File: b.file, Line: line, Text: fmt.Sprintf(format, args...)}
}

func (b *builder) warn(line int, format string, args ...any) {
	if len(b.warnings) == maxWarnings {
		b.dropped++
		return
	}
	b.warnings = append(b.warnings, textfile.Note{File: b.file, Line: line, Text: fmt.Sprintf(format, args...)})
}

func (b *builder) sortedWarnings() []textfile.Note {
	slices.SortStableFunc(b.warnings, func(x, y textfile.Note) int { return cmp.Compare(x.Line, y.Line) })
	if b.dropped > 0 {
		return append(b.warnings, textfile.Note{File: b.file, Text: fmt.Sprintf("and %d more warnings", b.dropped)})
	}
	return b.warnings
}

func (b *builder) withinLimits() error {
	switch {
	case len(b.records) > topology.MaxNodes:
		return fmt.Errorf("more than the limit of %d nodes", topology.MaxNodes)
	case len(b.cables)+len(b.tool.timeouts) > topology.MaxTotalPorts || len(b.remarks) > 2*topology.MaxTotalPorts:
		return fmt.Errorf("more than the limit of %d port lines", topology.MaxTotalPorts)
	default:
		return nil
	}
}

// record returns the node with an id, new if need be.
func (b *builder) record(id string) *record {
	r := b.byID[id]
	if r == nil {
		r = &record{id: id, line: b.line}
		b.byID[id] = r
		b.records = append(b.records, r)
	}
	return r
}

func (r *record) address(port uint8) *address {
	for i := range r.addresses {
		if r.addresses[i].port == port {
			return &r.addresses[i]
		}
	}
	r.addresses = append(r.addresses, address{port: port})
	return &r.addresses[len(r.addresses)-1]
}

// setLID notes a port's LID, written in the given base. Zero means none yet.
func (b *builder) setLID(a *address, text string, base int) {
	lid, err := strconv.ParseUint(text, base, 16)
	if err != nil || lid > mad.MaxUnicastLID {
		b.warn(b.line, "%.20q is no LID from 1 to %d; the port gets a new one", text, mad.MaxUnicastLID)
		lid = 0
	}
	if a.line == 0 || a.lid == 0 {
		a.lid, a.line = uint16(lid), b.line
	}
}

// portGUID reads a port's GUID. Zero means none.
func (b *builder) portGUID(text string) mad.GUID {
	guid := hexGUID(text)
	if guid == 0 && strings.Trim(text, "0") != "" {
		b.warn(b.line, "%.40q is no port GUID; another is used", text)
	}
	return guid
}

func parsePortNumber(text string, base int) (uint8, error) {
	port, err := strconv.ParseUint(text, base, 8)
	if err != nil || port < 1 || port > topology.MaxPorts {
		return 0, fmt.Errorf("%.20q is no port number from 1 to %d", text, topology.MaxPorts)
	}
	return uint8(port), nil
}
