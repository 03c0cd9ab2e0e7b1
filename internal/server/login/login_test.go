package login

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"isrsh/internal/account"
	"isrsh/internal/account/audit"
	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/device"
	"isrsh/internal/emulator"
	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/server/local"
	"isrsh/shell"
)

var factoryPasswords = map[string]string{"admin": "123456", "guest": "voltaire"}

const enablePassword = "voltaire"

type bench struct {
	*Service
	t *testing.T
}

// onSwitch runs a test on a fake clock, since each wrong password costs a second.
func onSwitch(t *testing.T, test func(bench)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		d, err := device.Open(t.Context(), device.Options{Source: &emulator.Source{Graph: hardwaretest.Sketch("A-h1 A-h2")}})
		if err != nil {
			t.Fatal(err)
		}
		defer d.Close()
		test(bench{New(d), t})
	})
}

func (b bench) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b bench) set(decl *config.Decl, index, value string) {
	b.t.Helper()
	edit, err := decl.Edit(index, value)
	b.must(err)
	_, err = b.device.Config.Commit(config.Proposal{Author: "tester", Edits: []config.Edit{edit}})
	b.must(err)
}

func (b bench) open(name, password string) (*Browser, error) {
	return b.OpenBrowser(b.t.Context(), account.User{Name: name, Via: "http", Address: "192.0.2.1:5000"}, password)
}

func (b bench) browser(name string) *Browser {
	b.t.Helper()
	browser, err := b.open(name, factoryPasswords[name])
	b.must(err)
	return browser
}

func (b bench) enabledBrowser() *Browser {
	b.t.Helper()
	browser := b.browser("admin")
	b.must(browser.Enable(b.t.Context(), enablePassword))
	return browser
}

func (b bench) run(browser *Browser, lines ...string) (Outcome, error) {
	request, err := browser.Begin(b.t.Context())
	b.must(err)
	defer request.Close()
	return request.Run(lines, false)
}

func (b bench) priority() int { return settings.Priority.Get(b.device.Config.Config()) }

func (b bench) lastAudit() audit.Entry {
	entries := b.device.Audit.Entries()
	return entries[len(entries)-1]
}

func TestStatusOf(t *testing.T) {
	for err, want := range map[error]int{nil: 0, shell.ErrFailed: 1, fmt.Errorf("stopped: %w", context.Canceled): 1, os.ErrNotExist: 2} {
		if got := StatusOf(err); got != want {
			t.Errorf("%v: got %d, want %d", err, got, want)
		}
	}
}

func TestRefusedLoginsAreAudited(t *testing.T) {
	onSwitch(t, func(b bench) {
		b.set(settings.Roles.Decl, "guest", "disabled")
		for _, c := range []struct{ name, password, audited string }{
			{"admin", "voltaire", "admin"},
			{"admin", "", "admin"},
			{"guest", "voltaire", "guest"},
			{"enable", enablePassword, "(unknown)"},
			{"my-password", "admin", "(unknown)"},
		} {
			_, err := b.open(c.name, c.password)
			if entry := b.lastAudit(); !errors.Is(err, account.ErrRefused) || entry.User != c.audited || !strings.Contains(entry.Outcome, "refused") {
				b.t.Errorf("%+v: got %v, audited as %+v", c, err, entry)
			}
		}
		if users := b.device.Users.List(); len(users) > 0 {
			b.t.Errorf("%v are listed", users)
		}
	})
}

func TestABrowserTakesALoginUntilItCloses(t *testing.T) {
	onSwitch(t, func(b bench) {
		b.set(settings.MaxLogins.Decl, "", "1")
		first := b.browser("admin")
		if _, err := b.open("guest", factoryPasswords["guest"]); err == nil {
			b.t.Error("a second login got in")
		}
		first.Leave()
		b.browser("guest")
	})
}

