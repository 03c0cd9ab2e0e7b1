package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"isrsh/internal/emulator"
	"isrsh/internal/port/dial"
	"isrsh/internal/server/local"
	"isrsh/internal/store/state"
	"isrsh/internal/text/spelling"
)

func newCheckCommand(switchFlags *switchFlags) *cobra.Command {
	var html string
	var verbose bool
	session := sessionFlags{hasScript: true}
	command := &cobra.Command{
		Use:   "check [NODES]",
		Short: "Say what is wrong with a fabric",
		Long: `Say what is wrong with a fabric, how to cure it, and what could not be checked. It only reads.

NODES narrows the list, as in gpu[001-064],login1.
Exit status: 0 nothing was found, 1 a warning or worse has no waiver, 2 there is no fabric or its file is unreadable.`,
		Example: `  ibnetdiscover > cluster.txt; isrsh --fabric cluster.txt check
  isrsh --fabric umad: check --html report.html`,
		RunE: func(command *cobra.Command, nodes []string) error {
			if err := switchFlags.prepareForCheck(); err != nil {
				return err
			}
			words := []string{"enable; utilities fabric check"}
			if len(nodes) > 0 {
				words = append(words, spelling.Quote(strings.Join(nodes, ",")))
			}
			if html != "" {
				words = append(words, "html", spelling.Quote(html))
			}
			if verbose {
				words = append(words, "--verbose")
			}
			session.batch.Script, session.batch.Hidden = strings.Join(words, " "), true
			return runSession(command.Context(), switchFlags, &session)
		},
	}
	flags := command.Flags()
	flags.BoolVar(&session.batch.JSON, "json", false, "print the result as one line of JSON")
	flags.StringVar(&html, "html", "", "also write all findings as one page to `FILE`")
	flags.BoolVarP(&verbose, "verbose", "v", false, "list every finding, and not the first few of each kind")
	flags.BoolVar(&session.connect, "connect", false, "work only on a running isrsh serve, and fail if there is none")
	return command
}

var errNoFabric = errors.New("there is no fabric to check: give --fabric with a file from ibnetdiscover, or umad: for this host's port")

// prepareForCheck refuses to make up a fabric, and keeps the subnet manager off one that is not ours to route.
func (f *switchFlags) prepareForCheck() error {
	f.noPolls = true
	path, err := f.statePath()
	if err != nil {
		return err
	}
	external, err := dial.ParseSpec(f.fabric)
	if err != nil {
		return err
	}
	if path != "" {
		if conn, err := local.Dial(path); err == nil {
			return conn.Close()
		}
	}
	if f.fabric == "" && f.model == "" {
		record, err := dial.Recall(state.Peek(path))
		if err != nil {
			return err
		}
		if external = record.Fabric; external == "" && !emulator.IsStored(state.Peek(path)) {
			return errNoFabric
		}
	}
	if external != "" && f.sm == "" {
		f.sm = "disable"
	}
	return nil
}
