package topofile

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"isrsh/internal/mad"
	"isrsh/internal/textfile"
)

// Table is one switch's forwarding table as a file has it.
type Table struct {
	// Ports is indexed by LID.
	Ports []byte
	File  string
	Line  int
}

// Tables holds forwarding tables by the GUID of their switch.
type Tables map[mad.GUID]*Table

// tableHeading matches the line before a table in ibroute's and dump_fts's output, and in an .fdbs file.
var tableHeading = regexp.MustCompile(`(?i)^(?:Unicast lids .*? guid|\w*dump_ucast_routes: +Switch)\s+(0x[0-9a-f]+)`)

// mostTableBytes is twice what the tables of a full subnet's fat tree have.
const mostTableBytes = 400 << 20

// Read adds the tables in a file. Their text is some ten times their size, so it is read as a stream.
func (t Tables) Read(name string, r io.Reader) (warnings []textfile.Note, err error) {
	var current *Table
	total, found, skipping := 0, false, false
	lines := bufio.NewScanner(textfile.NewReader(r))
	for number := 1; lines.Scan(); number++ {
		line, complaint := strings.TrimSpace(lines.Text()), ""
		switch {
		case strings.HasPrefix(strings.ToLower(line[:min(len(line), 2)]), "0x") && current != nil:
			total -= len(current.Ports)
			complaint = current.parseEntry(line)
			if total += len(current.Ports); total > mostTableBytes {
				return nil, textfile.Note{File: name, Line: number, Text: fmt.Sprintf("the tables are larger than the limit of %d MiB", mostTableBytes>>20)}
			}
		case tableHeading.MatchString(line):
			current, found, skipping = &Table{File: name, Line: number}, true, false
			t[hexGUID(strings.ToLower(tableHeading.FindStringSubmatch(line)[1]))] = current
		case strings.HasPrefix(line, "Multicast mlids"):
			current, skipping = nil, true
		case !skipping && !isTableDecoration(line):
			complaint = errUnknown(line).Error()
		}
		if complaint != "" && len(warnings) < maxWarnings {
			warnings = append(warnings, textfile.Note{File: name, Line: number, Text: complaint + "; the line is left out"})
		}
	}
	switch {
	case lines.Err() != nil:
		return nil, textfile.Note{File: name, Text: lines.Err().Error()}
	case !found:
		return nil, textfile.Note{File: name, Text: "holds no forwarding table; give the output of ibroute or dump_fts, or an .fdbs file"}
	}
	return warnings, nil
}

func isTableDecoration(line string) bool {
	first, _, _ := strings.Cut(strings.ToLower(strings.ReplaceAll(line, "\t", " ")), " ")
	return line == "" || line[0] == '#' || first == "lid" || first == "port" || strings.HasSuffix(line, "lids dumped")
}

// parseEntry reads "0x0005 012 : …" or "0x0005 : 012 : …", and says what is amiss.
func (t *Table) parseEntry(line string) (complaint string) {
	const separators = " \t:"
	cut := func(text string) (word, rest string) {
		end := strings.IndexAny(text, separators)
		if end < 0 {
			return text, ""
		}
		return text[:end], strings.TrimLeft(text[end:], separators)
	}
	lidText, rest := cut(line)
	portText, _ := cut(rest)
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
	t.Ports = append(t.Ports, bytes.Repeat([]byte{mad.NoRoute}, max(int(lid)+1-len(t.Ports), 0))...)
	t.Ports[lid] = byte(port)
	return ""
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
