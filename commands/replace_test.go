package commands

import (
	"encoding/json"
	"io"
	"strings"
	"testing"

	"isrsh/internal/account"
	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/shell"
)

const sampleKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIH3dJIw0kdsdugGnbBfQ3R8+cZHK7qsoS6T7qIRp1brh"

// given returns the bench with a text on standard input.
func (b bench) given(text string) bench {
	b.who.Files = b.who.Files.WithInput(strings.NewReader(text))
	return b
}

// replaceBy reports whether a text changed anything. It must be taken.
func (b bench) replaceBy(text string) bool {
	b.tb.Helper()
	output := b.given(text).run("enable; config replace - | json")
	var answer struct{ Result struct{ Changed *bool } }
	lines := strings.Split(strings.TrimSpace(output), "\n") // any warnings come first
	if err := json.Unmarshal([]byte(lines[len(lines)-1]), &answer); err != nil || answer.Result.Changed == nil {
		b.tb.Fatalf("%v in %s", err, output)
	}
	return *answer.Result.Changed
}

// refuses wants a text refused, in a dry run too, and nothing changed.
func (b bench) refuses(text, why string) {
	b.tb.Helper()
	before := b.who.Device.Config.Current().Number
	for _, command := range []string{"enable; config replace - dry-run", "enable; config replace -"} {
		if got, err := b.try(NewSession(b.given(text).who), command); err == nil || !strings.Contains(got, why) {
			b.tb.Errorf("%s of %q: want a failure with %q, got\n%s", command, text, why, got)
		}
	}
	if b.who.Device.Config.Current().Number != before {
		b.tb.Errorf("%q made a revision", text)
	}
}

func TestReplaceRefusesAllButSettings(t *testing.T) {
	b := newBench(t)
	for line, why := range map[string]string{
		"emulator link down L1/P1":            `stdin:3: "emulator link down L1/P1" is no setting`,
		"exportCONF file stolen":              "stdin:3: \"exportCONF",
		"config sm sm-info takeover":          "is no setting",
		"config security token add admin t":   "is no setting",
		"config confirm":                      "is no setting",
		"config abort":                        "is no setting",
		"config rollback 0":                   "is no setting",
		"config replace other":                "is no setting",
		"config sm opensm-conf import x":      "is no setting",
		"factory-default":                     "is no setting",
		"partition show":                      "is no setting",
		"config commit confirmed 5":           "cannot ask for a trial",
		"config begin":                        "stdin:3: no commit follows",
		"config sm sm-info priority set ?":    "stdin:3: that asks for help",
		"config sm sm-info priority set 16":   "stdin:3: ",
		"password update admin ****":          "the stars only stand for a secret",
		"password update admin":               "a batch asks no questions",
		"config names node-name set ghost g1": `stdin:3: no node is called "ghost"`,
	} {
		b.refuses("# first\r\nconfig sm sm-info lmc set 1\r\n"+line+"\r\n", why)
	}
	b.refuses("! nothing\n\n", "holds no command")
	backup, _ := config.Config{}.Backup()
	b.refuses(string(backup[:len(backup)-12]), "cut short")
	if got := b.run("events show"); strings.Contains(got, "link-down") || b.who.Files.Exists("stolen") {
		t.Errorf("an action was run:\n%s", got)
	}
}

func TestReplaceFollowsModes(t *testing.T) {
	b := newBench(t)
	b.run("enable; config sm sm-info lmc set 1; utilities port drain L1/C1 1")
	own := b.run("running-config show")
	for _, text := range []string{
		own, "\ufeff" + strings.ReplaceAll(own, "\n", "\r\n"), "config\n" + own + "exit\n", "terminal length 0\nconfigure terminal\n" + own + "end\n",
		"config sm\nsm-info lmc set 1\nutilities\nport drain L1/C1 1\nexit\ndisable\n",
		"conf t\nsm sm-info lmc set 1\nend\nutil port drain L1/C1 1\n",
	} {
		if b.replaceBy(text) {
			t.Fatalf("this changed something:\n%s", text)
		}
	}
}

func TestReplaceKeepsOnlySecretsThatAreLeftOut(t *testing.T) {
	b := newBench(t)
	const owners = "config security account add ops admin\nconfig snmp manager add 127.0.0.1:9 v1\nconfig snmp event filter severity set critical\n"
	const secrets = "password update ops first\nconfig sm sm-info m-key set 0x77\nconfig snmp manager set 127.0.0.1:9 community hush\nconfig security password delete guest\n"
	now := b.who.Device.Config.Config
	// In a candidate, so that no trap is sent.
	session := NewSession(b.who)
	session.Unfinished = nil
	step := func(text, want string) {
		t.Helper()
		session.Data.(*login).Files = b.given(text).who.Files
		if got, err := b.try(session, "config replace - | json"); err != nil || !strings.Contains(got, want) {
			t.Fatalf("%s: want %s, got %s", text, want, got)
		}
	}
	if _, err := b.try(session, "enable; config begin"); err != nil {
		t.Fatal(err)
	}
	step(owners+secrets, `"changed":true,"dry_run":false,"candidate":true`)
	step(owners+secrets, `"changed":false`)
	step(owners, `"differences":[],"secrets_kept":["security.passwords.guest","security.passwords.ops","sm.m-key","snmp.manager-communities.127.0.0.1:9"]`)
	step(owners+"password update ops second\n", `"differences":[{"setting":"security.passwords.ops","old":"****","new":"****"}]`)
	step(owners+"config sm sm-info m-key set 0\n", `"differences":[{"setting":"sm.m-key"`)
	step("enable\n", `"secrets_kept":["security.passwords.guest"]`)
	if _, err := b.try(session, "config commit"); err != nil || len(config.Diff(config.Config{}, now())) != 1 || account.HasPassword(now(), "guest") {
		t.Errorf("%v; left are %v", err, config.Diff(config.Config{}, now()))
	}
}

