package e2e

import (
	"bufio"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"os/exec"
	"regexp"
	"strings"
	"testing"
	"time"

	"isrsh/internal/testkit"
)

// ftpPassword has what a shell, a format string or a careless quoting would trip over.
const ftpPassword = "s3 cret%d;x"

// ftpServer is a server on loopback.
type ftpServer struct {
	address string
	// root is the folder that pyftpdlib serves, and fingerprint that of its certificate.
	root, fingerprint string
}

// login returns the commands that point a switch at the server, from the privileged mode.
func (s ftpServer) login() string {
	script := fmt.Sprintf("config ftp server %s; config ftp username switch; config ftp password %q", s.address, ftpPassword)
	if s.fingerprint != "" {
		script += "; config ftp tls enable; config ftp fingerprint " + s.fingerprint
	}
	return script
}

const pyftpdlibScript = `
import sys
from pyftpdlib import authorizers, handlers, servers
root, password, certificate = sys.argv[1:]
handler = handlers.TLS_FTPHandler if certificate else handlers.FTPHandler
handler.certfile, handler.tls_control_required, handler.tls_data_required = certificate, True, True
handler.auth_failed_timeout, handler.authorizer = 0.001, authorizers.DummyAuthorizer()
handler.authorizer.add_user("switch", password, root, perm="elradfmw")
server = servers.FTPServer(("127.0.0.1", 0), handler)
print("serving %s:%d." % server.address, flush=True)
server.serve_forever()
`

// pyftpdlib serves an empty folder. With TLS it takes neither commands nor data in the clear.
func pyftpdlib(tb testing.TB, withTLS bool) ftpServer {
	tb.Helper()
	python := testkit.Program(tb, "/usr/bin/python3")
	if exec.Command(python, "-c", "import pyftpdlib, OpenSSL").Run() != nil {
		testkit.Missing(tb, "python3-pyftpdlib or python3-openssl")
	}
	s, certificate := ftpServer{root: tb.TempDir()}, ""
	if withTLS {
		certificate, s.fingerprint = selfSigned(tb)
	}
	d := startDaemon(tb, exec.Command(python, "-c", pyftpdlibScript, s.root, ftpPassword, certificate))
	d.await(tb, ".\n")
	found := regexp.MustCompile(`serving (\S+)\.\n`).FindStringSubmatch(d.output.String())
	if found == nil {
		tb.Fatal(d.output)
	}
	s.address = found[1]
	return s
}

// withAndWithoutTLS runs a test against both kinds of pyftpdlib.
func withAndWithoutTLS(t *testing.T, test func(*testing.T, ftpServer)) {
	t.Helper()
	for name, withTLS := range map[string]bool{"plain": false, "tls": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, pyftpdlib(t, withTLS))
		})
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func selfSigned(tb testing.TB) (path, fingerprint string) {
	tb.Helper()
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	template.Subject.CommonName = "test"
	der := must(x509.CreateCertificate(rand.Reader, template, template, public, private))
	text := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(private))})...)
	return writeFile(tb, "server.pem", string(text)), fmt.Sprintf("%x", sha256.Sum256(der))
}

// ftpTurn is one command to a scripted server.
type ftpTurn struct {
	control  net.Conn
	passive  net.Listener
	argument string
}

func (t ftpTurn) reply(format string, args ...any) { fmt.Fprintf(t.control, format+"\r\n", args...) }

// transfer opens the data connection for some work, and then gives the last reply, if there is one.
func (t ftpTurn) transfer(last string, work func(data net.Conn)) {
	data, err := t.passive.Accept()
	if err != nil {
		return
	}
	t.reply("150 here it comes")
	work(data)
	if data.Close(); last != "" {
		t.reply("%s", last)
	}
}

// stall says nothing until the client hangs up.
func (t ftpTurn) stall() { _, _ = io.Copy(io.Discard, t.control) }

// ftpScript says what a server does for a command; "" is its greeting.
type ftpScript map[string]func(ftpTurn)

func ftpReply(text string) func(ftpTurn) { return func(t ftpTurn) { t.reply("%s", text) } }

// scriptedFTP lets anyone in, has no folders, and refuses what the script does not name.
func scriptedFTP(tb testing.TB, script ftpScript) ftpServer {
	tb.Helper()
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	tb.Cleanup(func() { listener.Close() })
	go func() {
		for {
			control, err := listener.Accept()
			if err != nil {
				return
			}
			go script.serve(control)
		}
	}()
	return ftpServer{address: listener.Addr().String()}
}

func (script ftpScript) serve(control net.Conn) {
	t := ftpTurn{control: control, passive: must(net.Listen("tcp", "127.0.0.1:0"))}
	defer control.Close()
	defer t.passive.Close()
	usual := map[string]string{"": "220 ready", "USER": "331 go on", "PASS": "230 in", "TYPE": "200 ok", "CWD": "550 no folder",
		"EPSV": fmt.Sprintf("229 (|||%d|)", t.passive.Addr().(*net.TCPAddr).Port)}
	for lines, verb := bufio.NewScanner(control), ""; ; verb, t.argument, _ = strings.Cut(lines.Text(), " ") {
		switch {
		case script[verb] != nil:
			script[verb](t)
		case usual[verb] != "":
			t.reply("%s", usual[verb])
		default:
			t.reply("502 not here")
		}
		if !lines.Scan() {
			return
		}
	}
}
