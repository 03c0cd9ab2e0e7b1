package config

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"isrsh/internal/store/state"
)

const (
	fileFormat  = 1
	currentFile = "config.toml"
	fileComment = "The configuration of an isrsh switch. Edit it only while the switch is stopped."
)

func revisionFile(number int) string { return fmt.Sprintf("revisions/%06d.toml", number) }

func writeRevision(folder *state.Folder, name string, r *Revision) error {
	file, err := r.appendFile(nil)
	if err != nil {
		return err
	}
	return folder.Write(name, file)
}

// readRevision returns nil if there is no such file.
func readRevision(folder *state.Folder, name string) (*Revision, error) {
	var file map[string]any
	document, err := folder.ReadTOML(name, fileFormat, &file)
	if document == nil {
		return nil, err
	}
	return revisionIn(document, file)
}

// readHeading reads only the revision table of a file that may be large. It returns nil if it cannot.
func readHeading(folder *state.Folder, name string) *Revision {
	content, _ := folder.Read(name)
	_, rest, found := bytes.Cut(content, []byte("\n[revision]\n"))
	if !found {
		r, _ := readRevision(folder, name) // perhaps written by hand
		return r
	}
	table, _, _ := bytes.Cut(rest, []byte("\n["))
	var file map[string]any
	document, err := state.DecodeTOML(name, fmt.Sprintf("format = %d\n[revision]\n%s", fileFormat, table), fileFormat, &file)
	if err != nil {
		return nil
	}
	r, _ := revisionIn(document, file)
	return r
}

func revisionIn(document *state.Document, file map[string]any) (r *Revision, err error) {
	delete(file, "format")
	r = &Revision{}
	var edits []Edit
	for _, section := range slices.Sorted(maps.Keys(file)) {
		table, isTable := file[section].(map[string]any)
		if !isTable || section != "revision" && !slices.ContainsFunc(declared, func(d *Decl) bool { return strings.HasPrefix(d.Key, section+".") }) {
			return nil, document.Errorf([]string{section}, "unknown key %s", section)
		}
		for _, key := range slices.Sorted(maps.Keys(table)) {
			path := []string{section, key}
			switch d := lookup(section + "." + key); {
			case section == "revision" && r.describe(key, table[key]):
			case d == nil:
				return nil, document.Errorf(path, "unknown key %s.%s, or a value of the wrong type for it", section, key)
			default:
				if edits, err = appendStored(edits, document, path, d, table[key]); err != nil {
					return nil, err
				}
			}
		}
	}
	if t := r.Trial; t != nil && (t.Revision < 1 || t.Revision > r.Number || t.Deadline.IsZero()) {
		return nil, document.Errorf([]string{"revision", "trial"}, "a trial needs both confirm-by and a revision from 1 to %d", r.Number)
	}
	r.Config = Config{}.With(edits...)
	return r, nil
}

// describe takes in one key of the revision table, and reports whether it fits.
func (r *Revision) describe(key string, value any) (fits bool) {
	number, isNumber := value.(int64)
	isNumber = isNumber && number >= 0 && number < math.MaxInt32
	if (key == "trial" || key == "confirm-by") && r.Trial == nil {
		r.Trial = &Trial{}
	}
	switch key {
	case "number":
		r.Number, fits = int(number), isNumber
	case "time":
		r.Time, fits = value.(time.Time)
	case "author":
		r.Author, fits = value.(string)
	case "summary":
		r.Summary, fits = value.(string)
	case "trial":
		r.Trial.Revision, fits = int(number), isNumber
	case "confirm-by":
		r.Trial.Deadline, fits = value.(time.Time)
	}
	return fits
}

func appendStored(edits []Edit, document *state.Document, path []string, d *Decl, stored any) ([]Edit, error) {
	entries, isTable := stored.(map[string]any)
	if isTable != (d.Index != nil) {
		return nil, document.Errorf(path, "%s has a value of the wrong type", d.Key)
	}
	if !isTable {
		entries = map[string]any{"": stored}
	}
	seen := map[string]bool{}
	for _, index := range slices.Sorted(maps.Keys(entries)) {
		edit, err := storedEdit(d, index, entries[index])
		if err == nil && seen[edit.Index] {
			err = fmt.Errorf("entry %s is given twice", edit.Index)
		}
		if err != nil {
			return nil, document.Errorf(append(path, index), "%s: %v", d.Key, err)
		}
		edits, seen[edit.Index] = append(edits, edit), true
	}
	return edits, nil
}

func storedEdit(d *Decl, index string, value any) (Edit, error) {
	switch value.(type) {
	case string, int64:
		return d.Edit(index, fmt.Sprint(value))
	default:
		return Edit{}, errors.New("the value is of the wrong type: give a whole number, or text in quotes")
	}
}
