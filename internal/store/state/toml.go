package state

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"isrsh/internal/text/textfile"
)

// Document is a TOML file that was read, kept to tell the line of a key.
type Document struct{ path, text string }

// ReadTOML decodes a file whose "format" key may be at most newest. It returns
// nil if there is no such file. Into is a struct, for which an unknown key is
// an error, or a map.
func (f *Folder) ReadTOML(name string, newest int, into any) (*Document, error) {
	if f == nil {
		return nil, nil
	}
	file, err := os.Open(f.Path(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := textfile.Read(f.Path(name), file, textfile.ListLimit)
	if err != nil {
		return nil, err
	}
	return DecodeTOML(f.Path(name), text, newest, into)
}

// DecodeTOML is ReadTOML for text from elsewhere.
func DecodeTOML(path, text string, newest int, into any) (*Document, error) {
	d := &Document{path, text}
	meta, err := toml.Decode(d.text, into)
	// No-break spaces are sound inside a value, so they go only if the file does not parse with them.
	if plain := textfile.PlainSpaces(text); err != nil && plain != text {
		return DecodeTOML(path, plain, newest, into)
	}
	// A newer format may well have other keys and types, so the version goes before any such complaint.
	if err := d.checkFormat(newest); err != nil {
		return nil, err
	}
	if err != nil {
		return nil, d.explain(err)
	}
	if unknown := meta.Undecoded(); len(unknown) > 0 && reflect.TypeOf(into).Elem().Kind() == reflect.Struct {
		return nil, d.Errorf(unknown[0], "unknown key %s", unknown[0])
	}
	return d, nil
}

func (d *Document) checkFormat(newest int) error {
	var head struct{ Format *int }
	if _, err := toml.Decode(d.text, &head); err != nil {
		return d.explain(err)
	}
	switch key := []string{"format"}; {
	case head.Format == nil:
		return textfile.Note{File: d.path, Line: 1, Text: "the format version is missing; the file is damaged"}
	case *head.Format > newest:
		return newerError{d.Errorf(key, "format %d was written by a newer isrsh; this one reads up to format %d", *head.Format, newest)}
	case *head.Format < 1:
		return d.Errorf(key, "there is no format %d", *head.Format)
	default:
		return nil
	}
}

func (d *Document) explain(err error) error {
	if parse, ok := errors.AsType[toml.ParseError](err); ok {
		// The library counts a line end that comes too early to the line behind it.
		if strings.Contains(parse.Message, `got '\n'`) {
			parse.Position.Line = strings.Count(d.text[:min(parse.Position.Start, len(d.text))], "\n") + 1
		}
		return textfile.Note{File: d.path, Line: parse.Position.Line, Text: parse.Message}
	}
	// A value of the wrong type comes as plain text.
	note := textfile.Note{File: d.path, Text: strings.TrimPrefix(err.Error(), "toml: ")}
	if _, scanErr := fmt.Sscanf(note.Text, "line %d", &note.Line); scanErr == nil {
		note.Text = strings.TrimPrefix(note.Text, fmt.Sprintf("line %d ", note.Line))
	}
	return note
}

// Errorf returns an error that names the file and the line of a key.
func (d *Document) Errorf(key []string, format string, args ...any) error {
	return textfile.Note{File: d.path, Line: d.lineOf(key), Text: fmt.Sprintf(format, args...)}
}

// refusal fails to decode anything. The library tells a key's line only in an error.
type refusal struct{}

func (*refusal) UnmarshalTOML(any) error { return errors.ErrUnsupported }

func (d *Document) lineOf(key []string) (line int) {
	var table map[string]toml.Primitive
	meta, err := toml.Decode(d.text, &table)
	if err != nil {
		return 0
	}
	// A table that is only implied has no line, but the first key in it has.
	for _, written := range meta.Keys() {
		if len(written) >= len(key) && slices.Equal(written[:len(key)], key) {
			key = written
			break
		}
	}
	tables := []map[string]toml.Primitive{table}
	for _, part := range key {
		i := slices.IndexFunc(tables, func(table map[string]toml.Primitive) bool {
			_, found := table[part]
			return found
		})
		if i < 0 {
			break
		}
		value := tables[i][part]
		if parse, ok := errors.AsType[toml.ParseError](meta.PrimitiveDecode(value, &refusal{})); ok {
			line = cmp.Or(parse.Position.Line, line)
		}
		// The value is an array of tables, one table, or the end of the way.
		if table, tables = nil, nil; meta.PrimitiveDecode(value, &tables) != nil && meta.PrimitiveDecode(value, &table) == nil {
			tables = append(tables[:0], table)
		}
	}
	return line
}

// WriteTOML stores value under a heading comment.
func (f *Folder) WriteTOML(name, comment string, value any) error {
	return f.storeTOML(name, comment, value, f.Write)
}

// KeepTOML is Keep for what WriteTOML stores.
func (f *Folder) KeepTOML(name, comment string, value any) error {
	return f.storeTOML(name, comment, value, f.Keep)
}

func (f *Folder) storeTOML(name, comment string, value any, store func(string, []byte) error) error {
	if f == nil {
		return nil
	}
	content, err := EncodeTOML(comment, value)
	if err != nil {
		return fmt.Errorf("cannot store %s: %w", f.Path(name), err)
	}
	return store(name, content)
}

// EncodeTOML returns what WriteTOML stores. The library writes things that it
// cannot read, which would keep the switch from starting: broken UTF-8 is
// replaced, and anything else is refused.
func EncodeTOML(comment string, value any) ([]byte, error) {
	text := bytes.NewBufferString("# " + comment + "\n")
	encoder := toml.NewEncoder(text)
	encoder.Indent = ""
	if err := encoder.Encode(value); err != nil {
		return nil, err
	}
	content := bytes.ToValidUTF8(text.Bytes(), []byte("\uFFFD"))
	return content, toml.Unmarshal(content, &struct{}{})
}
