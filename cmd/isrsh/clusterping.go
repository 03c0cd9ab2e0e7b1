package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"isrsh/internal/port/dial"
	"isrsh/internal/rdma/clusterping"
	"isrsh/internal/rdma/rping"
	"isrsh/internal/server/local"
	"isrsh/internal/server/login"
	"isrsh/internal/store/files"
	"isrsh/internal/text/textfile"
)

const clusterpingUsage = `Test RDMA between all the adapters of a cluster, as db2ClusterPing does.

Usage:
  isrsh clusterping -rdma_ping -exec_path PATH -adapter_list FILE [OPTIONS]
  isrsh clusterping -rdma_ping -exec_path PATH -instance_shared_dir DIR [OPTIONS]

With --fabric, --model or --state the hosts are the emulated ones, and a hostname is a NODE.
Exit status: 0 all pairs pass, 1 a FAIL or a bad line, 2 wrong usage or unreadable input.

Flags:
`

// asLinked returns the arguments, with the command that the program's name stands for.
func asLinked(args []string) []string {
	if filepath.Base(args[0]) == "db2ClusterPing" && !slices.Equal(args[1:], []string{"clusterping", "-" + clusterping.AgentFlag}) {
		return append([]string{"clusterping"}, args[1:]...)
	}
	return args[1:]
}

// clusterpingFlags are the original's. Having one dash, they are for package flag and not for cobra.
type clusterpingFlags struct {
	set                          *flag.FlagSet
	settings                     clusterping.Settings
	list, sharedDir, remoteShell string
	seconds                      int
	rdmaPing, agent              bool
}

func newClusterpingCommand(switchFlags *switchFlags) *cobra.Command {
	command := &cobra.Command{
		Use: "clusterping", Short: "Test RDMA between all the adapters of a cluster, as db2ClusterPing does",
		DisableFlagParsing: true,
		RunE: func(command *cobra.Command, args []string) error {
			f := declareClusterping(command)
			switch err := f.set.Parse(args); {
			case errors.Is(err, flag.ErrHelp):
				return command.Help()
			case err != nil:
				return fmt.Errorf("%w; see isrsh clusterping -help", err)
			case f.agent:
				signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // a lost connection must not end it before its helpers
				return clusterping.RunAgent(command.Context(), os.Stdin, os.Stdout)
			default:
				return f.run(command.Context(), switchFlags)
			}
		},
	}
	command.SetHelpFunc(func(command *cobra.Command, _ []string) {
		set := declareClusterping(command).set
		set.SetOutput(command.OutOrStdout())
		fmt.Fprint(set.Output(), clusterpingUsage)
		set.PrintDefaults()
	})
	return command
}

func declareClusterping(command *cobra.Command) *clusterpingFlags {
	set := flag.NewFlagSet("clusterping", flag.ContinueOnError)
	set.SetOutput(io.Discard)
	f := &clusterpingFlags{set: set}
	set.BoolVar(&f.rdmaPing, "rdma_ping", false, "run the RDMA ping test (required)")
	set.StringVar(&f.settings.ExecPath, "exec_path", "", "the `PATH` of this program on every host")
	set.StringVar(&f.list, "adapter_list", "", "test the adapters in `FILE`: a hostname, a netname and an adapter on each line")
	set.StringVar(&f.sharedDir, "instance_shared_dir", "", "test the netnames in the db2nodes.cfg in `DIR`")
	set.IntVar(&f.settings.Pings, "num_pings", 10, "ping `N` times on each connection")
	set.IntVar(&f.settings.Size, "message_size", 100, "the `BYTES` of a ping")
	set.IntVar(&f.seconds, "timeout", 20, "wait so many `SECONDS` for a host or a peer")
	set.IntVar(&f.settings.Port, "port", 57934, "the servers' `PORT`")
	set.IntVar(&f.settings.Connections, "num_connections", 1, "connect `N` times for each pair")
	set.StringVar(&f.remoteShell, "remote_shell_cmd", "ssh", "reach the hosts with `COMMAND`")
	set.StringVar(&f.settings.DatConf, "dat_conf", "", "the `PATH` of dat.conf on every host (default /etc/dat.conf, else /etc/rdma/dat.conf)")
	set.BoolVar(&f.agent, clusterping.AgentFlag, false, "be the part that the test starts on each host, with orders on standard input")
	for _, name := range []string{"fabric", "model", "state", "attach", "sm", "node-name-map"} {
		own := command.Root().PersistentFlags().Lookup(name)
		set.Var(own.Value, name, own.Usage)
	}
	return f
}

