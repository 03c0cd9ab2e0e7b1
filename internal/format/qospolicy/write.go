package qospolicy

import (
	"bufio"
	"fmt"
	"io"

	"isrsh/internal/ib/pathpolicy"
)

// Write writes a file that OpenSM accepts.
func Write(to io.Writer, p pathpolicy.Policy) error {
	if err := p.Check(); err != nil {
		return err
	}
	w := bufio.NewWriter(to)
	named := func(name string) pathpolicy.Fields { return pathpolicy.Fields{{Key: "name", Value: `"` + name + `"`}} }
	fmt.Fprintln(w, "# A QoS policy for OpenSM, written by isrsh.")
	writeSection(w, groups, p.Groups, func(g pathpolicy.Group) {
		fields := named(g.Name)
		for _, part := range g.Split() {
			fields = append(fields, part.Fields()...)
		}
		writeEntry(w, groups, fields)
	})
	writeSection(w, levels, p.Levels, func(l pathpolicy.Level) { writeEntry(w, levels, append(named(l.Name), l.Fields()...)) })
	groupNames, levelNames := p.Names()
	writeSection(w, rules, p.Rules, func(r pathpolicy.Rule) {
		resolved, _ := r.Resolve(groupNames, levelNames) // checked above
		writeEntry(w, rules, resolved.Fields())
	})
	writeSection(w, ulps, p.ULPs, func(u pathpolicy.ULP) { fmt.Fprintf(w, "    %v\n", u) })
	return w.Flush()
}

// writeSection leaves out an empty one, which would be a syntax error to OpenSM.
func writeSection[T any](w io.Writer, section string, entries []T, write func(T)) {
	if len(entries) == 0 {
		return
	}
	fmt.Fprintf(w, "\n%s\n", section)
	for _, entry := range entries {
		write(entry)
	}
	fmt.Fprintf(w, "end-%s\n", section)
}

func writeEntry(w io.Writer, section string, fields pathpolicy.Fields) {
	fmt.Fprintf(w, "    %s\n", entryOf(section))
	for _, f := range fields {
		fmt.Fprintf(w, "        %s: %s\n", f.Key, f.Value)
	}
	fmt.Fprintf(w, "    end-%s\n", entryOf(section))
}
