package commands

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/view"
	"isrsh/internal/inspect/links"
	"isrsh/shell"
)

func portCheckCommands() []*shell.Command {
	return list(
		query("port-verify [NODES]", "Check the state, width, speed and error counters of every link", verifyPorts, narrowingArg).from(attested).flags(
			shell.Flag{Short: "-v", Long: "--verbose", Help: "List the sound links too"}),
		query("width-check [NODES]", "List the links that run below the width or speed that both ends support", checkWidths, narrowingArg),
		query("error-find [NODES]", "List the ports whose error counters are not zero", findErrors, narrowingArg),
	)
}

func linkRate(p view.PortStatus) string {
	if p.Width == 0 {
		return p.State.String()
	}
	return fmt.Sprint(p.Width, " ", p.Speed)
}

func problemsOf(p links.Port) string { return strings.Join(p.Findings().Texts(), "; ") }

func linkAndProblems(p links.Port) []any { return []any{p.Words, problemsOf(p)} }

func (n narrowing) links(all []links.Port) (kept []links.Port) {
	for _, port := range all {
		if n.touches(port.End) {
			kept = append(kept, port)
		}
	}
	return kept
}

func verifyPorts(c call) (shell.Result, error) {
	s, err := c.poll()
	if err != nil {
		return nil, err
	}
	only, err := c.narrow(s.Fabric.Directory, c.text("NODES"))
	if err != nil {
		return nil, err
	}
	report, summary := links.Verify(s, c.Has("-v"), only.touches), "NO PROBLEMS DETECTED"
	if only.absent == nil && only.incomplete != nil {
		only.absent = fmt.Errorf("adapters of %s are missing", naming.Abridged(only.incomplete))
	}
	if only.absent != nil {
		summary = "ALARM: some nodes are not in the fabric"
	}
	if report.BadPorts > 0 {
		summary = fmt.Sprintf("ALARM: %s, %s", count(report.BadNodes, "bad node"), count(report.BadPorts, "bad port"))
		err = fmt.Errorf("found %s", count(report.BadPorts, "bad port"))
	}
	return show(report, func(w io.Writer) {
		if len(report.Listed) > 0 {
			table(report.Listed, "Link from\tRate\tProblems", "", func(p links.Port) []any { return []any{p.Words, linkRate(p.PortStatus), problemsOf(p)} }).WriteText(w)
		}
		fmt.Fprintf(w, "Checked %s and %s.\nSUMMARY: %s\n", count(report.Nodes, "node"), count(report.Ports, "port"), summary)
	}), errors.Join(err, only.absent)
}

func checkWidths(c call) (shell.Result, error) {
	f, err := c.scan()
	if err != nil {
		return nil, err
	}
	only, err := c.narrow(f.Directory, c.text("NODES"))
	if err != nil {
		return nil, err
	}
	rows := only.links(links.Degraded(f))
	if rows != nil {
		err = fmt.Errorf("found %s", count(len(rows), "degraded link"))
	}
	return table(rows, "Link from\tProblem", "Every link"+only.of()+" runs at the width and speed that both ends support.", linkAndProblems), errors.Join(err, only.absent)
}

func findErrors(c call) (shell.Result, error) {
	s, err := c.poll()
	if err != nil {
		return nil, err
	}
	c.warnOfSilence(s)
	only, err := c.narrow(s.Fabric.Directory, c.text("NODES"))
	if err != nil {
		return nil, err
	}
	rows := only.links(links.WithErrors(s))
	if rows != nil {
		err = fmt.Errorf("found errors at %s", count(len(rows), "port"))
	}
	return table(rows, "Link from\tErrors at its first end", "No port"+only.of()+" has counted an error.", linkAndProblems), errors.Join(err, only.absent)
}
