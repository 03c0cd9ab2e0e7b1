package e2e

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/update/ftp"
)

func (s ftpServer) client() ftp.Server {
	edits := []config.Edit{must(settings.FTPServer.Edit("", s.address)), must(settings.FTPUsername.Edit("", "switch")), must(settings.FTPPassword.Edit("", ftpPassword))}
	if s.fingerprint != "" {
		edits = append(edits, must(settings.FTPTLS.Edit("", "enable")), must(settings.FTPFingerprint.Edit("", s.fingerprint)))
	}
	return must(ftp.ServerOf(config.Config{}.With(edits...)))
}

func writing(content []byte, err error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, failure := w.Write(content)
		return errors.Join(failure, err)
	}
}

func put(t *testing.T, to ftp.Server, name string, fill func(io.Writer) error) error {
	t.Helper()
	_, err := to.Put(t.Context(), name, fill)
	return err
}

func TestPutAndGet(t *testing.T) {
	t.Parallel()
	withAndWithoutTLS(t, func(t *testing.T, s ftpServer) { //nolint:thelper // it is the test itself
		const name = "-l 100%s ü.toml"
		client, large := s.client(), make([]byte, 3<<20)
		_, _ = rand.Read(large)
		for _, content := range [][]byte{nil, large} {
			var got []byte
			err := errors.Join(put(t, client, name, writing(content, nil)), client.Get(t.Context(), name, 4<<20, func(r io.Reader, _ int64) (err error) {
				got, err = io.ReadAll(r)
				return err
			}))
			if err != nil || !bytes.Equal(got, content) {
				t.Fatalf("%d of %d bytes came back: %v", len(got), len(content), err)
			}
		}
		wantAll(t, fmt.Sprint(put(t, client, name, writing(large[:1<<20], errors.New("the source broke")))), "the source broke")
		wantAll(t, fmt.Sprint(put(t, client, "no/folder", writing(large, nil))), "cannot store no/folder: 550")
		wantAll(t, fmt.Sprint(put(t, client, "a\r\nDELE "+name, writing(nil, nil))), "control character")
		wantAll(t, fmt.Sprint(client.Get(t.Context(), name, 1000, nil)), "too large")
		if left := must(client.List(t.Context(), "/")); !slices.Equal(left, []string{name, name + ".1"}) || !bytes.Equal(must(os.ReadFile(filepath.Join(s.root, name))), large) {
			t.Errorf("the failures spoilt the copy, or left drafts: %q", left)
		}
	})
}

func TestAFailedPutRenamesNothing(t *testing.T) {
	t.Parallel()
	swallow := func(last string) func(ftpTurn) {
		return func(t ftpTurn) { t.transfer(last, func(data net.Conn) { _, _ = io.Copy(io.Discard, data) }) }
	}
	for want, script := range map[string]ftpScript{
		"has 5 of 1000 bytes": {"STOR": swallow("226 done"), "SIZE": ftpReply("213 5")},
		"552 disk full":       {"STOR": swallow("552 disk full")},
		"transfer was cut":    {"STOR": swallow("426 aborted")},
		"PASV is malformed":   {"EPSV": ftpReply("502 no"), "PASV": ftpReply("227 ) oops (")},
	} {
		script["RNFR"] = func(ftpTurn) { t.Errorf("%s: it was renamed", want) }
		wantAll(t, fmt.Sprint(put(t, scriptedFTP(t, script).client(), "copy", writing(make([]byte, 1000), nil))), want)
	}
}

func TestPutWhereRenamingReplacesNothing(t *testing.T) {
	t.Parallel()
	var mu sync.Mutex
	stored, from := map[string]string{"copy": "old"}, ""
	script := ftpScript{
		"STOR": func(t ftpTurn) {
			t.transfer("226 done", func(data net.Conn) { stored[t.argument] = string(must(io.ReadAll(data))) })
		},
		"SIZE": func(t ftpTurn) {
			if stored[t.argument] == "" {
				t.reply("550 no such file")
				return
			}
			t.reply("213 %d", len(stored[t.argument]))
		},
		"RNFR": func(t ftpTurn) { from = t.argument; t.reply("350 go on") },
		"DELE": func(t ftpTurn) { delete(stored, t.argument); t.reply("250 gone") },
		"RNTO": func(t ftpTurn) {
			if stored[t.argument] != "" {
				t.reply("550 it exists")
				return
			}
			stored[t.argument] = stored[from]
			delete(stored, from)
			t.reply("250 renamed")
		},
	}
	for verb, act := range script {
		script[verb] = func(t ftpTurn) { mu.Lock(); defer mu.Unlock(); act(t) }
	}
	err := put(t, scriptedFTP(t, script).client(), "copy", writing([]byte("newer"), nil))
	mu.Lock()
	defer mu.Unlock()
	if err != nil || len(stored) != 2 || stored["copy.1"] != "old" || stored["copy"] != "newer" {
		t.Errorf("%v: %q", err, stored)
	}
}

func TestGetEndsAtItsLimitOrWhenCancelled(t *testing.T) {
	t.Parallel()
	drain := func(io.Reader, int64) error { return nil }
	endless := scriptedFTP(t, ftpScript{"RETR": func(t ftpTurn) { t.transfer("", func(data net.Conn) { _, _ = io.Copy(data, rand.Reader) }) }})
	wantAll(t, fmt.Sprint(endless.client().Get(t.Context(), "file", 1<<20, drain)), "too large")

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	silent := scriptedFTP(t, ftpScript{"RETR": func(t ftpTurn) { cancel(); t.stall() }})
	if err := silent.client().Get(ctx, "file", 1, drain); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func TestTheAddressInAPASVReplyIsIgnored(t *testing.T) {
	t.Parallel()
	s := scriptedFTP(t, ftpScript{"EPSV": ftpReply("502 no"),
		"PASV": func(t ftpTurn) {
			port := t.passive.Addr().(*net.TCPAddr).Port
			t.reply("227 (127,0,0,2,%d,%d)", port/256, port%256)
		},
		"RETR": func(t ftpTurn) { t.transfer("226 done", func(data net.Conn) { fmt.Fprint(data, "content") }) },
	})
	var got strings.Builder
	err := s.client().Get(t.Context(), "file", 100, func(r io.Reader, _ int64) error {
		_, err := io.Copy(&got, r)
		return err
	})
	if err != nil || got.String() != "content" {
		t.Errorf("%q, %v", &got, err)
	}
}
