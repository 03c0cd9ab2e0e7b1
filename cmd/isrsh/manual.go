package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// newManualCommand writes roff itself. cobra/doc would link a Markdown and a YAML library into the program.
func newManualCommand() *cobra.Command {
	return &cobra.Command{
		Use: "manual", Short: "Print the man page", Args: cobra.NoArgs, Hidden: true,
		RunE: func(command *cobra.Command, _ []string) error {
			root, page := command.Root(), &manPage{}
			fmt.Fprintf(page, ".TH ISRSH 1 \"\" \"isrsh %s\"\n.nh\n.ad l\n.SH NAME\nisrsh \\- %s\n", release, roff(root.Short))
			fmt.Fprintf(page, ".SH SYNOPSIS\n.B isrsh\n[COMMAND] [flags]\n.SH DESCRIPTION\n")
			page.describe(root)
			page.WriteString(".SH COMMANDS\n")
			page.listCommands(root)
			page.WriteString(manualEnd)
			_, err := fmt.Print(page.String())
			return err
		},
	}
}

const manualEnd = `.SH RELATED PROGRAMS
.B db2ClusterPing
is a link that runs
.BR "isrsh clusterping" .
.PP
.B isrsh\-rdma
is the helper that isrsh starts for real devices.
Its pings also work by hand; see
.BR "isrsh\-rdma \-\-help" .
.SH FILES
.TP
.I ~/.local/state/isrsh
The state folder, unless XDG_STATE_HOME or a flag says otherwise.
.TP
.I /var/lib/isrsh
That of the service. Join it with
.BR "sudo isrsh \-\-state /var/lib/isrsh \-\-connect" .
.SH SEE ALSO
At the console, ? says what may follow.
All commands and topics are in
.I share/doc/isrsh
under the prefix of the installation.
`

type manPage struct{ strings.Builder }

var roffEscapes = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, `"`, `\(dq`, "\n.", "\n\\&.")

func roff(text string) string { return `\&` + roffEscapes.Replace(text) }

func (p *manPage) verbatim(text string) {
	fmt.Fprintf(p, ".PP\n.EX\n%s\n.EE\n", roff(strings.TrimRight(text, "\n")))
}

func (p *manPage) describe(command *cobra.Command) {
	text := command.Long
	if text == "" {
		text = command.Short + "."
	}
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		fmt.Fprintf(p, ".PP\n%s\n", roff(paragraph))
	}
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Name == "help" {
			return
		}
		value, usage := pflag.UnquoteUsage(flag)
		name := "--" + flag.Name
		if flag.Shorthand != "" {
			name = "-" + flag.Shorthand + ", " + name
		}
		switch flag.DefValue {
		case "", "0", "false", "[]":
		default:
			usage += " (default " + flag.DefValue + ")"
		}
		fmt.Fprintf(p, ".TP\n\\fB%s\\fR \\fI%s\\fR\n%s\n", roff(name), roff(value), roff(usage))
	})
	if command.Example != "" {
		p.verbatim(command.Example)
	}
}

func (p *manPage) listCommands(parent *cobra.Command) {
	for _, command := range parent.Commands() {
		switch {
		case !command.IsAvailableCommand():
		case command.Name() == "completion":
			fmt.Fprintf(p, ".SS isrsh completion bash|zsh|fish|powershell\n%s.\n", roff(command.Short))
		case command.HasSubCommands():
			p.listCommands(command)
		case command.DisableFlagParsing: // only its own help knows its flags
			var help strings.Builder
			command.SetOut(&help)
			command.HelpFunc()(command, nil)
			fmt.Fprintf(p, ".SS %s\n", roff(command.CommandPath()))
			p.verbatim(help.String())
		default:
			fmt.Fprintf(p, ".SS %s\n", roff(command.UseLine()))
			p.describe(command)
		}
	}
}
