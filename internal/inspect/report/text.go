package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"isrsh/internal/event"
	"isrsh/internal/text/spelling"
)

// WriteText implements shell.Result. Unless the report is verbose, it shows only the first few findings of each kind.
func (r *Report) WriteText(w io.Writer) {
	fmt.Fprintf(w, "Fabric: %s\n", r.Size())
	if r.Shape.Summary != "" {
		fmt.Fprintf(w, "Shape: %s\n", r.Shape.Summary)
	}
	if r.Only != "" {
		fmt.Fprintf(w, "Only what concerns %s is listed.\n", r.Only)
	}
	groups, cut := grouped(r.Findings), false
	// About eight findings fit the first screen with their cures.
	each := min(max(8/max(len(groups), 1), 1), 5)
	if len(groups) > 0 {
		fmt.Fprintln(w)
	}
	for _, g := range groups {
		shown := g.Findings
		if !r.Verbose {
			shown = shown[:min(len(shown), each)]
		}
		fmt.Fprintf(w, "%s  %s: %d  [%s]\n", severityWord(g.Code.Severity), g.Title, len(g.Findings), g.Code.Name)
		for i, f := range shown {
			fmt.Fprintf(w, "  %s\n", f.Cause)
			if f.Remedy != "" && (i+1 == len(shown) || shown[i+1].Remedy != f.Remedy) {
				fmt.Fprintf(w, "    Cure: %s\n", f.Remedy)
			}
		}
		if more := len(g.Findings) - len(shown); more > 0 {
			fmt.Fprintf(w, "  and %d more\n", more)
			cut = true
		}
	}
	fmt.Fprintln(w)
	r.writeWaived(w)
	if r.OK {
		fmt.Fprintf(w, "%s\n", r.allClear())
	} else {
		fmt.Fprintf(w, "Checked: %s.\n", strings.Join(r.Checked, ", "))
	}
	for _, line := range r.notChecked() {
		fmt.Fprintln(w, line)
	}
	if cut {
		fmt.Fprintln(w, "--verbose lists every finding.")
	}
}

func (r *Report) writeWaived(w io.Writer) {
	if len(r.Waived) > 0 {
		fmt.Fprintf(w, "Waived: %s.\n", spelling.Count(len(r.Waived), "finding"))
	}
	for _, f := range r.Waived {
		if r.Verbose {
			fmt.Fprintf(w, "  %s  [%s: %s]\n", f.Cause, f.Code.Name, f.Waiver)
		}
	}
}

func severityWord(s event.Severity) string { return strings.ToUpper(string(s)) }

// Size says which fabric was checked, and how large it is.
func (r *Report) Size() string {
	return fmt.Sprintf("%s; %s, %s, %s, %s", r.Fabric,
		spelling.Count(r.Switches, "switch"), spelling.Count(r.Hosts, "named host"), spelling.Count(r.Adapters, "adapter"), spelling.Count(r.Links, "link"))
}

// Verdict sums the report up in a sentence.
func (r *Report) Verdict() string {
	if err := r.Err(); err != nil {
		return "T" + strings.TrimPrefix(err.Error(), "t") + "."
	}
	return r.allClear()
}

// allClear never says more than was checked.
func (r *Report) allClear() string {
	switch {
	case len(r.Checked) == 0:
		return "Nothing could be checked."
	case len(r.Waived) > 0:
		return "No other fault was found in what was checked: " + strings.Join(r.Checked, ", ") + "."
	default:
		return "No fault was found in what was checked: " + strings.Join(r.Checked, ", ") + "."
	}
}

// notChecked has a line for each reason.
func (r *Report) notChecked() (lines []string) {
	type gap struct{ extent, reason string }
	var gaps []gap
	checks := map[gap][]string{}
	for _, s := range r.Skipped {
		g := gap{"Not checked", s.Reason}
		if slices.Contains(r.Checked, s.Check) {
			g.extent = "Only in part"
		}
		if checks[g] == nil {
			gaps = append(gaps, g)
		}
		checks[g] = append(checks[g], s.Check)
	}
	for _, g := range gaps {
		lines = append(lines, fmt.Sprintf("%s: %s (%s)", g.extent, strings.Join(checks[g], ", "), g.reason))
	}
	return lines
}
