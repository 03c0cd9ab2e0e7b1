package handedit

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/event/journal"
	"isrsh/internal/store/state"
)

const (
	hash      = "$2a$04$aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"
	otherHash = "$2a$04$bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb"
	key       = "bob ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
)

func set(d *config.Decl, index, value string) config.Edit {
	return config.Edit{Decl: d, Index: index, Value: value}
}

func password(user, value string) config.Edit { return set(settings.Passwords.Decl, user, value) }

func role(user, value string) config.Edit { return set(settings.Roles.Decl, user, value) }

var strict = []config.Edit{
	password("admin", hash), password("enable", hash), password("bob", hash), role("bob", "read-only"), role("eve", "admin"), role("guest", "disabled"),
	set(settings.Keys.Decl, key, "admin"), set(settings.MKey.Decl, "", "0x0000000000000005"), set(settings.MKeyProtection.Decl, "", "2"),
	set(settings.Community.Decl, "", "ours"), set(settings.CommunityAccess.Decl, "", "disable"),
}

func TestWhatWeakens(t *testing.T) {
	before := config.Config{}.With(strict...)
	for edit, want := range map[config.Edit]string{
		password("admin", ""):                                      "drops the password of admin",
		password("enable", ""):                                     "drops the enable password",
		password("bob", otherHash):                                 "replaces the password of bob",
		password("eve", hash):                                      "gives eve a password",
		password("guest", hash):                                    "",
		role("guest", ""):                                          "brings back the account guest",
		role("ann", "read-only"):                                   "adds the account ann",
		role("ann", "disabled"):                                    "",
		role("bob", "privileged"):                                  "raises bob from read-only to privileged",
		role("admin", "read-only"):                                 "",
		set(settings.Keys.Decl, key, "privileged"):                 "makes an SSH key of bob privileged",
		set(settings.Keys.Decl, "eve"+key[3:], "admin"):            "adds an SSH key for eve",
		set(settings.Keys.Decl, key, ""):                           "",
		set(settings.MKey.Decl, "", ""):                            "puts sm.m-key back to the factory's",
		set(settings.MKeyProtection.Decl, "", "0"):                 "lowers sm.m-key-protection",
		set(settings.MKeyProtection.Decl, "", "3"):                 "",
		set(settings.Community.Decl, "", ""):                       "puts snmp.community back to the factory's",
		set(settings.Community.Decl, "", "new"):                    "",
		set(settings.CommunityAccess.Decl, "", ""):                 `sets snmp.community-access to "enable"`,
		set(settings.MetricsAccess.Decl, "", "open"):               `sets security.metrics-access to "open"`,
		set(settings.FTPTLS.Decl, "", "enable"):                    "",
		set(settings.SNMPUsers.Decl, "ann", `"sha" "12345678" ""`): "adds the SNMP user ann",
		set(settings.Priority.Decl, "", "9"):                       "",
	} {
		got := ""
		for _, w := range weakenings(before, before.With(edit)) {
			got += w.what
		}
		if got != want {
			t.Errorf("%s = %q: got %q, want %q", edit.Name(), edit.Value, got, want)
		}
	}
}

func TestDeletedFactoryAccountComesBack(t *testing.T) {
	deleted := config.Config{}.With(role("guest", "disabled"), password("guest", settings.NoPassword))
	if got := weakenings(deleted, config.Config{}); len(got) != 2 || got[1].what != "brings back the factory password of guest" {
		t.Errorf("got %v", got)
	}
	if got := weakenings(config.Config{}, deleted); got != nil {
		t.Errorf("deleting it gives %v", got)
	}
}

// rig is a store and an event log in one folder.
type rig struct {
	*watcher
	t        *testing.T
	folder   *state.Folder
	warnings []string
	stop     func()
}

func (r *rig) must(errs ...error) {
	r.t.Helper()
	if err := errors.Join(errs...); err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) restart() {
	r.stop()
	store, err := config.Open(r.folder, time.Now)
	r.must(err)
	log, closeLog, err := journal.Open(r.folder, time.Now)
	r.must(err)
	r.watcher, r.warnings = &watcher{store: store, log: log}, Watch(store, log)
	r.stop = func() {
		store.Close()
		log.Flush()
		r.must(closeLog())
	}
	r.must(store.Resume())
}

func (r *rig) commit(trial time.Duration, edits ...config.Edit) {
	_, err := r.store.Commit(config.Proposal{Edits: edits, ConfirmWithin: trial})
	r.must(err)
}

func (r *rig) editAndRestart(from, to string) {
	file, err := r.folder.Read("config.toml")
	r.must(err, r.folder.Write("config.toml", []byte(strings.ReplaceAll(string(file), from, to))))
	r.restart()
}

func (r *rig) expect(weakened string) {
	r.t.Helper()
	var got, want string
	for _, a := range r.alarms() {
		got += a.Message
	}
	if weakened != "" {
		want = "config.toml was edited while the switch was stopped, and " + weakened + `; "config rollback 1" goes back to revision 1`
	}
	if got != want {
		r.t.Errorf("got the alarms %q, want %q", got, want)
	}
}

// edited returns a rig whose config.toml has lost the passwords of admin and bob.
func edited(t *testing.T) *rig {
	t.Helper()
	folder, err := state.Open(t.TempDir())
	r := &rig{t: t, folder: folder, stop: func() {}}
	r.must(err)
	t.Cleanup(func() {
		r.stop()
		r.must(folder.Close())
	})
	r.restart()
	r.commit(0, strict...)
	r.editAndRestart(fmt.Sprintf("admin = %q\nbob = %[1]q\n", hash), "")
	return r
}

const both = "drops the password of admin, drops the password of bob"

func TestAlarmStandsUntilAllIsMended(t *testing.T) {
	r := edited(t)
	r.expect(both)
	r.commit(0, password("admin", otherHash))
	r.expect("drops the password of bob")
	r.restart()
	if r.expect("drops the password of bob"); len(r.warnings) != 1 {
		t.Errorf("got the warnings %q", r.warnings)
	}
	r.commit(0, role("bob", ""))
	r.expect("")
	r.restart()
	r.expect("")
}

func TestAlarmClearedByHandStaysAway(t *testing.T) {
	r := edited(t)
	r.log.Dismiss(r.alarms()[0].Sequence, "admin")
	r.commit(0, password("admin", otherHash))
	r.expect("")
	r.restart()
	r.expect("")
}

func TestAnotherEditMends(t *testing.T) {
	r := edited(t)
	r.editAndRestart("[security.passwords]\n", fmt.Sprintf("[security.passwords]\nadmin = %q\nbob = %[1]q\n", hash))
	r.expect("")
}

func TestAlarmReturnsWithTheUndoOfItsMending(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := edited(t)
		r.commit(time.Minute, strict...)
		r.expect("")
		time.Sleep(time.Minute)
		synctest.Wait()
		r.expect(both)
	})
}

func TestRevisionToGoBackToIsKept(t *testing.T) {
	r := edited(t)
	// A higher number stands for the changes in between.
	r.editAndRestart("number = 1\n", "number = 100\n")
	for n := range 3 {
		r.commit(0, set(settings.Priority.Decl, "", fmt.Sprint(10+n)))
	}
	r.restart()
	r.expect(both)
	r.commit(0, strict...)
	r.expect("")
	if _, err := r.store.Revision(1); err != nil {
		t.Error(err)
	}
}
