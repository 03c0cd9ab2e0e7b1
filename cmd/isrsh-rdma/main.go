// Command isrsh-rdma does for isrsh what needs the C libraries of rdma-core.
// Only real devices need it. isrsh starts it by itself, and its pings also work by hand.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"github.com/spf13/cobra"

	"isrsh/internal/port/umad"
	"isrsh/internal/rdma/rping"
)

func main() {
	if len(os.Args) >= 4 && os.Args[1] == "umad" {
		if len(os.Args) != 5 || os.Args[4] != umad.Version {
			_ = umad.OutcomeOf(errors.New("isrsh and its helper isrsh-rdma are of different releases; install both from one, and restart isrsh")).Write(os.Stdout)
			os.Exit(2)
		}
		if port, err := strconv.Atoi(os.Args[3]); err == nil {
			relay(os.Args[2], port)
			return
		}
	}
	root := &cobra.Command{
		Use: "isrsh-rdma", SilenceUsage: true, SilenceErrors: true,
		Long:              "Pings over real RDMA devices in the protocol of rping, which can be the other end.\nisrsh also starts this program to reach a real fabric.",
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
		RunE:              func(*cobra.Command, []string) error { return errors.New("say ping or serve") },
	}
	root.AddCommand(pingCommand(), serveCommand())
	if command, err := root.ExecuteC(); err != nil {
		fmt.Fprintf(os.Stderr, "isrsh-rdma: %v\nSee %s --help.\n", err, command.CommandPath())
		os.Exit(2)
	}
}

func pingCommand() *cobra.Command {
	out := &output{}
	o := &out.options
	command := roleCommand("ping -a ADDRESS", "Ping a server by RDMA read and write, and compare the bytes", out, rping.Options.ForClient,
		func(v *verbs) error { return ping(v, *o, out.report) })
	flags := command.Flags()
	flags.StringVarP(&o.Address, "address", "a", "", "the server's IP address or host name")
	flags.StringVarP(&o.Source, "source", "I", "", "this host's address to send from")
	flags.IntVarP(&o.Count, "count", "C", rping.DefaultCount, "pings on each connection")
	flags.IntVarP(&o.Size, "size", "S", rping.DefaultSize, "bytes of a ping, which must not exceed the server's -S")
	flags.IntVar(&o.Connections, "connections", 1, "how often to connect, one after the other")
	flags.DurationVarP(&o.Timeout, "timeout", "t", rping.DefaultTimeout, "the longest wait for a connection, and for each ping")
	return command
}

func serveCommand() *cobra.Command {
	out, clients := &output{}, 0
	o := &out.options
	command := roleCommand("serve", "Answer pings until interrupted", out, rping.Options.ForServer,
		func(v *verbs) error { return serve(v, *o, clients, out.report) })
	flags := command.Flags()
	flags.StringVarP(&o.Address, "address", "a", "0.0.0.0", "the address to listen on")
	flags.IntVarP(&o.Size, "size", "S", rping.MaxSize, "the most bytes of a ping")
	flags.IntVar(&clients, "clients", rping.DefaultClients, "the most clients at once")
	flags.DurationVarP(&o.Timeout, "timeout", "t", rping.DefaultTimeout, "drop a client whose next ping takes longer")
	return command
}

// roleCommand has what client and server share.
func roleCommand(use, help string, out *output, complete func(rping.Options) (rping.Options, error), run func(*verbs) error) *cobra.Command {
	command := &cobra.Command{Use: use, Short: help, Args: cobra.NoArgs}
	flags := command.Flags()
	flags.IntVarP(&out.options.Port, "port", "p", rping.DefaultPort, "the server's port")
	flags.BoolVar(&out.json, "json", false, "print a line of JSON for each event")
	untilEOF := flags.Bool("until-eof", false, "stop when standard input ends")
	command.RunE = func(*cobra.Command, []string) (err error) {
		// In the options, zero stands for the default.
		for _, name := range []string{"port", "count", "size", "connections", "clients", "timeout"} {
			if flag := flags.Lookup(name); flag != nil && (flag.Value.String()[0] == '-' || flag.Value.String() == "0" || flag.Value.String() == "0s") {
				return fmt.Errorf("--%s must be above 0", name)
			}
		}
		if out.options, err = complete(out.options); err != nil {
			return err
		}
		stop := make(chan os.Signal, 1)
		signal.Notify(stop, os.Interrupt, syscall.SIGTERM)
		stopped := func() {
			if command.Name() == "ping" {
				out.exit(errors.New("interrupted"))
			}
			out.exit(nil)
		}
		go func() { <-stop; stopped() }()
		if *untilEOF {
			go func() { _, _ = io.Copy(io.Discard, os.Stdin); stopped() }()
		}
		v, err := loadVerbs("librdmacm.so.1")
		if err == nil {
			err = run(v)
		}
		out.exit(err)
		return nil
	}
	return command
}
