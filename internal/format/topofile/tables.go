package topofile

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/text/textfile"
)

// Table is one switch's forwarding table as a file has it.
type Table struct {
	// Ports is indexed by LID.
	Ports []byte
	File  string
	Line  int
	// failedAt is the line at which the tool that dumped it reported an error, or 0.
	failedAt int
	// While it is read, size is what Ports will have, and later has the entries that are not in it yet.
	size  int
	later []tableEntry
}

type tableEntry struct {
	lid  uint16
	port byte
}

// set puts off a table's growth until its entries take as much room as it will,
// so that a few lines with high LIDs cannot claim memory before the limit is checked.
func (t *Table) set(entry tableEntry) {
	const entrySize, slack = 4, 64
	t.size = max(t.size, int(entry.lid)+1)
	if t.later = append(t.later, entry); t.size-len(t.Ports) <= entrySize*len(t.later)+slack {
		t.fill()
	}
}

func (t *Table) fill() {
	for t.Ports = slices.Grow(t.Ports, t.size-len(t.Ports)); len(t.Ports) < t.size; {
		t.Ports = append(t.Ports, mad.NoRoute)
	}
	for _, entry := range t.later {
		t.Ports[entry.lid] = entry.port
	}
	t.later = t.later[:0]
}

// Tables holds forwarding tables by the GUID of their switch.
type Tables map[mad.GUID]*Table

// tableHeading matches the line before a table in ibroute's and dump_fts's output, and in an .fdbs file.
var tableHeading = regexp.MustCompile(`(?i)^(?:Unicast\s+lids\s.*?\sguid|\w*dump_ucast_routes:\s+Switch)\s+(0x[0-9a-f]+)`)

// maxTableBytes is twice what the tables of a full subnet's fat tree have.
const maxTableBytes = 400 << 20

// Read adds the tables in one file.
func (t Tables) Read(name string, r io.Reader) (warnings []textfile.Note, err error) {
	var reader TableReader
	if warnings, err = reader.Read(name, r); err == nil {
		maps.Copy(t, reader.Tables())
	}
	return warnings, err
}

// TableReader gathers the tables of several files, under one limit.
type TableReader struct {
	tables      Tables
	count, size int
}

// Overflowed reports whether the files have passed a limit, so that no further one is of use.
func (t *TableReader) Overflowed() bool { return t.size > maxTableBytes || t.count > topology.MaxNodes }

// Tables returns what has been read.
func (t *TableReader) Tables() Tables {
	for _, table := range t.tables {
		if len(table.later) > 0 {
			table.fill()
		}
		table.size, table.later = 0, nil
	}
	return t.tables
}

// Read adds the tables in a file. Their text is some ten times their size, so it is read as a stream.
func (t *TableReader) Read(name string, r io.Reader) (warnings []textfile.Note, err error) {
	if t.tables == nil {
		t.tables = Tables{}
	}
	var current *Table
	var repeats repetition
	found, skipping := false, false
	lines := textfile.NewScanner(name, r)
	for lines.Scan() {
		number, line := lines.Line()
		complaint := ""
		switch {
		case repeats.skips(line):
			if repeats.lines <= t.size+t.count {
				lines.Yielded()
			}
		case line == "" || line[0] == '#':
		case (strings.HasPrefix(line, "0x") || strings.HasPrefix(line, "0X")) && current != nil:
			before := current.size
			if complaint = current.parseEntry(line); current.size > before {
				lines.Yielded()
			}
			if t.size += current.size - before; t.size > maxTableBytes {
				return nil, textfile.Note{File: name, Line: number, Text: fmt.Sprintf("the tables are larger than the limit of %d MiB", maxTableBytes>>20)}
			}
		case tableHeading.MatchString(line):
			current, found, skipping = &Table{File: name, Line: number}, true, false
			t.tables[hexGUID(strings.ToLower(tableHeading.FindStringSubmatch(line)[1]))] = current
			if t.count++; t.count > topology.MaxNodes {
				return nil, textfile.Note{File: name, Line: number, Text: fmt.Sprintf("more than the limit of %d tables", topology.MaxNodes)}
			}
		case strings.HasPrefix(line, "Multicast mlids"):
			current, skipping = nil, true
		case strings.HasPrefix(strings.ToUpper(line), "PLFT_NUM"):
			if strings.Trim(line[len("PLFT_NUM"):], ": \t0") != "" {
				current, skipping, complaint = nil, true, "a switch's private tables after its first are not read"
			}
		case current != nil && strings.Contains(line, "iberror:"):
			current.failedAt = number
		case !skipping && !isTableDecoration(line):
			complaint = errUnknown(line).Error()
		}
		if complaint != "" && len(warnings) < maxWarnings {
			warnings = append(warnings, textfile.Note{File: name, Line: number, Text: complaint + "; the line is left out"})
		}
	}
	switch {
	case lines.Err() != nil:
		return nil, lines.Err()
	case !found:
		return nil, textfile.Note{File: name, Text: "holds no forwarding table; give the output of ibroute or dump_fts, or an .fdbs file"}
	}
	return warnings, nil
}

