// Package diag holds the diagnostic utilities. They learn all through
// management datagrams, and print what infiniband-diags 44 prints.
package diag

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"isrsh/internal/ib/view"
)

// newestFirst lists the nodes in the order of the stock tools: the last one found comes first.
func newestFirst(f view.Fabric) []int {
	order := make([]int, len(f.Graph.Nodes))
	for i := range order {
		order[i] = len(order) - 1 - i
	}
	return order
}

// Field is a named value: a number or a text.
type Field struct {
	Name  string
	Value any
}

// Fields is a record under an optional heading, shown with dots between names and values.
type Fields struct {
	Heading string
	List    []Field
}

// WriteText implements shell.Result.
func (f Fields) WriteText(w io.Writer) {
	const nameColumns = 32
	if f.Heading != "" {
		fmt.Fprintln(w, f.Heading)
	}
	for _, field := range f.List {
		fmt.Fprintf(w, "%s:%s%v\n", field.Name, dots(nameColumns-len(field.Name)), field.Value)
	}
}

func dots(count int) string { return strings.Repeat(".", max(count, 0)) }

// MarshalJSON gives an object with a key for each field.
func (f Fields) MarshalJSON() ([]byte, error) {
	object := make(map[string]any, len(f.List))
	for _, field := range f.List {
		object[field.Name] = field.Value
	}
	return json.Marshal(object)
}

func hex(digits int, value any) string { return fmt.Sprintf("0x%0*x", digits, value) }

func bit(set bool) int {
	if set {
		return 1
	}
	return 0
}
