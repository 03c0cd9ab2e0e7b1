package e2e

import (
	"bytes"
	"math/rand/v2"
	"net"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"isrsh/internal/testkit"
)

// dial opens a bare connection to the telnet port, as a script does that knows no options.
func (s server) dial() (*dialogue, net.Conn) {
	s.tb.Helper()
	conn, err := net.Dial("tcp", s.address("telnet"))
	if err != nil {
		s.tb.Fatal(err)
	}
	s.tb.Cleanup(func() { conn.Close() })
	return converse(s.tb, conn, conn), conn
}

func (s server) logIn(user, password string) (*dialogue, net.Conn) {
	s.tb.Helper()
	d, conn := s.dial()
	d.send(user + "\r\n" + password + "\r\n").expect("> ")
	return d, conn
}

func (s server) logInPrivileged() (*dialogue, net.Conn) {
	s.tb.Helper()
	d, conn := s.logIn("admin", "123456")
	d.send("enable\r\x00voltaire\r\x00").expect("# ")
	return d, conn
}

// TestSwitchMapDialogue is what LLNL's switch-map scripts send and parse.
func TestSwitchMapDialogue(t *testing.T) {
	t.Parallel()
	for model, want := range map[string][2]int{"9288": {16, 36}, "9096": {8, 12}} {
		d, _ := serve(t, t.TempDir(), "--model", model).dial()
		d.expect("login: ")
		if echo := d.send("admin\r").expect("Password: "); echo != "admin\r\nPassword: " {
			t.Errorf("after the user name came %q", echo)
		}
		if greeting := d.send("123456\r").expect("> "); strings.Contains(greeting, "123456") || !strings.HasSuffix(greeting, "\r\nISR"+model+"-1a2d> ") {
			t.Errorf("after the password came %q", greeting)
		}
		listing := d.send("module-firmware show\r").expect("> ")
		d.send("end\r").expectClose()
		found := func(pattern string) int { return len(regexp.MustCompile(`(?m)`+pattern).FindAllString(listing, -1)) }
		boards, chips := found(`^(Line|Spine) \d+`), found(`^\d\s+[0-9a-f]{16} \S`)
		if [2]int{boards, chips} != want || found(`^(Line|Spine|\d)`) != boards+chips || !strings.HasSuffix(listing, "1a2d> ") {
			t.Errorf("%d boards and %d chips in %q", boards, chips, listing)
		}
		if strings.Contains(d.seen.String(), "\x1b") {
			t.Errorf("an escape sequence came: %q", d.seen)
		}
	}
}

func TestStockTelnet(t *testing.T) {
	t.Parallel()
	s := serve(t, t.TempDir(), "--model", "9024")
	d := atTerminal(t, exec.Command(testkit.Program(t, "telnet"), "127.0.0.1", s.port("telnet")))
	d.expect("login: ")
	d.send("admin\r").expect("Password: ")
	d.send("wrong\r").expect("Login incorrect")
	d.expect("login: ")
	d.send("admin\r").expect("Password: ")
	d.send("123456\r").expect("2c0c> ")
	wantAll(t, d.send("vers\tsh\r").expect("2c0c> "), "version sh", "ISR 9024 version: 3.4.5")
	d.send("terminal length 5\r").expect("2c0c> ")
	d.send("ports show\r").expect("--More--")
	d.send("q").expect("2c0c> ")
	d.send("exit\r").expect("closed by foreign host")
	wantAll(t, s.run("logs audit-log show"), "login: refused", "login: done")
}

