// Command isrsh is the management shell of a Voltaire ISR InfiniBand switch,
// with a subnet manager behind it.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"isrsh/internal/server/login"
	"isrsh/shell"
)

// exitStatus is an error that has been reported already.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // a second signal then ends the process at once
	root := newRootCommand()
	root.SetArgs(asLinked(os.Args))
	err := root.ExecuteContext(ctx)
	stop()
	os.Exit(statusOf(err))
}

func statusOf(err error) int {
	if status, reported := errors.AsType[exitStatus](err); reported {
		return int(status)
	}
	status := login.StatusOf(err)
	if status == login.StatusUnusable {
		remark("%v", err)
	}
	return status
}

// remark tells the user of something that is no command's result.
func remark(format string, args ...any) {
	fmt.Fprintln(os.Stderr, "isrsh:", shell.Printable(fmt.Sprintf(format, args...)))
}

func newRootCommand() *cobra.Command {
	var switchFlags switchFlags
	var sessionFlags sessionFlags
	root := &cobra.Command{
		Use:   "isrsh",
		Short: "The management shell and subnet manager of a Voltaire ISR InfiniBand switch",
		Long: `The management shell and subnet manager of a Voltaire ISR InfiniBand switch.

At a terminal it is the switch's console; with -c, -f or piped input it runs a batch.
Exit status: 0 success, 1 a command failed, 2 wrong usage or unreadable input.`,
		Example: `  isrsh
  isrsh -c 'enable; config sm sm-info priority set 14; sm-info show'
  ibnetdiscover > cluster.txt; isrsh --fabric cluster.txt -c 'enable; utilities route verify'`,
		Version: version(), Args: cobra.NoArgs, SilenceUsage: true, SilenceErrors: true,
		RunE: func(command *cobra.Command, _ []string) error {
			sessionFlags.hasScript = command.Flags().Changed("command")
			return runSession(command.Context(), &switchFlags, &sessionFlags)
		},
	}
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, command.CommandPath())
	})
	switchFlags.declare(root)
	sessionFlags.declare(root)
	root.AddCommand(newServeCommand(&switchFlags), newTrapsCommand(&switchFlags), newImageCommand())
	root.AddCommand(newCheckCommand(&switchFlags))
	root.AddCommand(newClusterpingCommand(&switchFlags))
	root.AddCommand(newTopodiffCommand(&switchFlags))
	root.AddCommand(newIbcongestCommand(&switchFlags))
	root.AddCommand(newManualCommand())
	return root
}