func TestRights(t *testing.T) {
	for _, c := range []struct {
		role, password     string
		enabled, mayEnable bool
	}{
		{"read-only", "", false, false},
		{"read-only", enablePassword, false, false},
		{"admin", "", false, true},
		{"admin", "wrong", false, true},
		{"admin", enablePassword, true, true},
		{"privileged", "", true, true},
	} {
		onSwitch(t, func(b bench) {
			b.set(settings.Roles.Decl, "guest", c.role)
			browser := b.browser("guest")
			if c.password != "" {
				if err := browser.Enable(b.t.Context(), c.password); (err == nil) != c.enabled {
					b.t.Errorf("%+v: Enable gives %v", c, err)
				}
			}
			if enabled, mayEnable := browser.Rights(); enabled != c.enabled || mayEnable != c.mayEnable {
				b.t.Errorf("%+v: got %t, %t", c, enabled, mayEnable)
			}
			_, err := b.run(browser, "config sm sm-info priority set 9")
			if errors.Is(err, ErrUnprivileged) == c.enabled || (b.priority() == 9) != c.enabled {
				b.t.Errorf("%+v: Run gives %v, and the priority is %d", c, err, b.priority())
			}
		})
	}
}

func TestABrowserFollowsItsAccount(t *testing.T) {
	hash := "$2a$04$" + strings.Repeat("a", 53)
	for _, c := range []struct {
		decl           *config.Decl
		user, value    string
		valid, enabled bool
	}{
		{settings.Passwords.Decl, "guest", hash, true, true},
		{settings.Passwords.Decl, "admin", hash, false, true},
		{settings.Roles.Decl, "admin", "read-only", true, false},
		{settings.Roles.Decl, "admin", "disabled", false, false},
	} {
		onSwitch(t, func(b bench) {
			b.set(settings.Roles.Decl, "guest", "admin") // so that the switch keeps an administrator
			browser := b.enabledBrowser()
			b.set(c.decl, c.user, c.value)
			if enabled, _ := browser.Rights(); (browser.Context.Err() == nil) != c.valid || c.valid && enabled != c.enabled {
				b.t.Errorf("%s of %s set to %s: ended by %v, enabled %t", c.decl.Key, c.user, c.value, browser.Context.Err(), enabled)
			}
		})
	}
}

func TestRun(t *testing.T) {
	const (
		show    = "version show"
		gateway = "config route default-gw fast set 198.51.100.1"
		address = "config interface fast ip-address-fast set 192.0.2.9 24"
		warning = "the gateway 198.51.100.1 is no other host in 192.0.2.0/24, the subnet of the interface fast"
	)
	for name, c := range map[string]struct {
		lines    []string
		results  int
		warnings []string
		err      string
	}{
		"two results":             {[]string{show, show}, 2, nil, ""},
		"a warning":               {[]string{gateway, address}, 0, []string{warning}, ""},
		"stops at an error":       {[]string{show, "config sm sm-info priority set 16", show}, 1, nil, "0 to 15"},
		"a warning, and an error": {[]string{gateway, address, "frobnicate"}, 0, []string{warning}, "frobnicate"},
	} {
		onSwitch(t, func(b bench) {
			got, err := b.run(b.enabledBrowser(), c.lines...)
			b.must(err)
			if len(got.Results) != c.results || !slices.Equal(got.Warnings, c.warnings) || (got.Error == "") != (c.err == "") || !strings.Contains(got.Error, c.err) {
				b.t.Errorf("%s: got %q", name, got)
			}
			if got.Results == nil || got.Warnings == nil {
				b.t.Errorf("%s: a list would be null in JSON", name)
			}
		})
	}
}

func TestATypoIsNoMatterOfPrivilege(t *testing.T) {
	onSwitch(t, func(b bench) {
		if got, err := b.run(b.browser("guest"), "frobnicate"); err != nil || !strings.Contains(got.Error, "frobnicate") {
			b.t.Errorf("got %q, %v", got, err)
		}
	})
}