func (f *clusterpingFlags) check(switchFlags *switchFlags) error {
	switch {
	case f.set.NArg() > 0:
		return fmt.Errorf("%q is no flag; see isrsh clusterping -help", f.set.Arg(0))
	case !f.rdmaPing:
		return errors.New("-rdma_ping is missing; see isrsh clusterping -help")
	case (f.list == "") == (f.sharedDir == ""):
		return errors.New("give either -adapter_list or -instance_shared_dir")
	case switchFlags.model != "" && switchFlags.fabric != "":
		return errors.New("give either --model or --fabric")
	}
	s := &f.settings
	for _, limit := range []struct {
		name        string
		value, most int
	}{
		{"num_pings", s.Pings, rping.MaxCount}, {"num_connections", s.Connections, rping.MaxCount / max(1, s.Pings)},
		{"message_size", s.Size, rping.MaxSize}, {"timeout", f.seconds, 3600}, {"port", s.Port, 65535},
	} {
		if limit.value < 1 || limit.value > limit.most {
			return fmt.Errorf("-%s is %d, but must be from 1 to %d", limit.name, limit.value, limit.most)
		}
	}
	s.Timeout = time.Duration(f.seconds) * time.Second
	return nil
}

// checkForHosts completes the settings that only real hosts need.
func (f *clusterpingFlags) checkForHosts() (err error) {
	s := &f.settings
	if s.ExecPath == "" {
		return errors.New("-exec_path is missing: give the path of this program on the hosts, or --fabric, --model or --state for emulated ones")
	}
	// A remote shell starts in the home folder, not in this one.
	if strings.Contains(s.ExecPath, "/") {
		if s.ExecPath, err = filepath.Abs(s.ExecPath); err != nil {
			return err
		}
	}
	if s.DatConf != "" {
		if s.DatConf, err = filepath.Abs(s.DatConf); err != nil {
			return err
		}
	}
	s.RemoteShell = []string{f.remoteShell}
	if _, err = exec.LookPath(f.remoteShell); err != nil && len(strings.Fields(f.remoteShell)) > 1 {
		s.RemoteShell = strings.Fields(f.remoteShell)
		_, err = exec.LookPath(s.RemoteShell[0])
	}
	if err != nil {
		return fmt.Errorf("-remote_shell_cmd: %w", err)
	}
	return nil
}

func (f *clusterpingFlags) warnOfIdle(hosts string, names ...string) {
	var idle []string
	f.set.Visit(func(given *flag.Flag) {
		if slices.Contains(names, given.Name) {
			idle = append(idle, "-"+given.Name)
		}
	})
	if idle != nil {
		remark("warning: not used on %s hosts: %s", hosts, strings.Join(idle, ", "))
	}
}

func (f *clusterpingFlags) readAdapters() (adapters []clusterping.Adapter, bad []textfile.Note, err error) {
	name, read := f.list, clusterping.ReadAdapterList
	if name == "" {
		name, read = filepath.Join(f.sharedDir, "db2nodes.cfg"), clusterping.ReadNodes
	}
	err = files.Local("").Read(name, func(r io.Reader) (err error) {
		adapters, bad, err = read(name, r)
		return err
	})
	return adapters, bad, err
}

func (f *clusterpingFlags) run(ctx context.Context, switchFlags *switchFlags) error {
	if err := f.check(switchFlags); err != nil {
		return err
	}
	emulated := switchFlags.model+switchFlags.fabric+switchFlags.state != "" && !dial.Spec(switchFlags.fabric).IsLive()
	if emulated {
		f.warnOfIdle("emulated", "exec_path", "remote_shell_cmd", "port", "timeout")
	} else {
		f.warnOfIdle("real", "attach", "sm", "node-name-map", "state")
		if err := f.checkForHosts(); err != nil {
			return err
		}
	}
	adapters, bad, err := f.readAdapters()
	if err != nil {
		return err
	}
	report, err := clusterping.NewReport(os.TempDir(), time.Now(), adapters, os.Stdout, func(cause string) { remark("%s", cause) })
	if err != nil {
		return err
	}
	for _, line := range bad {
		report.Problem(line)
	}
	if emulated {
		err = clusterping.PingEmulated(f.settings, switchBatch(ctx, switchFlags), report)
	} else {
		clusterping.PingHosts(ctx, f.settings, report)
	}
	if ctx.Err() != nil {
		report.Problem(errors.New("interrupted"))
		err = nil
	}
	passed, closeErr := report.Close()
	if err = errors.Join(err, closeErr); err == nil && !passed {
		return exitStatus(login.StatusFailed)
	}
	return err
}

// switchBatch runs commands as isrsh --json --keep-going does. Their failures are in what it writes.
func switchBatch(ctx context.Context, switchFlags *switchFlags) clusterping.Batch {
	return func(name string, input io.Reader, results, remarks io.Writer) error {
		request := local.Request{User: userName(), Process: os.Getpid(), Batch: &local.Batch{Name: name, JSON: true, KeepGoing: true}}
		streams := local.Streams{In: input, Out: results, Err: remarks, Size: func() (columns, rows int) { return 0, 0 }}
		err := runRequest(ctx, switchFlags, false, request, streams)
		if errors.Is(err, exitStatus(login.StatusFailed)) || login.StatusOf(err) == login.StatusFailed {
			return nil
		}
		return err
	}
}