func TestPrivilege(t *testing.T) {
	t.Parallel()
	s := serve(t, t.TempDir(), "--model", "9024")
	guest, _ := s.logIn("guest", "voltaire")
	wantAll(t, guest.send("enable\rvoltaire\r").expect("2c0c> "), "% the account guest is read-only")
	for _, line := range []string{"config sm sm-info priority set 1", "enable config", "sm-info priority set 1", "version show | config", "users show"} {
		wantAll(t, guest.send(line+"\r").expect("2c0c> "), "% ")
	}

	admin, _ := s.logInPrivileged()
	for _, line := range []string{"emulator save ../config.toml", "emulator load /etc/passwd", "config names node-name import ../sm.toml"} {
		wantAll(t, admin.send(line+"\r").expect("2c0c# "), "only files inside files/")
	}
	admin.send("emulator save copy.net\r").expect("2c0c# ")
	admin.send("password update guest\rtop-secret\rtop-secret\rconfig sm sm-info sm-key set 0x5ec7e7\r").expect("5ec7e7\r\n")
	admin.expect("2c0c# ")
	guest.expect("% closed: the password of guest was changed")
	guest, _ = s.logIn("guest", "top-secret")
	everything := s.run("logs audit-log show; events show; revisions show; running-config show; config compare 0 | json; sm-info show | json") +
		admin.send("history\r").expect("2c0c# ")
	wantAll(t, everything, "admin  telnet 127.0.0.1:", "password update guest: revision 1", "sm-key set ****: revision 2")
	if regexp.MustCompile(`top-secret|5ec7e7|\$2a\$`).MatchString(everything) {
		t.Errorf("a secret shows in:\n%s", everything)
	}

	// Rights that are taken away end at once.
	s.run("config security account set admin read-only; config security account delete guest")
	wantAll(t, admin.send("config sm sm-info priority set 1\r").expect("2c0c> "), "% the account admin is read-only")
	guest.expect("% closed: the account guest has been closed")
}

func TestLimitsAndTimeouts(t *testing.T) {
	t.Parallel()
	s := serve(t, t.TempDir(), "--model", "9024")
	s.run("config security; max-logins set 1")
	first, _ := s.logIn("admin", "123456")
	second, _ := s.dial()
	second.send("admin\r123456\r").expect("the limit of 1 logins is reached")
	second.expectClose()

	s.run("config security; idle-timeout set 1")
	first.send("\r").expect("nothing was typed for too long")
	first.expectClose()
	s.run("config security; idle-timeout set 0; login-timeout set 1")
	silent, _ := s.dial()
	silent.expect("the login timed out")
	silent.expectClose()
}

func TestBadClientsHarmNoOther(t *testing.T) {
	t.Parallel()
	s := serve(t, t.TempDir())
	bystander, _ := s.logIn("guest", "voltaire")

	d, conn := s.logInPrivileged()
	wantAll(t, d.send("config sm sm-info priority set 1"+strings.Repeat(" ", 5000)+"\r").expect("none of it was run"), "4096")
	d.send("\xff\xfa\x1f\x00\x00\x00\x00\xff\xf0" + "config\r\x1a" + "clock shw\x1b[D\x1b[D\x1b[Co\r").expect(" 20")
	d.send("config sm sm-info priority set 2").expect("set 2")
	conn.Close()

	flood, conn := s.dial()
	_, _ = conn.Write(bytes.Repeat([]byte{255, 253, 77, 255, 251, 78}, 200_000)) // it may be cut off first
	flood.expectClose()

	noise, conn := make([]byte, 100_000), net.Conn(nil)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	_, conn = s.logIn("guest", "voltaire")
	_, _ = conn.Write(noise)
	conn.Close()

	deaf, err := net.Dial("tcp", s.address("telnet"))
	if err != nil {
		t.Fatal(err)
	}
	_, _ = deaf.Write([]byte("admin\r123456\renable\rvoltaire\r" + strings.Repeat("utilities dump_fts\r", 100)))
	s.run("emulator link down L1/P1")
	wantAll(t, bystander.send("sm-info show\r").expect("1a2d> "), "sm priority= 3\r")
	deaf.Close()
	eventually(t, "the others to be gone", func() bool { return s.run("users show | include telnet | count") == "1\n" })
}

func TestSerialConsole(t *testing.T) {
	t.Parallel()
	d := atTerminal(t, isrshCommand(t, "--model", "9024", "--login"))
	d.expect("ISR9024-2c0c login: ")
	d.send("admin\r123456\renable\r").expect("> enable\r\nPassword: ")
	d.send("guess\r").expect("% wrong password")
	d.send("enable\rvoltaire\r").expect("2c0c# ")
	d.send("end\r").expect("login: ")
	d.send("\x04").expectClose()
}
