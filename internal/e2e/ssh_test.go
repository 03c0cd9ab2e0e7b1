package e2e

import (
	"crypto/ed25519"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/crypto/ssh"

	"isrsh/internal/testkit"
)

// sshShell logs in as admin on a terminal of the given size.
func (s server) sshShell(columns, rows int) *dialogue {
	s.tb.Helper()
	must := func(err error) {
		if err != nil {
			s.tb.Fatal(err)
		}
	}
	client, err := ssh.Dial("tcp", s.address("ssh"), &ssh.ClientConfig{
		User: "admin", Auth: []ssh.AuthMethod{ssh.Password("123456")}, HostKeyCallback: ssh.InsecureIgnoreHostKey(),
	})
	must(err)
	s.tb.Cleanup(func() { client.Close() })
	session, err := client.NewSession()
	must(err)
	must(session.RequestPty("vt100", rows, columns, nil))
	keys, err := session.StdinPipe()
	must(err)
	screen, err := session.StdoutPipe()
	must(err)
	must(session.Shell())
	return converse(s.tb, screen, keys)
}

// TestMonitorDialogue is what the griffinmcelroy monitor sends, all without waiting, and parses.
func TestMonitorDialogue(t *testing.T) {
	t.Parallel()
	d := serve(t, t.TempDir(), "--model", "9024").sshShell(150, 75)
	d.send("enable\nvoltaire\nutilities\nmadstat P 1 5\nmadstat P 1 77\n").expect("(utilities)# madstat P 1 5\r\n")
	lines := strings.Split(strings.TrimSuffix(d.expect("\r\nISR9024-2c0c(utilities)# "), "\r\nISR9024-2c0c(utilities)# "), "\r\n")
	for _, line := range lines {
		if !regexp.MustCompile(`^\w+:\.+[^.]`).MatchString(line) {
			t.Errorf("the line %q is no name, dots and value", line)
		}
	}
	wantAll(t, lines[0], "..........")
	if !regexp.MustCompile(`(?m)^physstate:\.+LinkUp$`).MatchString(strings.Join(lines, "\n")) {
		t.Errorf("no physstate in %q", lines)
	}
	if absent := d.expect("(utilities)# "); strings.Contains(absent, "..") || !strings.Contains(absent, "no port 77") {
		t.Errorf("for a port that does not exist came %q", absent)
	}
}

// TestOxidizedDialogue is what Oxidized's voltaire model sends and needs.
func TestOxidizedDialogue(t *testing.T) {
	t.Parallel()
	const prompt = "\r\nISR9288-1a2d> "
	s := serve(t, t.TempDir())
	s.run("config sm sm-info priority set 14")
	d := s.sshShell(0, 0)
	d.expect(prompt)
	for _, step := range [][2]string{
		{"no", "% "}, {"", ""}, {"version show", "build Id:467"}, {"firmware-version show", "firmware version= 1.0.0"},
		{"remote show", "ssh= 127.0.0.1"}, {"sm-info show", "sm polling-interval"}, {" show", "config sm sm-info priority set 14"},
	} {
		came := d.send(step[0] + "\n").expect(prompt)
		output, echoed := strings.CutPrefix(strings.TrimSuffix(came, prompt), step[0])
		if lines := strings.Split(output, "\r\n"); strings.HasSuffix(step[0], "show") {
			output = strings.Join(lines[2:len(lines)-1], "\n") // the first and the last line of the output are dropped
		}
		if strings.Contains(output, "sm activity") {
			t.Errorf("a counter would be stored, and with it a new version at each run: %q", came)
		}
		if !echoed || !strings.Contains(output, step[1]) || strings.Contains(came, "\x1b") {
			t.Errorf("after %q came %q", step[0], came)
		}
	}
	d.send("exit\n").expectClose()
}

