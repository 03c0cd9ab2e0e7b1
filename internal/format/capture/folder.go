package capture

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"path"
	"strconv"
	"strings"

	"isrsh/internal/format/topofile"
	"isrsh/internal/ib/mad"
	"isrsh/internal/store/files"
	"isrsh/internal/text/textfile"
)

// The files of a capture. The last is written last, and carries the format version for all.
const (
	TopologyFile = topofile.CaptureFile
	routesFile   = "routes.fdbs"
	sourceFile   = "source.json"
	PortsFile    = "ports.txt"
	format       = 1
)

var tableNames = map[mad.Attr]string{mad.AttrPKeyTable: "pkeys", mad.AttrSLToVL: "sl2vl", mad.AttrVLArbitration: "vlarb", mad.AttrPortInfo: "limits"}

// Write puts the tables into a folder.
func (t *Tables) Write(to files.Files, folder string) error {
	if err := to.MakeFolder(folder); err != nil {
		return err
	}
	if err := to.Write(path.Join(folder, routesFile), func(w io.Writer) error { return topofile.WriteFDBs(w, t.Routes) }); err != nil {
		return err
	}
	return to.Write(path.Join(folder, PortsFile), func(w io.Writer) error {
		_, err := fmt.Fprintf(w, "format %d\n# node, port, table, block (for sl2vl the input port, -1 for all), and its bytes without the zeros at their end\n", format)
		for _, mark := range t.marks() {
			if *mark.flag {
				_, err = fmt.Fprintln(w, mark.line)
			}
		}
		for _, p := range t.Ports {
			_, err = fmt.Fprintf(w, "%v %d %s %d 0x%x\n", p.Node, p.Port, tableNames[p.Attr], p.Block, p.Data)
		}
		return err
	})
}

// Load reads the tables in a folder that Write made.
func Load(from files.Files, folder string) (t *Tables, warnings []textfile.Note, err error) {
	t = &Tables{Routes: topofile.Tables{}}
	ports, routes := path.Join(folder, PortsFile), path.Join(folder, routesFile)
	if !from.Exists(ports) {
		return nil, nil, fmt.Errorf("%s: is a folder, but not one from fabric capture: it has no %s", folder, PortsFile)
	}
	if err := from.Read(ports, func(r io.Reader) error { return countPorts(ports, r, maxPortTables) }); err != nil {
		return nil, nil, err
	}
	if err := from.Read(ports, func(r io.Reader) error { return t.readPorts(ports, r) }); err != nil {
		return nil, nil, err
	}
	err = from.Read(routes, func(r io.Reader) (err error) {
		warnings, err = t.Routes.Read(routes, r)
		return err
	})
	return t, warnings, err
}

// LoadRoutes reads forwarding tables from a file, or from all files in a folder that hold some.
func LoadRoutes(from files.Files, name string) (t *Tables, warnings []textfile.Note, err error) {
	var reader topofile.TableReader
	names := []string{name}
	if entries, notFolder := from.List(name); notFolder == nil {
		names, err = nil, fmt.Errorf("%s: is an empty folder", name)
		for _, entry := range entries {
			names = append(names, path.Join(name, entry))
		}
	}
	for _, file := range names {
		err = from.Read(file, func(r io.Reader) error {
			more, err := reader.Read(file, r)
			warnings = append(warnings, more...)
			return err
		})
		if reader.Overflowed() {
			return nil, nil, err
		}
		if err != nil && len(names) > 1 {
			warnings = append(warnings, textfile.Note{File: name, Text: "left out: " + err.Error()})
		}
	}
	t = &Tables{Routes: reader.Tables()}
	if len(t.Routes) == 0 || len(names) == 1 && err != nil {
		return nil, nil, err
	}
	return t, append(warnings, t.Routes.Unfinished()...), nil
}

// maxPortTables is eight for each port of the largest fabric.
const maxPortTables = 8 << 20

// countPorts refuses too many tables before any is held.
func countPorts(name string, r io.Reader, limit int) error {
	lines, tables := textfile.NewScanner(name, r), -1 // one line gives the format
	for lines.Scan() {
		number, line := lines.Line()
		if line == "" || line[0] == '#' {
			continue
		}
		if tables++; tables > limit {
			return textfile.Note{File: name, Line: number, Text: fmt.Sprintf("more than the limit of %d tables", limit)}
		}
		lines.Yielded()
	}
	return lines.Err()
}

func (t *Tables) readPorts(name string, r io.Reader) error {
	lines, versioned := textfile.NewScanner(name, r), false
	for lines.Scan() {
		number, line := lines.Line()
		var err error
		switch words := strings.Fields(strings.ToLower(line)); {
		case len(words) == 0 || words[0][0] == '#':
			for _, mark := range t.marks() {
				*mark.flag = *mark.flag || strings.Join(words, " ") == mark.line
			}
		case !versioned:
			if versioned = true; len(words) != 2 || words[0] != "format" {
				err = errors.New("the format version is missing; the file is damaged")
			} else if words[1] != strconv.Itoa(format) {
				err = fmt.Errorf("format %s was written by a newer isrsh; this one reads format %d", words[1], format)
			}
		default:
			var table PortTable
			table, err = parsePortTable(words)
			t.Ports = append(t.Ports, table)
			lines.Yielded()
		}
		if err != nil {
			return textfile.Note{File: name, Line: number, Text: err.Error()}
		}
	}
	return lines.Err()
}

func parsePortTable(words []string) (t PortTable, err error) {
	const blockSize = 64
	damaged := errors.New("this is no node, port, table, block and bytes")
	if len(words) != 5 {
		return t, damaged
	}
	for attr, name := range tableNames {
		if name == words[2] {
			t.Attr = attr
		}
	}
	port, portErr := strconv.ParseUint(words[1], 10, 8)
	block, blockErr := strconv.ParseInt(words[3], 10, 16)
	data, dataErr := hex.DecodeString(strings.TrimPrefix(words[4], "0x"))
	if t.Node, err = mad.ParseGUID(words[0]); cmp.Or(err, portErr, blockErr, dataErr) != nil || t.Attr == 0 || len(data) > blockSize {
		return t, damaged
	}
	t.Port, t.Block, t.Data = uint8(port), int(block), data
	return t, nil
}
