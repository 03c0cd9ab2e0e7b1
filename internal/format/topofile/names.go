package topofile

import (
	"fmt"
	"io"
	"strings"

	"isrsh/internal/ib/mad"
	"isrsh/internal/text/textfile"
)

// Named is one line of a node-name map or of a list of root switches.
type Named struct {
	GUID mad.GUID
	Name string // empty if the line gives none
	Line int
}

// ReadNames reads lines of a GUID and perhaps a name. Lines that are amiss
// come back as notes, for the caller to warn of or refuse.
func ReadNames(file string, r io.Reader) (names []Named, odd []textfile.Note, err error) {
	text, err := textfile.Read(file, r, textfile.ListLimit)
	if err != nil {
		return nil, nil, err
	}
	for number, line := range textfile.Lines(text) {
		if line == "" || line[0] == '#' {
			continue
		}
		split := strings.IndexAny(line+" ", " \t#")
		guid, err := mad.ParseGUID(line[:split])
		if err == nil {
			names = append(names, Named{guid, unquoteName(strings.TrimSpace(line[split:])), number})
		} else if len(odd) < maxWarnings {
			odd = append(odd, textfile.Note{File: file, Line: number, Text: fmt.Sprintf("%.120v", err)})
		}
	}
	return names, odd, nil
}

// unquoteName takes a name out of its quotes, or cuts a comment off a bare one.
func unquoteName(text string) string {
	if quoted, ok := strings.CutPrefix(text, `"`); ok {
		name, _, _ := strings.Cut(quoted, `"`)
		return name
	}
	name, _, _ := strings.Cut(text, "#")
	return strings.TrimSpace(name)
}

// WriteNames writes a node-name map as infiniband-diags reads it.
func WriteNames(w io.Writer, names []Named) error {
	for _, named := range names {
		if _, err := fmt.Fprintf(w, "%v \"%s\"\n", named.GUID, named.Name); err != nil {
			return err
		}
	}
	return nil
}
