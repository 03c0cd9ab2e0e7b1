package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"isrsh/commands"
	"isrsh/internal/device"
	"isrsh/internal/files"
	"isrsh/internal/state"
	"isrsh/shell"
)

// sessionFlags say what to do on the switch.
type sessionFlags struct {
	script, file                 string
	hasScript                    bool
	json, echo, keepGoing, check bool
}

func (f *sessionFlags) declare(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVarP(&f.script, "command", "c", "", "run these `COMMANDS`, parted by semicolons")
	flags.StringVarP(&f.file, "file", "f", "", "run the commands in `FILE`")
	flags.BoolVar(&f.json, "json", false, "batch: print each result as one line of JSON")
	flags.BoolVar(&f.echo, "echo", false, "batch: show prompts and commands")
	flags.BoolVar(&f.keepGoing, "keep-going", false, "batch: go on after an error")
	flags.BoolVar(&f.check, "check", false, "batch: only parse the commands")
	command.MarkFlagsMutuallyExclusive("command", "file")
}

// batch returns nil if the session is a console.
func (f *sessionFlags) batch() (*shell.Batch, error) {
	b := &shell.Batch{Script: f.script, Results: os.Stdout, Remarks: os.Stderr, JSON: f.json, Echo: f.echo, KeepGoing: f.keepGoing, Check: f.check}
	switch {
	case f.hasScript:
	case f.file != "" && f.file != "-":
		file, err := os.Open(f.file)
		if err != nil {
			return nil, err
		}
		b.Input, b.Name = file, f.file
	case f.file == "-" || !term.IsTerminal(int(os.Stdin.Fd())):
		b.Input, b.Name = os.Stdin, "stdin"
	case f.json || f.echo || f.keepGoing || f.check:
		return nil, errors.New("--json, --echo, --keep-going and --check are for a batch: give -c, -f or piped input")
	default:
		return nil, nil
	}
	return b, nil
}

func runSession(ctx context.Context, switchFlags *switchFlags, flags *sessionFlags) error {
	batch, err := flags.batch()
	switch {
	case err != nil:
		return err
	case switchFlags.fabric == "-" && (batch == nil || batch.Input == os.Stdin):
		return errors.New("--fabric - takes standard input, so give the commands with -c or -f")
	case flags.check:
		return commands.NewSession(commands.Login{}).Run(ctx, *batch)
	}
	options, err := switchFlags.options()
	if err != nil {
		return err
	}
	path, err := switchFlags.statePath()
	if err != nil {
		return err
	}
	var folder *state.Folder
	if path != "" {
		if folder, err = state.Open(path); err != nil {
			return err
		}
	}
	return withSwitch(ctx, folder, options, func(d *device.Device) error {
		if err := awaitFirstSweep(ctx, d); err != nil {
			return err
		}
		who := commands.Login{Device: d, User: userName(), From: "batch", Files: files.Local("")}
		if batch != nil {
			return commands.NewSession(who).Run(ctx, *batch)
		}
		who.From = "console"
		return atTerminal(func(t shell.Terminal) error {
			console := shell.NewConsole(t)
			defer console.Close()
			fmt.Fprint(console, commands.Banner(d))
			return commands.NewSession(who).Interact(ctx, console)
		})
	})
}

func userName() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return fmt.Sprintf("uid %d", os.Getuid())
}

// atTerminal runs use with the process's terminal in raw mode.
func atTerminal(use func(shell.Terminal) error) error {
	descriptor := int(os.Stdin.Fd())
	cooked, err := term.MakeRaw(descriptor)
	if err != nil {
		return err
	}
	err = use(shell.Terminal{In: os.Stdin, Out: os.Stdout, Paged: term.IsTerminal(int(os.Stdout.Fd())), Size: func() (columns, rows int) {
		columns, rows, _ = term.GetSize(descriptor) // zero stands for unknown
		return columns, rows
	}})
	return errors.Join(err, term.Restore(descriptor, cooked))
}
