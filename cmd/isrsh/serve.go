package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"isrsh/internal/account"
	"isrsh/internal/device"
	"isrsh/internal/emulator"
	"isrsh/internal/port/ibsim"
	"isrsh/internal/server/local"
	"isrsh/internal/server/login"
	"isrsh/internal/server/monitor"
	"isrsh/internal/server/sshd"
	"isrsh/internal/store/state"
)

type serveFlags struct {
	telnet, ssh, ibsim []string
	ganglia            []string
	webFlags
	snmp                  snmpFlags
	allowFactoryPasswords bool
}

func newServeCommand(switchFlags *switchFlags) *cobra.Command {
	var f serveFlags
	command := &cobra.Command{
		Use:   "serve",
		Short: "Run the switch as a daemon",
		Long: `Run the switch as a daemon, for telnet and SSH logins and for local consoles and batches on the same state folder.

An address is HOST:PORT. No host means loopback, and port 0 picks a free one.
With no listener named, it opens telnet 2323, SSH 2222, SNMP 1161 and HTTP 8080.`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return serve(command.Context(), switchFlags, &f) },
	}
	flags := command.Flags()
	flags.StringArrayVar(&f.telnet, "telnet", nil, "listen for telnet at `ADDRESS`")
	flags.StringArrayVar(&f.ssh, "ssh", nil, "listen for SSH at `ADDRESS`")
	flags.StringArrayVar(&f.ibsim, "ibsim", nil, "let stock tools in, as the simulator `NAME`: IBSIM_SOCKNAME=NAME ibsim-run TOOL")
	f.declare(command)
	flags.StringArrayVar(&f.ganglia, "ganglia", nil, "answer gmetad at `ADDRESS`")
	f.snmp.declare(command)
	flags.BoolVar(&f.allowFactoryPasswords, "allow-factory-passwords", false, "listen beyond loopback even while a factory password or community stands")
	return command
}

func serve(ctx context.Context, switchFlags *switchFlags, flags *serveFlags) error {
	if flags.telnet == nil && flags.ssh == nil && flags.ibsim == nil && flags.http == nil && flags.ganglia == nil && flags.snmp.agent == nil && flags.snmp.receiver == nil {
		flags.http, flags.snmp.agent = []string{":8080"}, []string{":1161"}
		flags.telnet, flags.ssh = []string{":2323"}, []string{":2222"}
	}
	options, err := switchFlags.options()
	if err != nil {
		return err
	}
	options.Serving = true
	// Go would end a crash, also for want of memory, with status 2. That is ours for wrong usage, after which systemd does not restart.
	debug.SetTraceback("crash")
	folder, running, err := switchFlags.claim(ctx, false)
	if running != nil {
		running.Close()
		return errors.New("another isrsh serve is running on this state folder")
	}
	if err != nil {
		return err
	}
	return withSwitch(ctx, folder, options, func(d *device.Device) error {
		ctx, stop := context.WithCancel(ctx)
		s := &server{serveFlags: flags, device: d}
		defer s.running.Wait()
		defer stop()
		if err := s.listen(ctx); err != nil {
			return err
		}
		if awaitFirstSweep(ctx, d) == nil {
			fmt.Println("ready")
		}
		<-ctx.Done()
		return nil
	})
}

// server holds the listeners of a running switch.
type server struct {
	*serveFlags
	device  *device.Device
	running sync.WaitGroup
}

func (s *server) listen(ctx context.Context) error {
	logins := login.New(s.device)
	if folder := s.device.Folder; folder != nil {
		s.listenLocally(ctx, folder, logins)
	}
	if err := s.listenAsSimulator(ctx); err != nil {
		return err
	}
	if err := s.listenSNMP(ctx); err != nil {
		return err
	}
	if err := s.listenWeb(ctx, logins); err != nil {
		return err
	}
	if err := s.listenTCP("ganglia", s.ganglia, func(l net.Listener) { monitor.ServeGanglia(ctx, s.device, l) }); err != nil {
		return err
	}
	if err := s.listenTCP("telnet", s.telnet, func(l net.Listener) { logins.ServeTelnet(ctx, l) }); err != nil || s.ssh == nil {
		return err
	}
	hostKeys, err := sshd.HostKeys(s.device.Folder)
	if err != nil {
		return err
	}
	return s.listenTCP("ssh", s.ssh, func(l net.Listener) { logins.ServeSSH(ctx, l, hostKeys) })
}

// listenLocally goes on without a socket until the disk takes one: the fabric needs its manager more.
func (s *server) listenLocally(ctx context.Context, folder *state.Folder, logins *login.Service) {
	opened := make(chan net.Listener, 1)
	open := func() error {
		if ctx.Err() != nil {
			return nil
		}
		listener, err := local.Listen(folder.Path(""))
		if err == nil {
			opened <- listener
		}
		return err
	}
	folder.Retry("socket", open(), open)
	s.running.Go(func() {
		select {
		case listener := <-opened:
			logins.ServeLocal(ctx, listener)
		case <-ctx.Done():
		}
	})
}

func (s *server) listenAsSimulator(ctx context.Context) error {
	for _, name := range s.ibsim {
		if s.device.Emulator == nil {
			return errors.New("--ibsim needs a fabric that this switch emulates")
		}
		simulator, err := ibsim.Listen(name, emulator.Guests{Emulator: s.device.Emulator, Names: s.device.Names})
		if err != nil {
			return fmt.Errorf("--ibsim: %w", err)
		}
		s.announce("ibsim", name)
		s.running.Go(func() { simulator.Serve(ctx) })
	}
	return nil
}

func (s *server) listenTCP(kind string, addresses []string, serve func(net.Listener)) error {
	for _, text := range addresses {
		address, err := resolveListener(text)
		if err == nil && !address.IP.IsLoopback() && !s.allowFactoryPasswords {
			err = account.ForbidFactoryPasswords(s.device.Config)
		}
		var listener net.Listener
		if err == nil {
			listener, err = net.ListenTCP("tcp", address)
		}
		if err != nil {
			return fmt.Errorf("--%s %s: %w", kind, text, err)
		}
		s.announce(kind, listener.Addr().String())
		s.running.Go(func() { serve(listener) })
	}
	return nil
}

func (s *server) announce(kind, address string) {
	s.device.Listeners.Add(kind, address)
	fmt.Println("listening", kind, address)
}

// resolveListener reads HOST:PORT, where no host means loopback.
func resolveListener(text string) (*net.TCPAddr, error) {
	if strings.Trim(text, "0123456789") == "" {
		text = ":" + text
	}
	if strings.HasPrefix(text, ":") {
		text = "127.0.0.1" + text
	}
	return net.ResolveTCPAddr("tcp", text)
}