// Unfinished returns one warning for all the tables whose dump ends in the tool's own error, if there are any.
func (t Tables) Unfinished() []textfile.Note {
	var first *Table
	count := 0
	for _, table := range t {
		if table.failedAt == 0 {
			continue
		}
		if count++; first == nil || cmp.Or(cmp.Compare(table.File, first.File), table.Line-first.Line) < 0 {
			first = table
		}
	}
	if first == nil {
		return nil
	}
	return []textfile.Note{{File: first.File, Line: first.failedAt,
		Text: fmt.Sprintf("the tool that dumped this table reported an error, so entries may be missing; such tables: %d of %d", count, len(t))}}
}

func isTableDecoration(line string) bool {
	line = strings.ToLower(strings.ReplaceAll(line, "\t", " "))
	first, _, _ := strings.Cut(line, " ")
	return first == "lid" || first == "port" || strings.HasSuffix(line, "lids dumped")
}

// parseEntry reads "0x0005 012 : …" or "0x0005 : 012 : …", and says what is amiss.
func (t *Table) parseEntry(line string) (complaint string) {
	lidText, rest := cutWord(line)
	portText, _ := cutWord(rest)
	lid, lidErr := strconv.ParseUint(lidText[2:], 16, 16)
	port, portErr := strconv.ParseUint(portText, 10, 8)
	switch {
	case lidErr != nil || lid > mad.MaxUnicastLID:
		return fmt.Sprintf("%.20q is no unicast LID", lidText)
	case strings.EqualFold(portText, "UNREACHABLE"):
		return ""
	case portErr != nil:
		return fmt.Sprintf("%.20q is no port number", portText)
	}
	t.set(tableEntry{uint16(lid), byte(port)})
	return ""
}

// cutWord is written out because a large fabric's tables have millions of lines.
func cutWord(text string) (word, rest string) {
	separates := func(i int) bool { return text[i] == ' ' || text[i] == '\t' || text[i] == ':' }
	end := 0
	for end < len(text) && !separates(end) {
		end++
	}
	next := end
	for next < len(text) && separates(next) {
		next++
	}
	return text[:end], text[next:]
}

// WriteFDBs writes tables as OpenSM's .fdbs dump. Hops are not known here, and ibdmchk does not read them.
func WriteFDBs(w io.Writer, tables Tables) error {
	for _, guid := range slices.Sorted(maps.Keys(tables)) {
		text := fmt.Appendf(nil, "dump_ucast_routes: Switch %v\nLID    : Port : Hops : Optimal\n", guid)
		for lid, port := range tables[guid].Ports {
			if lid > 0 && port != mad.NoRoute {
				text = fmt.Appendf(text, "0x%04X : %03d  : 00   : yes\n", lid, port)
			}
		}
		if _, err := w.Write(text); err != nil {
			return err
		}
	}
	return nil
}

// For returns the table of each node of a graph, or nil where there is none.
func (t Tables) For(g *topology.Graph) [][]byte {
	tables := make([][]byte, len(g.Nodes))
	for node := range tables {
		if table := t[g.Nodes[node].GUID]; table != nil {
			tables[node] = table.Ports
		}
	}
	return tables
}