func TestStockSSH(t *testing.T) {
	t.Parallel()
	s, home := serve(t, t.TempDir(), "--model", "9024"), t.TempDir()
	for _, key := range []string{"plain", "robot", "stranger"} {
		succeed(t, exec.Command(testkit.Program(t, "ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", filepath.Join(home, key)))
	}
	public, _ := os.ReadFile(filepath.Join(home, "robot.pub"))
	s.run("config security; ssh-key import admin " + filepath.Join(home, "plain.pub") + "; ssh-key add admin " + strings.TrimSpace(string(public)) + " privileged")
	client := func(key string, args ...string) *exec.Cmd {
		return exec.Command(testkit.Program(t, "ssh"), append([]string{
			"-F", "none", "-o", "UserKnownHostsFile=" + filepath.Join(home, "known"), "-o", "HostKeyAlias=switch", "-o", "StrictHostKeyChecking=accept-new",
			"-o", "IdentitiesOnly=yes", "-o", "IdentityAgent=none", "-o", "LogLevel=error", "-i", filepath.Join(home, key), "-p", s.port("ssh"), "-l", "admin",
		}, args...)...)
	}
	for _, c := range []struct {
		key, command, want string
		status             int
	}{
		{"plain", "version show; sm-info show | count", "build Id:467\n", 0},
		{"plain", "enable; config sm sm-info priority set 1", "privileged from login", 1},
		{"robot", "enable; config sm sm-info priority set 13; sm-info show", "sm priority= 13\n", 0},
		{"robot", "config sm sm-info priority set 16", "from 0 to 15", 1},
		{"stranger", "version show", "Permission denied", 255},
	} {
		if o := finish(t, client(c.key, "-o", "BatchMode=yes", "127.0.0.1", c.command)); o.status != c.status || !strings.Contains(o.stdout+o.stderr, c.want) {
			t.Errorf("%s with the key %s: %+v", c.command, c.key, o)
		}
	}

	// The host key outlives the process, or the client would refuse to go on.
	s.stop(syscall.SIGTERM)
	s = serve(t, s.state)
	noPty := client("plain", "-T", "127.0.0.1")
	noPty.Stdin = strings.NewReader("enable\nvoltaire\nusers show\nconfig sm sm-info priority set 1")
	wantAll(t, succeed(t, noPty).stdout, "admin  ssh 127.0.0.1:")
	wantAll(t, s.run("sm-info show"), "sm priority= 13")

	d := atTerminal(t, client("stranger", "127.0.0.1"))
	d.expect("password: ")
	d.send("123456\r").expect("2c0c> ")
	d.send("exit\r").expectClose()
}

func TestNetmiko(t *testing.T) {
	t.Parallel()
	const python = "/usr/bin/python3" // the one that Debian's packages are for
	if exec.Command(python, "-c", "import netmiko").Run() != nil {
		testkit.Missing(t, "the Python module netmiko")
	}
	s := serve(t, t.TempDir(), "--model", "9024")
	for driver, kind := range map[string]string{"cisco_ios": "ssh", "cisco_ios_telnet": "telnet"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			shown := succeed(t, exec.CommandContext(t.Context(), python, "testdata/netmiko_session.py", driver, s.port(kind), "by-"+kind)).stdout
			wantAll(t, shown, "prompt 'ISR9024-2c0c#'", `priority '    sm priority= 14'`, "ISR9024-2c0c(config-sm)# end", "after 'ISR9024-2c0c#'",
				"Committed revision", "config sm sm-info hoq set 17", "config security account add by-"+kind+" read-only")
			if strings.Contains(shown, "% ") {
				t.Errorf("a command failed:\n%s", shown)
			}
		})
	}
}

func TestASharedConnectionEndsWithItsKey(t *testing.T) {
	t.Parallel()
	s := serve(t, t.TempDir(), "--model", "9024")
	signer, err := ssh.NewSignerFromKey(ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize)))
	if err != nil {
		t.Fatal(err)
	}
	s.run("config security ssh-key add admin " + string(ssh.MarshalAuthorizedKey(signer.PublicKey())))
	client, err := ssh.Dial("tcp", s.address("ssh"), &ssh.ClientConfig{
		User: "admin", Auth: []ssh.AuthMethod{ssh.PublicKeys(signer)}, HostKeyCallback: ssh.InsecureIgnoreHostKey(),
	})
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	s.run("config security ssh-key delete admin")
	session, err := client.NewSession()
	if err != nil {
		t.Fatal(err)
	}
	if output, err := session.CombinedOutput("version show"); err == nil || !strings.HasPrefix(string(output), "% the key of this connection") {
		t.Errorf("came %q and %v", output, err)
	}
}
