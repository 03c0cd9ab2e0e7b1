package ftp

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"math"
	"net"
	"net/textproto"
	"os"
	"runtime"
	"strings"
	"syscall"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/jlaffaye/ftp"
)

// connection is one login. It dials for the library, whose own timeouts cover nothing but the dial.
type connection struct {
	*ftp.ServerConn
	server Server
	ctx    context.Context
	tls    *tls.Config
	// dialled tells that the control connection is made, so that any further one is for data.
	dialled    bool
	dataBudget int64
}

// controlBudget bounds all replies of a login together, since the library keeps a reply whole.
const controlBudget = 1 << 20

// checkPath refuses what would end a command early, or be taken for a telnet code in it.
func checkPath(name string) error {
	if strings.TrimSpace(name) == "" || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf("%.80q is no path on an FTP server: it is empty, holds a control character or is not UTF-8", name)
	}
	return nil
}

// session logs in for some work on a path.
func (s Server) session(ctx context.Context, name string, work func(*connection) error) error {
	if err := checkPath(name); err != nil {
		return err
	}
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	c := &connection{server: s, ctx: ctx, dataBudget: math.MaxInt64}
	options := []ftp.DialOption{ftp.DialWithDialFunc(c.dial)}
	if s.secure {
		c.tls = s.tlsConfig()
		options = append(options, ftp.DialWithExplicitTLS(c.tls))
	}
	var err error
	if c.ServerConn, err = ftp.Dial(s.Address, options...); err != nil {
		if s.secure && refused(err) {
			return c.failed("cannot start TLS", err)
		}
		return c.failed("cannot connect", err)
	}
	if err := c.Login(s.username, s.password); err != nil {
		return c.failed("cannot log in as "+s.username, c.withoutPassword(err))
	}
	if err := work(c); err != nil {
		return err
	}
	_ = c.Quit() // the work is done, whatever becomes of the farewell
	return nil
}

// withoutPassword is for a server that quotes the command it refuses.
func (c *connection) withoutPassword(err error) error {
	if reply, is := errors.AsType[*textproto.Error](err); is && c.server.password != "" {
		reply.Msg = strings.ReplaceAll(reply.Msg, "PASS "+c.server.password, "PASS ****")
	}
	return err
}

func (c *connection) dial(network, address string) (net.Conn, error) {
	plain, err := (&net.Dialer{Timeout: c.server.timeout}).DialContext(c.ctx, network, address)
	if err != nil {
		return nil, err
	}
	context.AfterFunc(c.ctx, func() { _ = plain.Close() })
	if !c.dialled {
		c.dialled = true
		return &watched{plain, c.server.timeout, controlBudget}, nil
	}
	data := &watched{plain, c.server.timeout, c.dataBudget}
	if c.tls != nil {
		return secured{tls.Client(data, c.tls)}, nil // with a dial function, the library leaves data in the clear
	}
	return data, nil
}

// secured is a data connection under TLS.
type secured struct{ *tls.Conn }

// Close waits for the server to close too. A socket closed with session tickets
// unread is reset, which would cost the server the end of an upload. Errors
// mean nothing here: the reply on the control connection has the verdict.
func (s secured) Close() error {
	if s.CloseWrite() == nil {
		_, _ = io.CopyN(io.Discard, s.Conn, controlBudget)
	}
	_ = s.Conn.Close()
	return nil
}

// watched gives up on a peer that is silent, or that never stops.
type watched struct {
	net.Conn
	timeout time.Duration
	budget  int64
}

func (w *watched) Read(p []byte) (int, error) {
	if w.budget <= 0 {
		return 0, errors.New("its answer has no end")
	}
	_ = w.SetReadDeadline(time.Now().Add(w.timeout)) // fails only if the read will
	n, err := w.Conn.Read(p)
	w.budget -= int64(n)
	return n, err
}

func (w *watched) Write(p []byte) (int, error) {
	_ = w.SetWriteDeadline(time.Now().Add(w.timeout)) // fails only if the write will
	return w.Conn.Write(p)
}

// NameList, retrieve and store are the calls that read a PASV reply, on which the library can panic.
func (c *connection) NameList(folder string) (names []string, err error) {
	defer survivePASV(&err)
	return c.ServerConn.NameList(folder)
}

func (c *connection) retrieve(name string) (response *ftp.Response, err error) {
	defer survivePASV(&err)
	return c.Retr(name)
}

func (c *connection) store(name string, r io.Reader) (err error) {
	defer survivePASV(&err)
	return c.Stor(name, r)
}

func survivePASV(err *error) {
	switch cause := recover().(type) {
	case nil:
	case runtime.Error:
		*err = errors.New("its reply to PASV is malformed")
	default:
		panic(cause)
	}
}

// refused reports whether the server said no, as opposed to failing.
func refused(err error) bool {
	reply, is := errors.AsType[*textproto.Error](err)
	return is && reply.Code >= ftp.StatusBadCommand
}

// failed words a fault of the server or of the way to it.
func (c *connection) failed(what string, err error) error {
	if c.ctx.Err() != nil {
		return c.ctx.Err()
	}
	cause := err.Error()
	reply, replied := errors.AsType[*textproto.Error](err)
	untrusted, distrusts := errors.AsType[untrustedError](err)
	switch {
	case distrusts:
		return fmt.Errorf("FTP server %s: %w", c.server.Address, untrusted)
	case replied && reply.Code == ftp.StatusTransfertAborted:
		cause = fmt.Sprintf("the transfer was cut (%d %s)", reply.Code, reply.Msg)
	case replied:
		cause = fmt.Sprintf("%d %s", reply.Code, reply.Msg)
	case errors.Is(err, os.ErrDeadlineExceeded):
		cause = fmt.Sprintf("stalled: no answer for %v", c.server.timeout)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EPIPE):
		cause = "the connection was cut"
	case errors.Is(err, syscall.ECONNREFUSED):
		cause = "connection refused"
	}
	return failure{fmt.Sprintf("FTP server %s: %s: %.300s", c.server.Address, what, strings.Map(printable, cause)),
		replied && reply.Code == ftp.StatusFileUnavailable}
}

// ErrUnavailable matches the server's answer that a file is missing, forbidden or a folder.
var ErrUnavailable = errors.New("the file is unavailable")

type failure struct {
	text        string
	unavailable bool
}

func (f failure) Error() string { return f.text }

func (f failure) Is(target error) bool { return f.unavailable && target == ErrUnavailable }

// printable keeps a server's words from steering the terminal.
func printable(r rune) rune {
	if unicode.IsGraphic(r) {
		return r
	}
	return ' '
}
