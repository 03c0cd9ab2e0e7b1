package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"
)

// haltingFTP sends the first 1,000 bytes of an image, and the rest once proceed is called.
func haltingFTP(t *testing.T) (ftp ftpServer, proceed func()) {
	t.Helper()
	image, let := must(os.ReadFile(ftpServer{root: t.TempDir()}.image(t, "new.img", software9024+"3.5.0", 2000))), make(chan struct{})
	return scriptedFTP(t, ftpScript{"SIZE": ftpReply(fmt.Sprint("213 ", len(image))), "RETR": func(turn ftpTurn) {
		turn.transfer("226 done", func(data net.Conn) {
			_, _ = data.Write(image[:1000])
			select {
			case <-let:
				_, _ = data.Write(image[1000:])
			case <-t.Context().Done():
			}
		})
	}}), func() { close(let) }
}

func TestATransferBelongsToTheSwitch(t *testing.T) {
	t.Parallel()
	ftp, proceed := haltingFTP(t)
	s := serve(t, t.TempDir(), "--model", "9024", "--http", ":0")
	s.run(ftp.login())
	guest := newWebClient(t, s).logIn("guest", "voltaire")
	begin := func() *daemon {
		client := startDaemon(t, isrshCommand(t, "--state", s.state, "--connect", "-c", "enable; update software new.img"))
		eventually(t, "a transfer", func() bool {
			_, text := guest.ask("/api/v1/progress", "")
			return strings.Contains(text, `"label":"new.img","done":1000,"total":2`)
		})
		return client
	}

	client := begin()
	guest.want(http.StatusForbidden, "read-only", commandsRoute, commandsBody("tasks cancel"))
	client.stop(os.Kill)
	wantAll(t, s.run("tasks cancel; images show; logs audit-log show"), "has stopped", "software  B     empty", "task 1 (update software new.img): cancelled")

	begin().stop(os.Kill)
	guest.want(http.StatusOK, "new.img, 1000 of", commandsRoute, commandsBody("tasks show"))
	for _, refused := range []string{"reload", "image rollback", "update software new.img"} {
		s.fails(refused, "is under way")
	}
	proceed()
	guest.want(http.StatusOK, "passed its check", commandsRoute, commandsBody("tasks wait"))
	guest.want(http.StatusOK, "null", "/api/v1/progress", "")
	wantAll(t, s.run("logs audit-log show; events show"), "task 2 (update software new.img): done", "task-done")

	ftp, _ = haltingFTP(t)
	s.run(ftp.login())
	begin()
	s.stop(os.Kill)
	wantAll(t, isrsh(t, "--state", s.state, "-c", "enable; logs audit-log show; events show"), "task 3 (update software new.img): cut off", "task-failed")
}

func TestALogoutSpoilsNoArchive(t *testing.T) {
	t.Parallel()
	loggedOut := make(chan struct{})
	ftp := scriptedFTP(t, ftpScript{
		"CWD": func(turn ftpTurn) { <-loggedOut; turn.reply("550 no folder") },
		"STOR": func(turn ftpTurn) {
			turn.transfer("226 done", func(data net.Conn) { _, _ = io.Copy(io.Discard, data) })
		},
		"RNFR": func(turn ftpTurn) {
			turn.reply("%s", map[bool]string{true: "350 go on", false: "550 no such file"}[strings.HasSuffix(turn.argument, ".part")])
		},
		"RNTO": ftpReply("250 renamed"),
	})
	s := serve(t, t.TempDir(), "--model", "9024")
	s.run(ftp.login())
	conn := must(net.Dial("tcp", s.address("telnet")))
	defer conn.Close()
	admin := converse(t, conn, conn)
	for _, turn := range [][2]string{{"login: ", "admin"}, {"assword: ", "123456"}, {"> ", "enable"}, {"assword: ", "voltaire"}, {"# ", "exportLogs logs"}} {
		admin.expect(turn[0])
		admin.send(turn[1] + "\r")
	}
	s.shows("tasks show", "running")
	s.run("users logout admin")
	admin.expectClose()
	close(loggedOut)
	if said := s.run("tasks wait | json"); !strings.Contains(said, "Wrote logs.") || strings.Contains(said, "warnings") {
		t.Error(said)
	}
}

func TestWithoutADaemon(t *testing.T) {
	t.Parallel()
	ftp, _ := haltingFTP(t)
	s := newStoredSwitch(t, "9024", ftp)

	batch := startDaemon(t, s.command("update software new.img"))
	eventually(t, "a transfer", func() bool { return len(s.files("tmp/.*.img*")) > 0 })
	batch.stop(syscall.SIGTERM)
	wantAll(t, s.run("tasks show; images show"), "cut off", "shutting down", "software  B     empty")

	ftp, proceed := haltingFTP(t)
	s.run(ftp.login())
	console := atTerminal(t, isrshCommand(t, "--state", s.state))
	console.expect("> ")
	console.send("enable\r").expect("# ")
	console.send("update software new.img\r").expect("%")
	wantAll(t, console.send("\x03").expect("# "), "task 2 goes on")
	console.send("end\r").expect("waiting for task 2")
	proceed()
	console.expectClose()
	wantAll(t, s.run("images show"), "software  B     next")
}

func TestThePageShowsATaskAfterARefresh(t *testing.T) {
	t.Parallel()
	ftp, proceed := haltingFTP(t)
	s := serve(t, t.TempDir(), "--model", "9024", "--http", ":0")
	s.run(ftp.login())
	b := openBrowser(t, s)
	b.logIn("admin", "123456")
	b.visit("maintenance")
	b.enter("path", "new.img\r")
	b.enter("enable", "voltaire\r")
	b.sees(".tasks .transfer", "new.img")
	b.do("refreshing", chromedp.Reload())
	b.sees(".tasks .transfer", "new.img")
	proceed()
	b.sees(".tasks", "passed its check")
}

func TestAnUploadKeepsTheFileOfItsName(t *testing.T) {
	t.Parallel()
	ftp := pyftpdlib(t, false)
	s := newStoredSwitch(t, "9024", ftp)
	content := func(name string) string { return string(must(os.ReadFile(filepath.Join(ftp.root, name)))) }
	if said := s.run("exportCONF copy"); strings.Contains(said, "kept") {
		t.Error(said)
	}
	backup := content("copy")
	if wantAll(t, s.run("exportLogs copy"), "is kept as copy.1."); content("copy.1") != backup {
		t.Error("the backup is lost")
	}
	archive := content("copy")
	if wantAll(t, s.run("exportCONF copy | json; logs audit-log show"), `"kept":"copy.1"`, "as far as copy.2"); content("copy.1") != archive || content("copy.2") != backup {
		t.Error("an earlier copy is lost")
	}
	wantAll(t, s.run(strings.Repeat("exportCONF copy; ", 8)), "which was copy.9, is deleted")
	if names := must(os.ReadDir(ftp.root)); len(names) != 10 || content("copy.9") != archive {
		t.Errorf("the server has %v", names)
	}
}
