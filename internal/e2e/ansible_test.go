package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"isrsh/internal/testkit"
)

// TestAnsiblePlaybook runs the playbook of the manual, with its template.
func TestAnsiblePlaybook(t *testing.T) {
	t.Parallel()
	program, home := testkit.Program(t, "ansible-playbook"), t.TempDir()
	s, key := serveWith(t, isrshPath(), t.TempDir(), "--model", "9024"), filepath.Join(home, "robot")
	succeed(t, exec.Command(testkit.Program(t, "ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-C", "a robot", "-f", key))
	s.run("config security; account add robot privileged; ssh-key import robot " + key + ".pub")
	examples := filepath.Join(testkit.Root(), "docs", "ansible")
	inventory := strings.NewReplacer("sm-a.example.org", "127.0.0.1", "2222", s.port("ssh"), "~/.ssh/robot", key).Replace(string(must(os.ReadFile(filepath.Join(examples, "inventory.ini")))))
	inventory += fmt.Sprintf("ansible_ssh_common_args=-F none -o StrictHostKeyChecking=accept-new -o UserKnownHostsFile=%s/known -o IdentitiesOnly=yes -o IdentityAgent=none -o LogLevel=error\n", home)
	play := func(args ...string) outcome {
		command := exec.CommandContext(t.Context(), program, append([]string{"-i", writeFile(t, "inventory.ini", inventory), filepath.Join(examples, "site.yml")}, args...)...)
		command.Dir, command.Env = home, append(os.Environ(), "HOME="+home, "LC_ALL=C.UTF-8", "ANSIBLE_NOCOLOR=1", "ANSIBLE_REMOTE_TMP="+home)
		return finish(t, command)
	}
	const partition = "partition add blue 0x0010 ipoib"
	for _, run := range []struct {
		args     []string
		want     []string
		inForce  bool
		revision string
	}{
		{[]string{"--check"}, []string{"changed=1 ", "failed=0 ", "partition.partitions.blue", "entries_changed"}, false, "3"},
		{nil, []string{"changed=1 ", "failed=0 ", "partition.partitions.blue"}, true, "4"},
		{nil, []string{"changed=0 ", "failed=0 "}, true, "4"},
		{[]string{"-e", "sm_priority=99"}, []string{"changed=0 ", "failed=1 ", "stdin:3: ", "from 0 to 15"}, true, "4"},
	} {
		o := play(run.args...)
		wantAll(t, o.stdout+o.stderr, run.want...)
		now := s.run("revisions show | exclude ^Revision | count; running-config show")
		if !strings.HasPrefix(now, run.revision+"\n") || strings.Contains(now, partition) != run.inForce {
			t.Fatalf("after a run with %q, want %s revisions:\n%s", run.args, run.revision, now)
		}
	}
}

func TestReplaceTakesWholeInputOverSSH(t *testing.T) {
	t.Parallel()
	s := serve(t, t.TempDir(), "--model", "9024")
	s.run("config security account set admin privileged")
	start := func(text string) (*ssh.Client, *ssh.Session) {
		client := must(ssh.Dial("tcp", s.address("ssh"), &ssh.ClientConfig{
			User: "admin", Auth: []ssh.AuthMethod{ssh.Password("123456")}, HostKeyCallback: ssh.InsecureIgnoreHostKey(),
		}))
		t.Cleanup(func() { client.Close() })
		session := must(client.NewSession())
		session.Stdin = strings.NewReader(text)
		return client, session
	}
	const head = "config security account set admin privileged\n"
	_, session := start(head + strings.Repeat("# more than a session reads ahead\n", 10_000) + "config sm sm-info priority set 7\n")
	wantAll(t, string(must(session.CombinedOutput("config replace - dry-run; config replace -"))), "dry run", "1 change in revision 2")

	client, session := start("")
	session.Stdin = nil
	input := must(session.StdinPipe())
	if err := session.Start("config replace -"); err != nil {
		t.Fatal(err)
	}
	must(input.Write([]byte(head)))
	must(session.SendRequest("keepalive@openssh.com", true, nil)) // once answered, the line has arrived
	s.shows("users show | include ssh | count", "1\n")
	client.Close()
	s.shows("users show | include ssh | count", "0\n")
	wantAll(t, s.run("sm-info show"), "sm priority= 7\n")
}
