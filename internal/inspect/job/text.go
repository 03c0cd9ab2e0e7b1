package job

import (
	"fmt"
	"io"
	"strings"

	"isrsh/internal/ib/naming"
)

// page writes grounds under their labels, and of a list only what fits one screen.
type page struct {
	io.Writer
	verbose, cut bool
	// time is "now" or "then".
	time string
}

func (p *page) line(label, format string, args ...any) {
	if label != "" {
		label += ":"
	}
	fmt.Fprintf(p, "%-12s%s\n", label, fmt.Sprintf(format, args...))
}

func first[T any](p *page, list []T, most int) []T {
	if p.verbose || len(list) <= most {
		return list
	}
	p.cut = true
	return list[:most]
}

// hosts spells a hostlist, which may be long.
func (p *page) hosts(names []string) string {
	const most = 50
	list := []rune(naming.Hostlist(names))
	if shown := first(p, list, most); len(shown) < len(list) {
		return string(shown) + "..."
	}
	return string(list)
}

func (e *Explanation) time() string {
	if e.Span != nil {
		return "then"
	}
	return "now"
}

// WriteText implements shell.Result.
func (e *Explanation) WriteText(w io.Writer) {
	p, v := &page{Writer: w, verbose: e.Verbose, time: e.time()}, e.Verdict
	fmt.Fprintf(w, "Verdict: %s: %s\n", strings.ToUpper(strings.ReplaceAll(string(v.Outcome), "-", " ")), v.Cause)
	if v.Remedy != "" {
		fmt.Fprintf(w, "To mend it: %s\n", v.Remedy)
	}
	if v.Gain != "" {
		fmt.Fprintf(w, "That would gain: %s\n", v.Gain)
	}
	if v.Drop != "" {
		fmt.Fprintf(w, "To do without: drop %s; %s\n", p.hosts(v.drop), v.DropGain)
	}
	fmt.Fprintln(w)
	e.writeFaults(p)
	if e.Span != nil {
		if p.line("Span", "%s", e.Span.words); e.Span.shown != "" {
			p.line("", "%s", e.Span.shown)
		}
	}
	if e.Placement.Hosts > 0 {
		e.Placement.write(p)
		e.Links.write(p)
		e.writeWaiting(p)
		e.Partition.write(p)
		for _, pattern := range e.Patterns {
			pattern.write(p)
		}
		e.Others.write(p)
	}
	label := "Not seen"
	for _, s := range e.Skipped {
		p.line(label, "%s: %s", s.Check, s.Reason)
		label = ""
	}
	if p.cut {
		fmt.Fprintln(w, "--verbose shows more.")
	}
}

func (e *Explanation) writeFaults(p *page) {
	rest, label := e.Findings, "Also"
	if e.Verdict.Code != "" {
		rest = rest[1:]
	}
	if len(rest) == 0 {
		return
	}
	shown := first(p, rest, 3)
	for _, f := range shown {
		if p.line(label, "%s", f.Cause); p.verbose && f.Remedy != "" {
			p.line("", "  To mend it: %s", f.Remedy)
		}
		label = ""
	}
	if p.cut = p.cut || !p.verbose; len(shown) < len(rest) {
		p.line("", "and %d more", len(rest)-len(shown))
	}
}