func TestExportLeavesNoFile(t *testing.T) {
	onSwitch(t, func(b bench) {
		var name string
		var content []byte
		request, err := b.enabledBrowser().Begin(b.t.Context())
		b.must(err)
		defer request.Close()
		b.must(request.Export("utilities counters export", func(file *os.File) {
			name = file.Name()
			content, _ = io.ReadAll(file)
		}))
		if _, err := os.Stat(name); !strings.Contains(string(content), "h2") || !errors.Is(err, os.ErrNotExist) {
			b.t.Errorf("the file holds %q, and afterwards: %v", content, err)
		}
	})
}

func TestLocalBatch(t *testing.T) {
	const set = "enable; config sm sm-info priority set 9"
	for _, c := range []struct {
		batch            local.Batch
		status, priority int
	}{
		{local.Batch{Script: set}, 0, 9},
		{local.Batch{Name: "stdin"}, 0, 9},
		{local.Batch{Script: set, Check: true}, 0, 3},
		{local.Batch{Script: "frobnicate; " + set}, 1, 3},
		{local.Batch{Script: "frobnicate; " + set, KeepGoing: true}, 1, 9},
		{local.Batch{Script: set + "; frobnicate"}, 1, 9},
		{local.Batch{Script: set + "; frobnicate", Atomic: true}, 1, 3},
	} {
		onSwitch(t, func(b bench) {
			var output strings.Builder
			err := b.RunLocal(b.t.Context(), local.Request{User: "owner", Batch: &c.batch}, local.Streams{In: strings.NewReader(strings.ReplaceAll(set, ";", "\n")), Out: &output, Err: &output})
			if StatusOf(err) != c.status || b.priority() != c.priority {
				b.t.Errorf("%+v: got %v and priority %d:\n%s", c, err, b.priority(), &output)
			}
		})
	}
}

func TestSerialLogin(t *testing.T) {
	const wrong = "admin\rhunter2\r"
	for name, c := range map[string]struct {
		typed             string
		incorrect, logins int
		want              string
	}{
		"at once":               {"admin\r123456\rexit\r", 0, 1, "Password: "},
		"an empty name is free": {"\r\r\r admin \r123456\rexit\r", 0, 1, "login: "},
		"at the third try":      {wrong + wrong + "admin\r123456\rexit\r", 2, 1, ""},
		"three failures":        {wrong + wrong + wrong, 3, 0, "% closed: too many failed logins"},
		"one after the other":   {"admin\r123456\rexit\rguest\rvoltaire\rexit\r", 0, 2, ""},
		"silence":               {"", 0, 0, "% closed: the login timed out"},
	} {
		onSwitch(t, func(b bench) {
			var screen strings.Builder
			keys, keyboard := io.Pipe()
			go func() {
				_, _ = io.WriteString(keyboard, c.typed)
				time.Sleep(90 * time.Second) // of the fake clock
				keyboard.Close()
			}()
			b.must(b.RunLocal(b.t.Context(), local.Request{Serial: true}, local.Streams{In: keys, Out: &screen, Size: func() (int, int) { return 80, 24 }}))
			logins := 0
			for _, entry := range b.device.Audit.Entries() {
				if entry.Action == "login" && !strings.Contains(entry.Outcome, "refused") {
					logins++
				}
			}
			text := screen.String()
			if strings.Count(text, "Login incorrect") != c.incorrect || logins != c.logins || !strings.Contains(text, c.want) || strings.Contains(text, "hunter2") {
				b.t.Errorf("%s: %d logins, and the screen has:\n%s", name, logins, text)
			}
		})
	}
}

func TestAStalledClientIsHungUpOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		unread, w := io.Pipe()
		start := time.Now()
		_, err := impatient{w, func() { unread.Close() }}.Write([]byte("x"))
		if took := time.Since(start); err == nil || took != stallLimit {
			t.Errorf("got %v after %v", err, took)
		}
	})
}
