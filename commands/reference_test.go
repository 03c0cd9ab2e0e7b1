package commands

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"isrsh/shell"
)

var rewrite = flag.Bool("update", false, "rewrite docs/reference/commands.md")

const referenceHead = `# Command reference

` + "`make docs`" + ` writes this page from the declarations of the commands.

Lower-case words are keywords, which may be cut short. Capitals stand for values, ` + "`[ ]`" + ` for what may be left out
and ` + "`|`" + ` for a choice. [shell.md](shell.md) has the forms of NODE and PANEL.

† marks a command that a transcript or a client of the real switch attests, and ‡ one that is recalled of it but
unconfirmed. All others, and nearly all output, are our own or follow infiniband-diags.
`

func TestReference(t *testing.T) {
	const path = "../docs/reference/commands.md"
	var page strings.Builder
	page.WriteString(referenceHead)
	m := newModes()
	writeSection(&page, "In every mode", "", shell.Builtins())
	writeMode(&page, m, m.exec, nil)
	if *rewrite {
		if err := os.WriteFile(path, []byte(page.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if stored, _ := os.ReadFile(path); string(stored) != page.String() {
		t.Error("docs/reference/commands.md is out of date: run make docs")
	}
}

func writeMode(page *strings.Builder, m *modes, mode *shell.Mode, path []string) {
	commands := slices.DeleteFunc(slices.Clone(mode.Commands), func(c *shell.Command) bool {
		return c.Hidden || mode != m.exec && traitsOf(c).public
	})
	switch mode {
	case m.exec:
		writeSection(page, "Exec mode", "Anyone may give these. Spelt out, they also work in every other mode.", commands)
	case m.privileged:
		writeSection(page, "Privileged mode", "Enter it with `enable` †. The modes below are entered from here.", commands)
	default:
		path = append(slices.Clip(path), mode.Name)
		writeSection(page, strings.Join(path, " "), mode.Help+".", commands)
	}
	for _, below := range mode.Modes {
		writeMode(page, m, below, path)
	}
}

func writeSection(page *strings.Builder, title, lead string, commands []*shell.Command) {
	cell := strings.NewReplacer("|", `\|`).Replace
	fmt.Fprintf(page, "\n## %s\n\n", title)
	if lead != "" {
		fmt.Fprintf(page, "%s\n\n", lead)
	}
	fmt.Fprint(page, "| command | what it does |\n|---|---|\n")
	var flagsBefore []shell.Flag
	for _, c := range commands {
		help := c.Help
		for _, arg := range c.Args {
			if arg.Parse != nil && !strings.HasPrefix(arg.Name, "PANEL") && !strings.HasPrefix(arg.Name, "PORT") {
				help += fmt.Sprintf("<br>%s: %s", arg.Name, arg.Help)
			}
		}
		if len(c.Flags) > 0 && len(flagsBefore) > 0 && &c.Flags[0] == &flagsBefore[0] {
			help += "<br>Flags as above"
		} else {
			for _, f := range c.Flags {
				help += fmt.Sprintf("<br>`%s` %s", strings.TrimSpace(f.Short+" "+f.Long), f.Help)
			}
		}
		flagsBefore = c.Flags
		mark := map[origin]string{attested: " †", recalled: " ‡"}[traitsOf(c).origin]
		fmt.Fprintf(page, "| `%s`%s | %s |\n", cell(c.Syntax), mark, cell(help))
	}
}

func TestNoCommandIsAmbiguous(t *testing.T) {
	if _, err := shell.New(newModes().exec); err != nil {
		t.Fatal(err)
	}
}

// TestHelpExplainsEveryWord asks for help at every keyword of every command.
func TestHelpExplainsEveryWord(t *testing.T) {
	b := newBench(t)
	var visit func(mode *shell.Mode, enter string)
	visit = func(mode *shell.Mode, enter string) {
		starts := []string{""}
		for _, c := range mode.Commands {
			words := strings.Fields(c.Syntax)
			for i := 0; i < len(words) && !c.Hidden && !strings.ContainsAny(words[i], "ABCDEFGHIJKLMNOPQRSTUVWXYZ[(|"); i++ {
				starts = append(starts, strings.Join(words[:i+1], " "))
			}
		}
		slices.Sort(starts)
		for _, start := range slices.Compact(starts) {
			for line := range strings.Lines(b.run(enter + start + " ?")) {
				if len(strings.Fields(line)) == 1 && !strings.HasPrefix(line, "     ") {
					t.Errorf("after %q, %q has no help", enter+start, strings.TrimSpace(line))
				}
			}
		}
		for _, below := range mode.Modes {
			visit(below, enter+below.Name+"; ")
		}
	}
	visit(newModes().exec, "")
}
