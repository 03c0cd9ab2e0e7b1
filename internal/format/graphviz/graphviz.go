// Package graphviz writes a drawing of a fabric in Graphviz's language.
package graphviz

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
)

// Drawing has boxes in rows, and lines between them.
type Drawing struct {
	Title string
	Boxes []Box
	Lines []Line
}

// Box is a switch or a host.
type Box struct {
	Label string
	// Row is 0 for hosts, which are at the bottom.
	Row int
}

// Line stands for parallel cables.
type Line struct {
	// From and To are indexes of boxes.
	From, To int
	Cables   int
	Rate     string
	Slow     bool
}

// Write writes the drawing for the program dot.
func (d Drawing) Write(w io.Writer) error {
	var text strings.Builder
	// Straight lines are much quicker to lay out, but one within a row would hide behind the boxes.
	splines := "line"
	if slices.ContainsFunc(d.Lines, d.isFlat) {
		splines = "spline"
	}
	fmt.Fprintf(&text, "digraph fabric {\n\tgraph [label=%s, labelloc=t, fontname=Helvetica, ranksep=2, nodesep=0.15, splines=%s, outputorder=edgesfirst];\n",
		quote(d.Title+"; "+d.usualText()), splines)
	text.WriteString("\tnode [shape=box, style=filled, fontname=Helvetica, fontsize=11];\n")
	text.WriteString("\tedge [dir=none, arrowhead=none, color=gray55, fontname=Helvetica, fontsize=9];\n")
	d.writeRows(&text)
	usual := d.usualRate()
	for _, l := range d.Lines {
		if d.Boxes[l.From].Row < d.Boxes[l.To].Row {
			l.From, l.To = l.To, l.From
		}
		words := fmt.Sprintf("%d x %s", l.Cables, l.Rate)
		fmt.Fprintf(&text, "\tn%d -> n%d [", l.From, l.To)
		if d.isFlat(l) {
			text.WriteString("tailport=n, headport=n, ")
		}
		// A label on every line would hide the few that matter. Unlike a label, an xlabel leaves the layout alone.
		switch {
		case l.Slow:
			fmt.Fprintf(&text, "xlabel=%s, color=red, fontcolor=red, style=dashed, penwidth=3", quote(words+", slow"))
		case l.Cables > 1 || l.Rate != usual:
			fmt.Fprintf(&text, "xlabel=%s, penwidth=%d", quote(words), min(l.Cables, 4))
		default:
			fmt.Fprintf(&text, "tooltip=%s", quote(words))
		}
		text.WriteString("];\n")
	}
	_, err := io.WriteString(w, text.String()+"}\n")
	return err
}

func (d Drawing) isFlat(l Line) bool { return d.Boxes[l.From].Row == d.Boxes[l.To].Row }

func (d Drawing) writeRows(text *strings.Builder) {
	top := 0
	for _, b := range d.Boxes {
		top = max(top, b.Row)
	}
	for row := top; row >= 0; row-- {
		look := "fillcolor=lightblue"
		if row == 0 {
			look = `fillcolor=white, style="filled,rounded"`
		}
		fmt.Fprintf(text, "\t{\n\t\trank=same;\n\t\tnode [%s];\n", look)
		for i, b := range d.Boxes {
			if b.Row == row {
				fmt.Fprintf(text, "\t\tn%d [label=%s];\n", i, quote(b.Label))
			}
		}
		text.WriteString("\t}\n")
	}
}

// usualRate is that of most lines.
func (d Drawing) usualRate() (usual string) {
	counts := map[string]int{}
	for _, l := range d.Lines {
		if counts[l.Rate]++; counts[l.Rate] > counts[usual] {
			usual = l.Rate
		}
	}
	return usual
}

func (d Drawing) usualText() string {
	if len(d.Lines) == 0 {
		return "no cables"
	}
	return "a line without a label is one cable at " + d.usualRate()
}

// escapes keep Graphviz from reading its own sequences, such as \N and &lt;, in a label.
var escapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

func quote(text string) string {
	printable := func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return '?'
	}
	return `"` + escapes.Replace(strings.Map(printable, text)) + `"`
}
