package main

import (
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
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

NODES narrows the list, as in gpu[001-064],login1. A file is checked as it is: a state folder only lends its waivers, names and thresholds.
Exit status: 0 nothing was found, 1 a warning or worse has no waiver, 2 there is no fabric or its file is unreadable.`,
		Example: `  ibnetdiscover > cluster.txt; isrsh --fabric cluster.txt check
  isrsh --fabric umad: check --html report.html`,
		RunE: func(command *cobra.Command, nodes []string) error {
			if err := switchFlags.prepareForCheck(session.connect); err != nil {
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
func (f *switchFlags) prepareForCheck(onlyRunning bool) error {
	f.noPolls = true
	path, err := f.statePath()
	if err != nil {
		return err
	}
	external, err := dial.ParseSpec(f.fabric)
	if err != nil {
		return err
	}
	var stored dial.Record
	if path != "" {
		if stored, err = dial.Recall(state.Peek(path)); err != nil {
			return err
		}
	}
	holdsFabric := path != "" && (stored.Fabric != "" || emulator.IsStored(state.Peek(path)))
	if _, missing := os.Stat(f.fabric); external == "" && (missing == nil || f.fabric == "-") {
		if onlyRunning {
			return errors.New("--connect checks the fabric of the running switch; to check a file, leave it out")
		}
		if holdsFabric {
			return f.borrowSettings(path)
		}
	}
	if f.fabric == "" && f.model == "" {
		if external = stored.Fabric; !holdsFabric {
			return errNoFabric
		}
	}
	if external != "" && f.sm == "" && !isServed(path) {
		f.sm = "disable"
	}
	return nil
}

func isServed(path string) bool {
	if path == "" {
		return false
	}
	conn, err := local.Dial(path)
	return err == nil && conn.Close() == nil
}

// borrowSettings lets a file be checked as it is, and not as the twin that a folder has made of an earlier one.
func (f *switchFlags) borrowSettings(path string) error {
	store, err := config.Open(state.Peek(path), time.Now)
	if err != nil {
		return err
	}
	for _, change := range config.Diff(config.Config{}, store.Config()) {
		if slices.Contains(borrowed, change.Decl) {
			f.settings = append(f.settings, change.Edit)
		}
	}
	f.state = ""
	return nil
}

// borrowed are the settings that say how to read a fabric. Others would change the twin, and so what is checked.
var borrowed = []*config.Decl{settings.Waivers.Decl, settings.NodeNames.Decl, settings.Thresholds.Decl, settings.TimeZone.Decl}
