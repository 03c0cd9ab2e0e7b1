// Package groupfile reads and writes groups.csv, the list of racks and of what is in them.
package groupfile

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
	"isrsh/internal/text/spreadsheet"
	"isrsh/internal/text/textfile"
)

// Member is a node in a rack. Its Label is the name column.
type Member struct {
	settings.Placement
	Type string
	// GUID is 0 if the row gives only a name.
	GUID mad.GUID
	Line int
}

// File is the racks and their members.
type File struct {
	Racks   []string
	Members []Member
}

// The columns.
const (
	kind = iota
	id
	name
	apart
	rack
	location
	height
)

var headings = []string{"Type", "Id/guid", "name", "Don't show in group", "Rack Id", "Location in rack", "U"}

// Write numbers the racks in their order.
func (f File) Write(w io.Writer) error {
	rows, number := [][]string{headings}, func(n int) string { return strings.TrimPrefix(strconv.Itoa(n), "0") }
	for i, each := range f.Racks {
		rows = append(rows, []string{"Rack", number(i + 1), spreadsheet.Text(each), "", "", "", ""})
	}
	for _, m := range f.Members {
		rows = append(rows, []string{m.Type, m.GUID.String(), spreadsheet.Text(m.Label), map[bool]string{true: "1"}[m.Apart],
			number(slices.Index(f.Racks, m.Rack) + 1), number(m.Location), number(m.Height)})
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// row has a line's cells in the order of headings.
type row struct {
	line  int
	cells [height + 1]string
}

var notLetter = regexp.MustCompile(`[^a-z]`)

func columnOf(heading string) int {
	fold := func(text string) string { return notLetter.ReplaceAllString(strings.ToLower(text), "") }
	if column, known := map[string]int{"guid": id, "id": id, "rack": rack, "location": location, "height": height}[fold(heading)]; known {
		return column
	}
	return slices.IndexFunc(headings, func(known string) bool { return fold(known) == fold(heading) })
}

// rowsOf finds the header, under whatever title and with whichever separator a spreadsheet gave the file.
func rowsOf(file, text string) (rows []row, err error) {
	for _, separator := range ",;\t" {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.FieldsPerRecord = separator, -1
		var columns []int
		for {
			cells, err := reader.Read()
			broken, isBroken := errors.AsType[*csv.ParseError](err)
			if isBroken && columns != nil {
				return nil, textfile.Note{File: file, Line: broken.StartLine, Text: broken.Err.Error()}
			}
			if errors.Is(err, io.EOF) {
				break
			}
			if columns == nil {
				columns = header(cells)
				continue
			}
			r := row{}
			for i, cell := range cells[:min(len(cells), len(columns))] {
				if columns[i] >= 0 {
					r.cells[columns[i]] = strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(cell), "'"))
				}
			}
			if r != (row{}) && columnOf(r.cells[kind]) != kind {
				r.line, _ = reader.FieldPos(0)
				rows = append(rows, r)
			}
		}
		if columns != nil {
			return rows, nil
		}
	}
	return nil, textfile.Note{File: file, Text: "has no header with the columns " + strings.Join(headings, ", ")}
}

// header returns nil for cells that are none.
func header(cells []string) (columns []int) {
	for _, cell := range cells {
		columns = append(columns, columnOf(cell))
	}
	if slices.Contains(columns, rack) && (slices.Contains(columns, id) || slices.Contains(columns, name)) {
		return columns
	}
	return nil
}

// Read takes the text of a file. A Rack Id is the id or the name of a Rack row; in a file without such rows it is the name.
func Read(file, text string) (f File, err error) {
	rows, err := rowsOf(file, textfile.PlainSpaces(text))
	if err != nil {
		return f, err
	}
	isRack := func(r row) bool { return slices.Contains([]string{"rack", "group"}, strings.ToLower(r.cells[kind])) }
	known := map[string]string{}
	for _, r := range rows {
		if isRack(r) {
			if err := f.addRack(r, known); err != nil {
				return f, textfile.Note{File: file, Line: r.line, Text: err.Error()}
			}
		}
	}
	for _, r := range slices.DeleteFunc(rows, func(r row) bool { return isRack(r) || r.cells[rack] == "" }) {
		if err := f.addMember(r, known); err != nil {
			return f, textfile.Note{File: file, Line: r.line, Text: err.Error()}
		}
	}
	return f, nil
}

// maxRacks is several times what a full subnet fills.
const maxRacks = 10_000

func (f *File) include(name string) (err error) {
	if _, err = settings.RackName.Parse(name); err == nil && !slices.Contains(f.Racks, name) {
		if f.Racks = append(f.Racks, name); len(f.Racks) > maxRacks {
			return fmt.Errorf("the limit is %d racks", maxRacks)
		}
	}
	return err
}

func (f *File) addRack(r row, known map[string]string) error {
	key, called := strings.ToLower(r.cells[id]), r.cells[name]
	if called == "" {
		called = r.cells[id]
	}
	if other, taken := known[key]; taken && key != "" && other != called {
		return fmt.Errorf("the rack %q has the id %s too", other, key)
	}
	known[key] = called
	return f.include(called)
}

func (f *File) addMember(r row, known map[string]string) (err error) {
	m := Member{Type: r.cells[kind], Line: r.line, Placement: settings.Placement{Rack: r.cells[rack], Label: r.cells[name]}}
	if called, found := known[strings.ToLower(m.Rack)]; found {
		m.Rack = called
	} else if len(known) > 0 && !slices.Contains(f.Racks, m.Rack) {
		return fmt.Errorf("no Rack row has the id %.40q", m.Rack)
	}
	if m.GUID, err = mad.ParseGUID(r.cells[id]); err != nil && (r.cells[id] != "" || m.Label == "") {
		return fmt.Errorf("%.40q is no GUID; write 0x before it, so that a spreadsheet keeps it as text", r.cells[id])
	}
	switch strings.ToLower(r.cells[apart]) {
	case "1", "x", "y", "yes", "true":
		m.Apart = true
	case "", "0", "n", "no", "false":
	default:
		return fmt.Errorf("%s: %.40q is neither 1 nor 0", headings[apart], r.cells[apart])
	}
	if m.Location, err = units(r, location); err == nil {
		m.Height, err = units(r, height)
	}
	if f.Members = append(f.Members, m); err != nil {
		return err
	}
	return f.include(m.Rack)
}

var unitsPattern = regexp.MustCompile(`^(?i)u?\s*(\d{0,2})(?:[.,]0+)?\s*u?$`)

func units(r row, column int) (int, error) {
	found := unitsPattern.FindStringSubmatch(r.cells[column])
	if found == nil {
		return 0, fmt.Errorf("%s: %.40q is not a number from 1 to %d", headings[column], r.cells[column], settings.TallestRack)
	}
	n, _ := strconv.Atoi(found[1]) // none is 0
	return n, nil
}
