package commands

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"isrsh/internal/text/spelling"
	"isrsh/shell"
)

// timeLayout is how all times are shown.
const timeLayout = "2006-01-02 15:04:05"

type result struct {
	value any
	text  func(io.Writer)
	zone  *time.Location
}

// show makes a result that is value as JSON, and what text writes as text.
func show(value any, text func(w io.Writer)) shell.Result { return result{value: value, text: text} }

func (r result) WriteText(w io.Writer) { r.text(w) }

func (r result) MarshalJSON() ([]byte, error) { return json.Marshal(inZone(r.value, r.zone)) }

// say makes a result of one line.
func say(value any, format string, args ...any) shell.Result {
	return show(value, func(w io.Writer) { fmt.Fprintf(w, format+"\n", args...) })
}

// table makes a result of rows. Heading and each row are cells parted by tabs; empty stands for no rows.
func table[T any](rows []T, heading, empty string, cells func(T) []any) shell.Result {
	return show(append([]T{}, rows...), func(w io.Writer) {
		if len(rows) == 0 {
			fmt.Fprintln(w, empty)
			return
		}
		columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		fmt.Fprintln(columns, heading)
		for _, row := range rows {
			var line strings.Builder
			for _, cell := range cells(row) {
				fmt.Fprint(&line, cell, "\t")
			}
			fmt.Fprintln(columns, strings.TrimRight(line.String(), "\t"))
		}
		_ = columns.Flush() // w keeps its own error
	})
}

// field is one line of a record: a label for people, a key for JSON, and a value.
type field struct {
	label, key string
	value      any
}

// record makes a result in the style of the real switch's sm-info show. Oxidized drops its first and its last line, so
// those hold no value, unless it is a counter that would have a new version stored at each run.
func record(heading string, fields []field, counter ...field) shell.Result {
	fields = slices.Concat(fields, counter)
	object := map[string]any{}
	for _, f := range fields {
		object[f.key] = f.value
	}
	return show(object, func(w io.Writer) {
		fmt.Fprintln(w, heading)
		for _, f := range fields {
			fmt.Fprintf(w, "    %s= %v\n", f.label, f.value)
		}
		if counter == nil {
			fmt.Fprintln(w)
		}
	})
}

// preface returns the start of a result's text, to stand before a question.
func preface(r shell.Result) string {
	const maxLines = 30
	var text strings.Builder
	if warner, warns := r.(shell.Warner); warns {
		for _, warning := range warner.Warnings() {
			fmt.Fprintln(&text, "warning:", warning)
		}
	}
	r.WriteText(&text)
	lines := strings.Split(strings.TrimSpace(text.String()), "\n")
	if len(lines) > maxLines {
		lines = append(lines[:maxLines], "and "+count(len(lines)-maxLines, "more line"))
	}
	return strings.Join(lines, "\n")
}

func count[T int | int64](n T, noun string) string { return spelling.Count(n, noun) }
