package topodiff

import (
	"fmt"
	"io"
	"strings"
)

func (p Port) String() string {
	words := p.Name
	if p.Discovered != "" {
		words += " [" + p.Discovered + "]"
	}
	if words += fmt.Sprintf(" port %d", p.Port); p.Panel != "" {
		words += " (" + p.Panel + ")"
	}
	return words
}

func (c Cable) String() string { return fmt.Sprintf("%v to %v", c.From, c.To) }

func (n Node) String() string {
	if n.GUID == 0 || strings.HasSuffix(n.Name, n.GUID.String()) {
		return n.Name
	}
	return fmt.Sprintf("%s %v", n.Name, n.GUID)
}

func names(nodes []Node) string {
	if maxOnABoard := 3; len(nodes) > maxOnABoard {
		return fmt.Sprintf("%v and %d more of the same system", nodes[0], len(nodes)-1)
	}
	words := make([]string, len(nodes))
	for i, node := range nodes {
		words[i] = node.String()
	}
	return strings.Join(words, " and ")
}

// where says where a node sits. A switch's cables would bury the finding.
func (s Side) where() string {
	const maxListed = 2
	text := ""
	if len(s.Cables) > maxListed {
		text = fmt.Sprintf(", with %d cables", len(s.Cables))
	} else {
		for _, cable := range s.Cables {
			text += fmt.Sprintf(", at %v", cable.To)
		}
	}
	if len(s.Behind) > 0 {
		text += fmt.Sprintf("; behind it %s", s.Behind[0].Name)
	}
	if len(s.Behind) > 1 {
		text += fmt.Sprintf(" and %d more", len(s.Behind)-1)
	}
	return text
}

// String returns one line, and for cables that went astray one more for each.
func (f Difference) String() string { return f.text("planned", "found") }

func (f Difference) text(planned, found string) string {
	switch f.Kind {
	case MissingNode:
		return fmt.Sprintf("%s: %s%s", f.Kind, names(f.Planned.Nodes), f.Planned.where())
	case ExtraNode:
		return fmt.Sprintf("%s: %s%s", f.Kind, names(f.Found.Nodes), f.Found.where())
	case ReplacedNode:
		return fmt.Sprintf("%s: %s is now %s%s", f.Kind, names(f.Planned.Nodes), names(f.Found.Nodes), f.Planned.where())
	case MissingCable:
		return fmt.Sprintf("%s: %v", f.Kind, f.Planned.Cables[0])
	case ExtraCable:
		return fmt.Sprintf("%s: %v", f.Kind, f.Found.Cables[0])
	case DegradedCable:
		want, got := f.Planned.Cables[0], f.Found.Cables[0]
		return fmt.Sprintf("%s: %v runs at %v %v, not %v %v", f.Kind, want, got.Width, got.Speed, want.Width, want.Speed)
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s:", f.Kind)
	for _, cable := range f.Planned.Cables {
		fmt.Fprintf(&text, "\n    %-7s  %v", planned, cable)
	}
	for _, cable := range f.Found.Cables {
		fmt.Fprintf(&text, "\n    %-7s  %v", found, cable)
	}
	return text.String()
}

// WriteText writes the pairs if they were listed, the findings and a summary.
func (r *Report) WriteText(w io.Writer) {
	for _, pair := range r.Pairs {
		fmt.Fprintf(w, "matched: %v is %v\n", pair.Planned, pair.Found)
	}
	for _, f := range r.Differences {
		if r.OfThePast {
			fmt.Fprintln(w, f.text("before", "after"))
		} else {
			fmt.Fprintln(w, f)
		}
	}
	verdict := fmt.Sprintf("%d differences", len(r.Differences))
	switch len(r.Differences) {
	case 0:
		verdict = "No differences"
	case 1:
		verdict = "1 difference"
	}
	fmt.Fprintf(w, "%s; %d of %d nodes and %d of %d cables are in place.\n", verdict, r.MatchedNodes, r.PlannedNodes, r.MatchedCables, r.PlannedCables)
}
