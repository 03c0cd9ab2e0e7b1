package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/user"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"isrsh/commands"
	"isrsh/internal/device"
	"isrsh/internal/server/local"
	"isrsh/internal/server/login"
)

// sessionFlags say what to do on the switch.
type sessionFlags struct {
	batch                     local.Batch
	file                      string
	hasScript, connect, login bool
}

func (f *sessionFlags) declare(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVarP(&f.batch.Script, "command", "c", "", "run these `COMMANDS`, parted by semicolons")
	flags.StringVarP(&f.file, "file", "f", "", "run the commands in `FILE`")
	flags.BoolVar(&f.batch.JSON, "json", false, "batch: print each result as one line of JSON")
	flags.BoolVar(&f.batch.Echo, "echo", false, "batch: show prompts and commands")
	flags.BoolVar(&f.batch.KeepGoing, "keep-going", false, "batch: go on after an error")
	flags.BoolVar(&f.batch.Check, "check", false, "batch: only parse the commands")
	flags.BoolVar(&f.batch.Atomic, "atomic", false, "batch: apply all changes as one revision, or none")
	flags.BoolVar(&f.connect, "connect", false, "work only on a running isrsh serve, and fail if there is none")
	flags.BoolVar(&f.login, "login", false, "ask for a user name and password, as a serial console does")
	command.MarkFlagsMutuallyExclusive("command", "file", "login")
	command.MarkFlagsMutuallyExclusive("atomic", "keep-going")
}

// request works out from the flags whether this is a console or a batch, and where its input comes from.
func (f *sessionFlags) request() (request local.Request, streams local.Streams, err error) {
	streams = local.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Size: func() (columns, rows int) {
		columns, rows, _ = term.GetSize(int(os.Stdin.Fd())) // zero stands for unknown
		return columns, rows
	}}
	request = local.Request{User: userName(), Process: os.Getpid(), Batch: &f.batch}
	request.Directory, _ = os.Getwd() // without one, only absolute names work
	switch {
	case f.hasScript: // standard input is left to a command that asks for it
	case f.file != "" && f.file != "-":
		f.batch.Name = f.file
		streams.In, err = os.Open(f.file)
	case f.file == "-" || !f.login && !isTerminal(os.Stdin):
		info, err := os.Stdin.Stat()
		f.batch.Name, f.batch.Piped = "stdin", err != nil || !info.Mode().IsRegular()
	case f.batch != local.Batch{}:
		err = errors.New("--json, --echo, --keep-going, --check and --atomic are for a batch: give -c, -f or piped input")
	default:
		request.Batch, request.Serial, request.Paged = nil, f.login, isTerminal(os.Stdout)
	}
	return request, streams, err
}

func runSession(ctx context.Context, switchFlags *switchFlags, flags *sessionFlags) error {
	request, streams, err := flags.request()
	switch {
	case err != nil:
		return err
	case switchFlags.fabric == "-" && streams.In == os.Stdin && !flags.hasScript:
		return errors.New("--fabric - takes standard input, so give the commands with -c or -f")
	case flags.batch.Check:
		return login.RunBatch(ctx, commands.Login{}, request.Batch, streams)
	}
	return runRequest(ctx, switchFlags, flags.connect, request, streams)
}

// runRequest runs a session on the switch that serves the state folder, or else on one that it starts.
func runRequest(ctx context.Context, switchFlags *switchFlags, onlyRunning bool, request local.Request, streams local.Streams) error {
	options, err := switchFlags.options()
	if err != nil {
		return err
	}
	folder, running, err := switchFlags.claim(ctx, onlyRunning)
	if err != nil {
		return err
	}
	if running != nil {
		if switchFlags.attach != "" || switchFlags.sm != "" || switchFlags.nameMap != "" {
			remark("warning: the switch is running already, so --attach, --sm and --node-name-map have no effect")
		}
		request.Fabric = options.FabricID()
		return rawForConsole(request, func() error { return runJoined(ctx, running, request, streams) })
	}
	return withSwitch(ctx, folder, options, func(d *device.Device) error {
		if err := awaitFirstSweep(ctx, d); err != nil {
			return err
		}
		return rawForConsole(request, func() error { return login.New(d).RunLocal(ctx, request, streams) })
	})
}

func runJoined(ctx context.Context, conn net.Conn, request local.Request, streams local.Streams) error {
	switch outcome, err := local.Run(ctx, conn, request, streams); {
	case err != nil:
		return err
	case outcome.Error != "":
		return errors.New(outcome.Error)
	case outcome.Status != 0:
		return exitStatus(outcome.Status)
	default:
		return nil
	}
}

func userName() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return fmt.Sprintf("uid %d", os.Getuid())
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// rawForConsole runs a session, with the terminal in raw mode if it is a console.
func rawForConsole(request local.Request, run func() error) error {
	if request.Batch != nil || !isTerminal(os.Stdin) {
		return run()
	}
	cooked, err := term.MakeRaw(int(os.Stdin.Fd()))
	if err != nil {
		return err
	}
	defer func() { _ = term.Restore(int(os.Stdin.Fd()), cooked) }() // it fails only on a terminal that is gone
	return run()
}
