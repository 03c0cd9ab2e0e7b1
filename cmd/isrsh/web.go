package main

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"

	"github.com/spf13/cobra"

	"isrsh/internal/server/login"
	"isrsh/internal/server/web"
)

type webFlags struct {
	http, hosts      []string
	certificate, key string
}

func (f *webFlags) declare(command *cobra.Command) {
	flags := command.Flags()
	flags.StringArrayVar(&f.http, "http", nil, "serve the web interface and /metrics at `ADDRESS`")
	flags.StringArrayVar(&f.hosts, "http-host", nil, "also answer to the host `NAME`, beside the address, localhost and this machine's name")
	flags.StringVar(&f.certificate, "http-cert", "", "serve HTTPS, with the certificate in this PEM `FILE`")
	flags.StringVar(&f.key, "http-key", "", "the PEM `FILE` with the certificate's key")
	command.MarkFlagsRequiredTogether("http-cert", "http-key")
}

func (s *server) listenWeb(ctx context.Context, logins *login.Service) error {
	options := web.Options{Hosts: s.hosts}
	if s.certificate != "" {
		pair, err := tls.LoadX509KeyPair(s.certificate, s.key)
		if err != nil {
			return fmt.Errorf("--http-cert and --http-key: %w", err)
		}
		options.TLS, options.Hosts = &tls.Config{Certificates: []tls.Certificate{pair}}, append(options.Hosts, pair.Leaf.DNSNames...)
	}
	return s.listenTCP("http", s.http, func(l net.Listener) { web.Serve(ctx, s.device, logins, l, options) })
}
