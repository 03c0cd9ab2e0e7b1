package commands

import (
	"strings"
	"testing"
	"time"

	"isrsh/internal/account"
	"isrsh/internal/config/settings"
	"isrsh/shell"
)

const someKey = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIIbmsMEzTqJX28EbNvyRc9ke39UXWExTB/pzvOS73g2z"

// answers wants text among all that a script prints, or for "" that it prints nothing.
func (b bench) answers(session *shell.Session, script, want string) {
	b.tb.Helper()
	if got, _ := b.try(session, script); !strings.Contains(got, want) || want == "" && got != "" {
		b.tb.Errorf("%s: want %q, got %q", script, want, got)
	}
}

func TestPrivilegeFromLoginEndsWithItsGrant(t *testing.T) {
	b := newBench(t)
	b.run("enable; config security; account add robot privileged; ssh-key add admin " + someKey + " privileged")
	logIn := func(user account.User) *shell.Session {
		return NewSession(Login{Device: b.who.Device, User: user, Privileged: true})
	}
	byRole, byKey := logIn(account.User{Name: "robot"}), logIn(account.User{Name: "admin", Key: someKey})
	b.answers(byKey, "config security ssh-key delete admin; config security ssh-key add admin "+someKey+" privileged", "")
	byKey = logIn(account.User{Name: "admin", Key: someKey})
	b.run("enable; config security; account set robot admin; ssh-key delete admin")
	for _, session := range []*shell.Session{byRole, byKey} {
		b.answers(session, "config sm sm-info priority set 1", "no longer privileged")
		b.answers(session, "enable", "enable needs its password")
	}
}

func TestEnablingAgainKeepsTheLogin(t *testing.T) {
	b := newBench(t)
	b.answers(NewSession(b.who), "en; en; ena; config sm; rollback 0; sm-info show", "sm priority= 3")
}

func TestAMisplacedPasswordStaysHidden(t *testing.T) {
	b := newBench(t)
	b.answers(NewSession(b.who), "enable; config security account add bob admin hunter22", "account add bob admin ****\n")
}

func TestKeysFollowTheirAccount(t *testing.T) {
	b := newBench(t)
	b.run("enable; config security; account add bob admin; ssh-key add bob " + someKey + " privileged; account set bob read-only")
	replay := b.run("running-config show")
	if got := newBench(t).run(replay + "running-config show"); !strings.HasSuffix(got, replay) || strings.Contains(replay, "privileged") {
		t.Errorf("the replay of\n%s\ngave\n%s", replay, got)
	}

	session := NewSession(b.who)
	session.Unfinished = nil
	b.answers(session, "enable; config security; begin; password update bob s3cret", "")
	b.run("enable; config security account delete bob")
	b.answers(session, "commit", "was changed meanwhile; nothing was committed")
}

func TestUndoBringsNoFactoryPasswordToAnExposedSwitch(t *testing.T) {
	b := newBench(t)
	d := b.who.Device
	b.run("enable; config security; account delete guest; password update enable a; begin; password update admin b; " +
		"account add bob; idle-timeout set 5; commit confirmed 2; ssh-key add bob " + someKey)
	if err := account.ForbidFactoryPasswords(d.Config); err != nil {
		t.Fatal(err)
	}
	for d.Config.Current().Trial != nil {
		time.Sleep(10 * time.Millisecond)
	}
	if now := d.Config.Config(); account.FactoryPasswords(now) != nil || settings.IdleTimeout.Get(now) != 1800 {
		t.Errorf("after the undo: %s", b.run("running-config show"))
	}
	b.answers(NewSession(b.who), "revisions show", "only in part: that would bring back the factory password of admin")
	b.answers(NewSession(b.who), "enable; config security account add bob; ssh-key show", "There are no SSH keys.")
}
