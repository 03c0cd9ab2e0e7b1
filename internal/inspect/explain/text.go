package explain

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
)

// WriteText implements shell.Result.
func (e *Explanation) WriteText(w io.Writer) {
	if e.From != "" {
		fmt.Fprintf(w, "From %s to %s, SL %d, partition %s\n", e.From, e.To, e.SL, e.PKey)
		writeHops(w, "Forward", e.Forward)
		writeHops(w, "Back", e.Back)
		fmt.Fprintln(w, "Checks:")
		for _, check := range e.Checks {
			cause, _ := check.words()
			fmt.Fprintf(w, "  %-11s %-5s %s\n", check.Name, [...]string{"ok", "SLOW", "FAILS"}[check.outcome()], cause)
		}
	}
	cause, remedy := e.Verdict.words()
	fmt.Fprintf(w, "Verdict: %s: %s\n", strings.ToUpper(e.Verdict.outcome().String()), cause)
	if remedy != "" {
		fmt.Fprintf(w, "To mend it: %s\n", remedy)
	}
}

func writeHops(w io.Writer, heading string, hops []Hop) {
	if len(hops) > 0 {
		fmt.Fprintln(w, heading+":")
	}
	for i, hop := range hops {
		errors := []string{}
		for _, name := range slices.Sorted(maps.Keys(hop.Errors)) {
			errors = append(errors, fmt.Sprintf("%s %d", name, hop.Errors[name]))
		}
		if hop.Unread {
			errors = append(errors, "counters unread")
		} else if len(errors) == 0 {
			errors = append(errors, "no errors")
		}
		fmt.Fprintf(w, "  %d  %s to %s\n     %v %v, VL %d, MTU %d, %s\n", i+1, hop.outWords, hop.inWords, hop.Width, hop.Speed, hop.VL, hop.MTU, strings.Join(errors, ", "))
	}
}
