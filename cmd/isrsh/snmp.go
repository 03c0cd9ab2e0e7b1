package main

import (
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/spf13/cobra"

	"isrsh/internal/account"
	"isrsh/internal/server/snmpagent"
	"isrsh/internal/snmp"
	"isrsh/traps"
)

// snmpFlags are the addresses of the agent and of the trap receiver.
type snmpFlags struct{ agent, receiver []string }

func (f *snmpFlags) declare(command *cobra.Command) {
	command.Flags().StringArrayVar(&f.agent, "snmp", nil, "answer SNMP requests at the UDP `ADDRESS`")
	command.Flags().StringArrayVar(&f.receiver, "trap-listen", nil, "put the SNMP notifications that arrive at the UDP `ADDRESS` into the trap log")
}

func (s *server) listenSNMP(ctx context.Context) error {
	shared := &s.device.SNMP
	err := s.listenUDP("snmp", s.snmp.agent, func(conn *net.UDPConn, engine snmp.Clock) { snmpagent.Serve(ctx, conn, s.device, engine) })
	if err != nil {
		return err
	}
	return s.listenUDP("trap-listen", s.snmp.receiver, func(conn *net.UDPConn, engine snmp.Clock) {
		traps.Receiver{Engine: engine, Credentials: shared.Credentials, Stats: &shared.ReceiverStats, Now: s.device.Clock.Now, Deliver: shared.TrapLog.Add}.Serve(ctx, conn)
	})
}

func (s *server) listenUDP(kind string, addresses []string, serve func(*net.UDPConn, snmp.Clock)) error {
	for _, text := range addresses {
		engine, err := s.device.SNMP.Engine()
		if err != nil {
			return err
		}
		conn, err := bindUDP(text, func() error {
			if s.allowFactoryPasswords {
				return nil
			}
			return account.ForbidFactoryCommunity(s.device.Config)
		})
		if errors.Is(err, account.ErrFactoryCommunity) {
			err = fmt.Errorf("%w, or give --allow-factory-passwords", err)
		}
		if err != nil {
			return fmt.Errorf("--%s %s: %w", kind, text, err)
		}
		s.announce(kind, conn.LocalAddr().String())
		s.running.Go(func() { serve(conn, engine) })
	}
	return nil
}

// bindUDP asks mayExpose first, unless the address is one of loopback.
func bindUDP(text string, mayExpose func() error) (*net.UDPConn, error) {
	address, err := resolveListener(text)
	if err == nil && !address.IP.IsLoopback() {
		err = mayExpose()
	}
	if err != nil {
		return nil, err
	}
	return net.ListenUDP("udp", (*net.UDPAddr)(address))
}
