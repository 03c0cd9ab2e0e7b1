package ftp

import (
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"strings"
)

type untrustedError struct{ why, fingerprint string }

func (e untrustedError) Error() string {
	return fmt.Sprintf(`its certificate is not trusted: %s; if it is the right one, give "config ftp fingerprint %s"`, strings.Map(printable, e.why), e.fingerprint)
}

func (s Server) tlsConfig() *tls.Config {
	host, _, _ := net.SplitHostPort(s.Address)
	return &tls.Config{
		ServerName: host, MinVersion: tls.VersionTLS12,
		// Many servers take a data connection only if it resumes the control connection's session.
		ClientSessionCache: tls.NewLRUClientSessionCache(1),
		// verify does the checking, since the built-in check knows no pinned certificate.
		InsecureSkipVerify: true,
		VerifyConnection:   func(state tls.ConnectionState) error { return s.verify(host, state.PeerCertificates) },
	}
}

func (s Server) verify(host string, chain []*x509.Certificate) error {
	offered := fmt.Sprintf("%x", sha256.Sum256(chain[0].Raw))
	if s.fingerprint == offered {
		return nil
	}
	if s.fingerprint != "" {
		return untrustedError{"it is not the one whose fingerprint is set", offered}
	}
	intermediates := x509.NewCertPool()
	for _, certificate := range chain[1:] {
		intermediates.AddCert(certificate)
	}
	if _, err := chain[0].Verify(x509.VerifyOptions{DNSName: host, Intermediates: intermediates}); err != nil {
		return untrustedError{strings.TrimPrefix(err.Error(), "x509: "), offered}
	}
	return nil
}
