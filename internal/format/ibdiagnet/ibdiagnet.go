// Package ibdiagnet reads what NVIDIA's ibdiagnet2 leaves in its folder. It
// returns what the files claim; topofile makes a sound graph of that.
package ibdiagnet

import (
	"fmt"
	"iter"
	"regexp"
	"strconv"
	"strings"
	"time"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
	"isrsh/internal/text/textfile"
)

// File is one of ibdiagnet2's files.
type File struct {
	Name  string
	Lines iter.Seq2[int, string]
	// Tell is told of all that cannot be read, or is missing.
	Tell func(harm Harm, line int, format string, args ...any)
}

// Harm is what a flaw of a file costs.
type Harm int

// From the least to the worst.
const (
	// Harmless is text that was never part of the file, such as a shell's prompt.
	Harmless Harm = iota
	// Unusable is a part that may be whole, but that we cannot use.
	Unusable
	// LostFacts and LostCabling are parts that are damaged or missing.
	LostFacts
	LostCabling
)

func (f File) errorf(line int, format string, args ...any) error {
	return textfile.Note{File: f.Name, Line: line, Text: fmt.Sprintf(format, args...)}
}

// checkClosed tells of a file that has the heading of a version that also ends its files with a comment, but not that comment.
func (f File) checkClosed() {
	open := false
	for _, line := range f.Lines {
		if !strings.HasPrefix(line, "#") {
			continue
		}
		line = strings.Join(strings.Fields(strings.ToLower(line)), " ")
		open = strings.HasPrefix(line, "# file created at") || open && !strings.HasPrefix(line, "# file closed at")
	}
	if open {
		f.Tell(LostCabling, 0, "is cut short: it lacks the line with which ibdiagnet closes it")
	}
}

// Fabric is what a db_csv or a net_dump claims.
type Fabric struct {
	Nodes  []*Node
	Cables []Cable
	Survey *survey.Survey
	// Started is when the run began, or zero.
	Started time.Time
}

// Node is a node, whose Ports are not filled in.
type Node struct {
	topology.Node
	// Size is its number of ports, or zero if the file knows it only as a neighbour.
	Size      int
	Addresses []Address
	// ByPortGUID tells that GUID is that of a port, and so perhaps not the node's.
	ByPortGUID bool
	Line       int
}

// Address is that of an end port.
type Address struct {
	Port uint8
	GUID mad.GUID
	// LID is as the file writes it.
	LID  string
	LMC  uint8
	Line int
}

// Cable is a link. Its width and speed are zero if the file does not tell them.
type Cable struct {
	From, To survey.Port
	Width    mad.Width
	Speed    mad.Speed
	Line     int
	// ToName is the description that this line gives the far end, if any.
	ToName string
}

// Started returns when the run began that wrote a file with the usual heading, or zero.
func Started(lines iter.Seq2[int, string]) time.Time {
	for _, line := range lines {
		if line != "" && line[0] != '#' {
			break
		}
		if key, value, _ := strings.Cut(line, ":"); strings.Contains(strings.ToLower(key), "running timestamp") {
			return parseTime(value)
		}
	}
	return time.Time{}
}

// parseTime leaves out the zone, which is the same in all files of a run.
func parseTime(text string) time.Time {
	text = strings.TrimSpace(text)
	t, _ := time.Parse(time.DateTime, text[:min(len(text), len(time.DateTime))])
	return t
}

// parseNumber reads a decimal or 0x number. "N/A", -1 and -2 are ibdiagnet's ways to say that there is none.
func parseNumber(text string) (uint64, bool) {
	base := 10
	if len(text) > 2 && text[0] == '0' && text[1]|0x20 == 'x' {
		text, base = text[2:], 16
	}
	value, err := strconv.ParseUint(text, base, 64)
	if err != nil || value >= 1<<64-2 {
		return 0, false
	}
	return value, true
}

// isAbsent tells a value that ibdiagnet could not read from one that is damaged.
func isAbsent(text string) bool {
	switch strings.ToLower(text) {
	case "", "n/a", "na", "err", "-1", "-2", "0xfffffffffffffffe", "0xffffffffffffffff":
		return true
	default:
		return false
	}
}

// plain returns a cable's or a chip's own text, fit to be shown, or "" if there is none.
func plain(text string) string {
	if isAbsent(text) {
		return ""
	}
	return strings.TrimSpace(string(mad.NodeDescription(text).AsHeld()))
}

// celsius reads "58C" or "58", and returns zero for anything else.
func celsius(text string) int {
	const hottest = 255
	value, err := strconv.ParseFloat(strings.TrimRight(text, "cC °"), 64)
	if err != nil || !(value > 0 && value < hottest) {
		return 0
	}
	return int(value)
}

// pciLabel matches the label of an adapter's port, whose numbers are decimal: B184D0F0/0/0/1.
var pciLabel = regexp.MustCompile(`(?i)^B(\d{1,3})D(\d{1,2})F(\d{1,3})/`)

// NoteLabel enters what a port's label says: where it is on a switch's front, or where an adapter is on its PCI bus.
func NoteLabel(s *survey.Survey, port survey.Port, ofSwitch bool, label string) {
	if m := pciLabel.FindStringSubmatch(label); m != nil {
		bus, _ := parseNumber(m[1])
		device, _ := parseNumber(m[2])
		function, _ := parseNumber(m[3])
		put(&s.PCIAddresses, port.Node, fmt.Sprintf("%02x:%02x.%x", bus, device, function))
	} else if label = plain(label); ofSwitch && label != "" && label != strconv.Itoa(int(port.Number)) {
		put(&s.Labels, port, label)
	}
}

// put leaves a map nil until it has an entry, which is how a survey tells that it lacks an aspect.
func put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}
