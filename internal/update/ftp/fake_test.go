package ftp

import (
	"crypto/tls"
	"fmt"
	"io"
	"maps"
	"net"
	"net/textproto"
	"path"
	"strings"
	"sync"
	"testing"
	"time"
)

// Replies that make the fake misbehave instead.
const hangUp, staySilent = "hang up", "stay silent"

// fake is an FTP server with its files in memory.
type fake struct {
	// replies replace the answer to a verb. That for "done" ends a transfer.
	replies map[string]string
	// noOverwrite refuses to rename over an existing file.
	noOverwrite bool
	// refusesDrafts renames any file but an upload.
	refusesDrafts bool
	tls           *tls.Config

	mu    sync.Mutex
	files map[string]string
}

// start returns the way in. Its timeout is beyond any delay of a loaded machine.
func (f *fake) start(t *testing.T) Server {
	t.Helper()
	control, data := listen(t), listen(t)
	go func() {
		for {
			conn, err := control.Accept()
			if err != nil {
				return
			}
			go func() {
				s := &fakeSession{fake: f, conn: conn, text: textproto.NewConn(conn), data: data}
				s.serve()
			}()
		}
	}()
	return Server{Address: control.Addr().String(), username: "ops", password: "s3cret", timeout: time.Minute}
}

func listen(t *testing.T) net.Listener {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return listener
}

func (f *fake) stored() map[string]string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return maps.Clone(f.files)
}

func (f *fake) change(edit func(files map[string]string)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	edit(f.files)
}

type fakeSession struct {
	*fake
	conn             net.Conn
	text             *textproto.Conn
	data             net.Listener
	folder, renaming string
}

func (s *fakeSession) say(reply string) { _ = s.text.PrintfLine("%s", reply) }

func (s *fakeSession) serve() {
	defer s.conn.Close()
	s.say("220 ready")
	for {
		line, err := s.text.ReadLine()
		verb, argument, _ := strings.Cut(line, " ")
		reply := s.replies[verb]
		switch {
		case err != nil, reply == hangUp:
			return
		case reply == staySilent:
		case reply != "":
			s.say(reply)
		case verb == "AUTH" && s.tls != nil:
			s.say("234 go ahead")
			s.text = textproto.NewConn(tls.Server(s.conn, s.tls))
		default:
			s.say(s.answer(verb, argument))
		}
	}
}

func (s *fakeSession) answer(verb, name string) string {
	files := s.stored()
	content, exists := files[name]
	if !exists && (verb == "SIZE" || verb == "RETR" || verb == "RNFR") {
		return "550 no such file"
	}
	switch verb {
	case "USER":
		return "331 and the password"
	case "PASS":
		if name != "s3cret" {
			return "530 refused: PASS " + name
		}
		return "230 welcome"
	case "TYPE", "PBSZ", "PROT":
		return "200 fine"
	case "EPSV":
		return fmt.Sprintf("229 passive (|||%d|)", s.data.Addr().(*net.TCPAddr).Port)
	case "SIZE":
		return fmt.Sprint("213 ", len(content))
	case "CWD":
		s.folder = name
		if s.listing() == "" {
			return "550 no such folder"
		}
		return "250 fine"
	case "NLST":
		return s.transfer(func(conn net.Conn) { fmt.Fprint(conn, s.listing()) })
	case "RETR":
		return s.transfer(func(conn net.Conn) { fmt.Fprint(conn, content) })
	case "STOR":
		return s.transfer(func(conn net.Conn) {
			received, _ := io.ReadAll(conn)
			s.change(func(files map[string]string) { files[name] = string(received) })
		})
	case "RNFR":
		s.renaming = name
		return "350 and the new name"
	case "RNTO":
		if exists && s.noOverwrite || s.refusesDrafts && strings.HasSuffix(s.renaming, ".part") {
			return "553 it exists"
		}
		s.change(func(files map[string]string) {
			files[name] = files[s.renaming]
			delete(files, s.renaming)
		})
		return "250 fine"
	case "DELE":
		s.change(func(files map[string]string) { delete(files, name) })
		return "250 fine"
	default:
		return "502 not here"
	}
}

// listing has whole paths, as some servers give them.
func (s *fakeSession) listing() (lines string) {
	for name := range s.stored() {
		if path.Dir(name) == s.folder {
			lines += name + "\r\n"
		}
	}
	return lines
}

func (s *fakeSession) transfer(move func(net.Conn)) string {
	conn, err := s.data.Accept()
	if err != nil {
		return "425 no connection"
	}
	if s.tls != nil {
		conn = tls.Server(conn, s.tls)
	}
	defer conn.Close()
	s.say("150 here it comes")
	move(conn)
	if reply := s.replies["done"]; reply != "" {
		return reply
	}
	return "226 complete"
}