func TestReplaceLeavesItsLoginAWayBack(t *testing.T) {
	b := newBench(t)
	const robot = "config security account add robot admin\n"
	const key = "config security ssh-key add robot " + sampleKey
	b.replaceBy(robot + key + " privileged\nconfig security account set guest disabled\n")
	remote := b
	remote.who.Owner, remote.who.Privileged, remote.who.User = false, true, account.User{Name: "robot", Key: sampleKey}
	remote.refuses("enable\n", "would lose its account")
	remote.refuses("config security account add robot read-only\n"+key, "would lose its role")
	remote.refuses(robot, "would lose its SSH key")
	remote.refuses(robot+key, "would lose its privilege")
	if got := remote.given(robot + key + " privileged").run("config replace -"); !strings.Contains(got, "warning: the factory password of guest counts again") {
		t.Error(got)
	}
	if got := b.given("config security account delete admin").run("enable; config replace -"); !strings.Contains(got, "warning: no administrator can log in") {
		t.Error(got)
	}
}

func TestReplaceMeansTheSameEachTime(t *testing.T) {
	b := newBench(t)
	b.run("enable; config names; node-name set node001 b; node-name set node002 a")
	const text = "config names\nnode-name set node001 a\nnode-name set node002 b\nconfig partition\nadd blue 0x10\nmember add blue a full\n" +
		"config group\nrack add r1\nrack assign r1 b\nutilities switch drain S1\n"
	if !b.replaceBy(text) || b.replaceBy(text) || !strings.Contains(b.run("running-config show"), "member add blue 0x0002c90200200001 full") {
		t.Errorf("after two replaces:\n%s", b.run("running-config show"))
	}
	// Neither a host that is away nor a drain that could not be made any more is a difference.
	own := b.run("running-config show")
	b.run("enable; emulator; link down L1/P1; link down L1/P2")
	if b.replaceBy(text) {
		t.Error("hosts that are away made a change")
	}
	b.run("enable; emulator; node down S2/C1; node down S3/C1; node down S4/C1")
	if b.replaceBy(own) {
		t.Error("switches that are away made a change")
	}
}

func TestReplaceBesideOtherChanges(t *testing.T) {
	b := newBench(t)
	const text = "config sm sm-info priority set 5\n"
	b.given(text).run("enable; config; begin; replace -; commit confirmed 600")
	b.refuses(text, "revision 1 still awaits confirmation")
	b.run("enable; config confirm")

	// Someone else is quicker than the answer to the question.
	keys, typing := io.Pipe()
	screen := watcher(func(shown string) {
		if strings.Contains(shown, "Go on?") {
			b.run("enable; config sm sm-info hoq set 3")
			go func() { _, _ = io.WriteString(typing, "y\n"); typing.Close() }()
		}
	})
	var shown strings.Builder
	console := shell.NewConsole(shell.Terminal{In: io.MultiReader(strings.NewReader("enable\nconfig replace -\n"), keys), Out: io.MultiWriter(&shown, screen),
		Plain: true, Size: func() (int, int) { return 0, 0 }})
	_ = NewSession(b.given("enable\n").who).Interact(t.Context(), console)
	console.Close()
	if !strings.Contains(shown.String(), "changed meanwhile by tester (batch), in revision 2; nothing was changed") || settings.Priority.Get(b.who.Device.Config.Config()) != 5 {
		t.Error(shown.String())
	}
}

type watcher func(string)

func (w watcher) Write(p []byte) (int, error) {
	w(string(p))
	return len(p), nil
}

// FuzzReplace wants a dry run of any text to leave all as it is.
func FuzzReplace(f *testing.F) {
	for _, seed := range []string{"config\nbegin\nsm sm-info lmc set 1\ncommit\n", "emulator link down L1/P1", "config group\nrack add a\nrack assign a 0x12345\n", "end\nend"} {
		f.Add(seed)
	}
	b := newBench(f)
	f.Fuzz(func(t *testing.T, text string) {
		var output strings.Builder
		_ = NewSession(b.given(text).who).Run(t.Context(), shell.Batch{Script: "enable; config replace - dry-run", Results: &output, Remarks: &output})
		if strings.Contains(output.String(), "internal error in") || b.who.Device.Config.Current().Number != 0 {
			t.Fatal(output.String())
		}
	})
}
