package ibdiagnet

import (
	"regexp"
	"strings"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
)

// marker matches the lines round a section. A spreadsheet pads them with separators.
var marker = regexp.MustCompile(`(?i)^"?(START|END)_(\w+)"?[,;\s]*$`)

// IsDatabaseLine reports whether a line starts a section of a db_csv.
func IsDatabaseLine(line string) bool {
	word, _ := cutMarker(line)
	return word == "START"
}

func cutMarker(line string) (word, name string) {
	// Most lines start with a GUID, and are spared the pattern.
	if line == "" || !strings.ContainsAny(line[:1], `SsEe"`) {
		return "", ""
	}
	m := marker.FindStringSubmatch(line)
	if m == nil {
		return "", ""
	}
	return strings.ToUpper(m[1]), strings.ToUpper(m[2])
}

// database reads a db_csv: sections of a START_ line, a heading, rows and an END_ line.
type database struct {
	File
	Fabric
	nodes map[mad.GUID]*Node
	ports map[survey.Port]*portRow
	keys  map[survey.Port][]indexedKey
	rise  map[survey.Port][mad.CounterCount]uint64
	fdr10 map[survey.Port]mad.MellanoxPort
	// rows counts those of each section that has begun, and promised has what the index says of that.
	rows, promised map[string]int
	emptyButWhole  map[string]bool
	hasIndex       bool

	// The section in hand, whose name is "" between sections.
	name      string
	section   section
	start     int
	separator byte
	width     int
	row       row
}

// ReadDatabase reads a db_csv. It fails unless its nodes, ports and links are whole.
func ReadDatabase(f File) (*Fabric, error) {
	d := &database{File: f, Fabric: Fabric{Survey: &survey.Survey{}}, rows: map[string]int{}, promised: map[string]int{}}
	for number, line := range f.Lines {
		if err := d.parse(number, line); err != nil {
			return nil, err
		}
	}
	if err := d.breakOff(); err != nil {
		return nil, err
	}
	if err := d.checkWhole(); err != nil {
		return nil, err
	}
	d.assemble()
	return &d.Fabric, nil
}

func (d *database) parse(number int, line string) error {
	switch word, name := cutMarker(line); {
	case word == "START":
		return d.begin(number, name)
	case word == "END" && name == d.name:
		put(&d.emptyButWhole, name, d.rows[name] == 0 && d.row.columns != nil && d.section.read != nil)
		d.name = ""
	case word == "END":
		d.Tell(LostFacts, number, "the section %s ends without having started, and is left out", name)
		return d.breakOff()
	case strings.Trim(line, ",;\t") == "":
	case strings.HasPrefix(strings.TrimPrefix(line, `"`), "#"):
		d.hasIndex = d.hasIndex || strings.Contains(line, "INDEX_TABLE")
	case d.name == "":
		d.Tell(harmOfStray(line, ",", LostFacts), number, "%.60q is in no section; the line is left out", line)
	case d.row.columns == nil:
		return d.parseHeading(number, line)
	default:
		return d.parseRow(number, line)
	}
	return nil
}

func (d *database) begin(number int, name string) error {
	const maxSections = 10000
	if err := d.breakOff(); err != nil {
		return err
	}
	if _, again := d.rows[name]; again && sections[name].needed {
		return d.errorf(number, "has a second section %s; give the db_csv of one run", name)
	}
	if d.rows[name] = 0; len(d.rows) > maxSections {
		return d.errorf(number, "more than the limit of %d sections", maxSections)
	}
	d.name, d.section, d.start, d.row = name, sectionOf(name), number, row{}
	return nil
}

// breakOff deals with a section that has no end.
func (d *database) breakOff() error {
	switch {
	case d.name == "":
		return nil
	case d.section.needed:
		return d.errorf(d.start, "is cut short: the section %s has no end", d.name)
	case d.section.forget != nil:
		// Half the ports would pass for all.
		d.section.forget(d)
	}
	d.Tell(LostFacts, d.start, "the section %s has no end (is the file cut short?), and is left out", d.name)
	d.name = ""
	return nil
}

func (d *database) parseHeading(number int, line string) error {
	d.separator = ','
	if at := strings.IndexAny(line, ",;\t"); at >= 0 {
		d.separator = line[at]
	}
	names := split(nil, strings.TrimRight(line, string(d.separator)), d.separator)
	d.row.columns, d.width = columnsOf(names), len(names)
	switch lacking := d.row.lacks(d.section.columns...); {
	case lacking == "":
	case d.section.needed:
		return d.errorf(number, "the section %s has no column %s", d.name, lacking)
	default:
		d.Tell(Unusable, number, "the section %s has no column %s, and is left out", d.name, lacking)
		d.section = section{}
	}
	return nil
}

func (d *database) parseRow(number int, line string) error {
	d.rows[d.name]++
	if d.section.read == nil {
		return nil
	}
	if limit := topology.MaxTotalPorts * max(d.section.rowsPerPort, 1); d.rows[d.name] > limit {
		return d.errorf(number, "the section %s has more than the limit of %d rows", d.name, limit)
	}
	r := &d.row
	r.cells, r.line, r.err = split(r.cells[:0], line, d.separator), number, nil
	if len(r.cells) < d.width {
		d.Tell(d.section.harm(), number, "this row of %s has %d of its %d columns; the line is left out", d.name, len(r.cells), d.width)
	} else if d.section.read(d, r); r.err != nil {
		d.Tell(d.section.harm(), number, "%v; the line is left out", r.err)
	}
	if len(d.Nodes) > topology.MaxNodes {
		return d.errorf(number, "more than the limit of %d nodes", topology.MaxNodes)
	}
	return nil
}

// checkWhole holds the sections against the index, which is the last thing that ibdiagnet writes.
func (d *database) checkWhole() error {
	for _, name := range []string{"NODES", "PORTS", "LINKS"} {
		if _, found := d.rows[name]; !found {
			return d.errorf(0, "has no section %s; is it cut short, or did ibdiagnet fail to discover the fabric?", name)
		}
	}
	if _, found := d.rows["INDEX_TABLE"]; d.hasIndex && !found {
		d.Tell(LostFacts, 0, "is cut short: it ends before its index, so sections may be missing")
	}
	for _, name := range sortedKeys(d.promised) {
		if d.rows[name] < d.promised[name] && sections[name].read != nil {
			d.Tell(sections[name].harm(), 0, "the section %s has %d rows, but the index says %d", name, d.rows[name], d.promised[name])
		}
	}
	return nil
}
