package ibdiagnet

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
)

// row is one line of a table with named columns. It keeps the first fault that reading its cells meets.
type row struct {
	// columns are by their names in lower case.
	columns map[string]int
	cells   []string
	line    int
	err     error
}

func columnsOf(names []string) map[string]int {
	columns := map[string]int{}
	for i, name := range names {
		if name != "" {
			columns[strings.ToLower(strings.Join(strings.Fields(name), " "))] = i
		}
	}
	// Tables have several names for a port's number.
	for _, other := range []string{"portnumber", "ib#", "#ib", "localportnum"} {
		if _, has := columns["portnum"]; !has {
			if i, found := columns[other]; found {
				columns["portnum"] = i
			}
		}
	}
	return columns
}

// lacks returns the first of some names that is no column, or "".
func (r *row) lacks(names ...string) string {
	for _, name := range names {
		if _, has := r.columns[strings.ToLower(name)]; !has {
			return name
		}
	}
	return ""
}

// text returns "" for a column that the table lacks. The name is in lower case.
func (r *row) text(name string) string {
	if i, has := r.columns[name]; has && i < len(r.cells) {
		return r.cells[i]
	}
	return ""
}

func (r *row) fail(name, wanted string) {
	r.err = cmp.Or(r.err, fmt.Errorf("%s %.30q is no %s", name, r.text(name), wanted))
}

// optional reads a number that may be absent.
func (r *row) optional(name string, most uint64) (uint64, bool) {
	value, ok := parseNumber(r.text(name))
	if ok && value > most || !ok && !isAbsent(r.text(name)) {
		r.fail(name, "valid number")
		return 0, false
	}
	return value, ok
}

// orZero is optional for a number whose zero means unknown.
func (r *row) orZero(name string, most uint64) uint64 {
	value, _ := r.optional(name, most)
	return value
}

func (r *row) number(name string, least, most uint64) uint64 {
	value, ok := parseNumber(r.text(name))
	if !ok || value < least || value > most {
		r.fail(name, fmt.Sprintf("number from %d to %d", least, most))
		return 0
	}
	return value
}

func (r *row) guid(name string) mad.GUID {
	guid, err := mad.ParseGUID(r.text(name))
	if err != nil || guid == 0 {
		r.fail(name, "GUID")
	}
	return guid
}

func (r *row) port() survey.Port {
	return survey.Port{Node: r.guid("nodeguid"), Number: uint8(r.number("portnum", 0, topology.MaxPorts))}
}

// split appends the cells of a line. It is not encoding/csv's, since ibdiagnet does not escape the quotes within a description.
func split(cells []string, line string, separator byte) []string {
	for more := true; more; {
		var cell string
		if line = strings.TrimLeft(line, " "); strings.HasPrefix(line, `"`) {
			cell, line, more = cutQuoted(line[1:], separator)
		} else if end := strings.IndexByte(line, separator); end >= 0 {
			cell, line = strings.TrimSpace(line[:end]), line[end+1:]
		} else {
			cell, more = strings.TrimSpace(line), false
		}
		cells = append(cells, cell)
	}
	return cells
}

// cutQuoted cuts at the first quote that a separator or the line's end follows.
func cutQuoted(text string, separator byte) (cell, rest string, more bool) {
	for i := range len(text) {
		if text[i] != '"' {
			continue
		}
		if after := strings.TrimLeft(text[i+1:], " "); after == "" {
			return text[:i], "", false
		} else if after[0] == separator {
			return text[:i], after[1:], true
		}
	}
	return text, "", false
}

// harmOfStray tells a line that belongs to no table from what is left of a row, which has a GUID or the table's separators.
func harmOfStray(line, separator string, ofRow Harm) Harm {
	const fewestSeparators = 4
	if strings.Count(line, separator) >= fewestSeparators || rowStart.MatchString(line) {
		return ofRow
	}
	return Harmless
}

var rowStart = regexp.MustCompile(`^[\d/]+\s*(:\s|:?$)|^0x|\b0x[[:xdigit:]]{12}`)
