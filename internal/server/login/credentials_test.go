package login

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"isrsh/internal/account"
	"isrsh/internal/config/settings"
	"isrsh/internal/server/local"
	"isrsh/shell"
)

// terminal is a remote user who types.
type terminal struct {
	t    *testing.T
	keys *io.PipeWriter

	mu     sync.Mutex
	screen strings.Builder
}

func (u *terminal) Write(p []byte) (int, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.screen.Write(p)
}

// sees types keys, and wants text among all that has come since the last time.
func (u *terminal) sees(keys, want string) string {
	u.t.Helper()
	_, _ = io.WriteString(u.keys, keys) // the screen tells of a login that has ended
	synctest.Wait()
	u.mu.Lock()
	defer u.mu.Unlock()
	defer u.screen.Reset()
	if !strings.Contains(u.screen.String(), want) {
		u.t.Errorf("after %q the screen lacks %q:\n%s", keys, want, &u.screen)
	}
	return u.screen.String()
}

func (b bench) terminal(name, password string) *terminal {
	in, keys := io.Pipe()
	u, p := &terminal{t: b.t, keys: keys}, &pacer{service: b.Service}
	b.t.Cleanup(func() { keys.Close() })
	go func() {
		defer in.Close()
		console := shell.NewConsole(shell.Terminal{In: in, Out: u, Pacer: p})
		defer console.Close()
		_ = b.logIn(b.t.Context(), console, p, account.User{Via: "telnet", Address: "192.0.2.1:5000"}, func() {})
	}()
	u.sees(name+"\r"+password+"\r", "Welcome")
	return u
}

func (b bench) enabledTerminal() *terminal {
	u := b.terminal("admin", factoryPasswords["admin"])
	u.sees("enable\r"+enablePassword+"\r", "# ")
	return u
}

// owner runs a batch at the local console.
func (b bench) owner(script string) string {
	b.t.Helper()
	var output strings.Builder
	if err := b.RunLocal(b.t.Context(), local.Request{User: "owner", Batch: &local.Batch{Script: "enable; " + script}}, local.Streams{Out: &output, Err: &output}); err != nil {
		b.t.Fatalf("%s: %s", script, &output)
	}
	return output.String()
}

func TestANewPasswordEndsTheOtherLogins(t *testing.T) {
	onSwitch(t, func(b bench) {
		author, other, asking, guest, browser := b.enabledTerminal(), b.enabledTerminal(), b.enabledTerminal(), b.terminal("guest", "voltaire"), b.enabledBrowser()
		asking.sees("password update admin\rmine\r", "Retype")
		author.sees("password update admin new-one\r", "# ")
		const why = "the password of admin was changed by admin (telnet 192.0.2.1:5000), in revision 1"
		other.sees("", "% closed: "+why)
		asking.sees("mine\r", "% closed: "+why)
		if cause := context.Cause(browser.Context); cause == nil || cause.Error() != why {
			b.t.Errorf("the browser ended with %v", cause)
		}
		author.sees("password update admin 123456\rconfig sm sm-info priority set 9\rsm-info show\r", "priority= 9")
		guest.sees("sm-info show\r", "priority= 9")
		if users := b.device.Users.List(); len(users) != 2 {
			b.t.Errorf("%v are listed", users)
		}
	})
}

func TestEveryWayToChangeAPasswordEndsLogins(t *testing.T) {
	for _, script := range []string{
		"config rollback 0",
		"config; begin; security password update bob other; commit",
		"config security; account delete bob; account add bob privileged password secret",
		"config security; begin; account delete bob; account add bob privileged password secret; commit",
		"config security; account set bob disabled; account set bob admin",
		"users logout bob",
	} {
		onSwitch(t, func(b bench) {
			b.owner("config security account add bob admin password secret")
			bob := b.terminal("bob", "secret")
			b.owner(script)
			bob.sees("", "% closed: ")
		})
	}
}

func TestANewEnablePasswordTakesPrivilege(t *testing.T) {
	onSwitch(t, func(b bench) {
		b.owner("config security account add robot privileged password secret")
		author, other, viewing, asking, robot, browser := b.enabledTerminal(), b.enabledTerminal(), b.enabledTerminal(), b.enabledTerminal(), b.terminal("robot", "secret"), b.enabledBrowser()
		confirming := b.enabledTerminal()
		confirming.sees("config security account delete guest\r", "Go on?")
		asking.sees("password update enable\rmine\r", "Retype")
		author.sees("password update enable new-one\rpassword update enable "+enablePassword+"\r", "# ")
		const why, set = "the enable password was changed by admin", "config sm sm-info priority set 9"
		if shown := other.sees(set+"\r", "% "+why); !strings.HasSuffix(shown, "> ") {
			b.t.Errorf("the prompt is still privileged:\n%s", shown)
		}
		viewing.sees("version show\r", "warning: "+why)
		asking.sees("mine\r", "% "+why)
		confirming.sees("y\r", "% "+why)
		if _, err := b.run(browser, set); !errors.Is(err, ErrUnprivileged) || !strings.Contains(err.Error(), why) || b.device.Config.Current().Number != 3 {
			b.t.Errorf("the browser got %v, in revision %d", err, b.device.Config.Current().Number)
		}
		other.sees("enable\r"+enablePassword+"\r", "# ")
		for i, u := range []*terminal{author, robot, other} {
			u.sees(fmt.Sprintf("config sm sm-info priority set %d\rsm-info show\r", 10+i), fmt.Sprint("priority= ", 10+i))
		}
	})
}

func TestPrivilegeDoesNotComeBackWithARole(t *testing.T) {
	onSwitch(t, func(b bench) {
		u := b.enabledTerminal()
		b.owner("config security; account set admin read-only; account set admin admin")
		u.sees("users show\r", "% the account admin was made read-only by owner")
	})
}

func TestADeletedFactoryAccountHasNoPassword(t *testing.T) {
	for name, password := range factoryPasswords {
		onSwitch(t, func(b bench) {
			shown := b.owner(fmt.Sprintf("config security; account delete %s; account set %[1]s read-only", name))
			for _, tried := range []string{password, settings.NoPassword} {
				if _, err := b.open(name, tried); err == nil || !strings.Contains(shown, "cannot log in until") {
					b.t.Errorf("%s with %s: got %v after %q", name, tried, err, shown)
				}
			}
			replay := b.owner("running-config show")
			b.owner("password update " + name + " " + password)
			b.browser(name)
			b.owner("config rollback 0; disable\n" + replay)
			if _, err := b.open(name, password); err == nil {
				b.t.Errorf("the factory password is back after\n%s", replay)
			}
		})
	}
}

func TestTheLastAdministratorStays(t *testing.T) {
	onSwitch(t, func(b bench) {
		u := b.enabledTerminal()
		u.sees("config security account add spare admin\r", "# ") // it has no password
		for _, lines := range []string{"account set admin read-only", "account set admin disabled", "account delete admin\ry", "begin\raccount delete admin\rcommit\rabort"} {
			u.sees("config security\r"+lines+"\r\x1a", "no administrator who can log in")
		}
		u.sees("password update spare secret\rconfig security account delete admin\ry\r", "% closed: the account admin has been closed")
		b.owner("config security account delete spare")
	})
}

func TestLogout(t *testing.T) {
	onSwitch(t, func(b bench) {
		own, second, third, browser := b.enabledTerminal(), b.enabledTerminal(), b.terminal("guest", "voltaire"), b.browser("admin")
		own.sees("users logout 1\r", "% 1 is this login")
		own.sees("users logout nobody\r", "neither an account nor")
		own.sees("users logout 3\r", "Ended 1 login.")
		third.sees("", "% closed: logged out by admin (telnet")
		own.sees("users logout admin\r", "Ended 2 logins.")
		second.sees("", "% closed: logged out")
		if own.sees("users show | count\r", "\n2\r"); browser.Context.Err() == nil {
			b.t.Error("the browser is still logged in")
		}
	})
}

func TestAnUndoKeepsAnAccountWhole(t *testing.T) {
	for _, c := range []struct{ trial, since, name, password string }{
		{"account delete guest", "account set guest privileged", "guest", "voltaire"},
		{"account delete bob", "account add bob privileged", "bob", "secret"},
	} {
		onSwitch(t, func(b bench) {
			b.owner("config security; account add bob password secret; begin; idle-timeout set 5; " + c.trial + "; commit confirmed 2; " + c.since)
			time.Sleep(3 * time.Second)
			if _, err := b.open(c.name, c.password); err == nil || !strings.Contains(b.owner("revisions show"), "except for the account "+c.name) {
				b.t.Errorf("%+v: got %v", c, err)
			}
			if timeout := settings.IdleTimeout.Get(b.device.Config.Config()); timeout != 1800 {
				b.t.Errorf("the rest of the trial stays: %d", timeout)
			}
		})
	}
}

func TestAnUndoLeavesAnAdministrator(t *testing.T) {
	onSwitch(t, func(b bench) {
		b.owner("config security; begin; account add ops privileged password secret; commit confirmed 2; account delete admin")
		time.Sleep(3 * time.Second)
		b.terminal("ops", "secret").sees("users show\r", "ops")
	})
}

func TestLogoutEndsLocalLogins(t *testing.T) {
	for kind, batch := range map[string]*local.Batch{"console": nil, "batch": {Name: "stdin", Piped: true}} {
		onSwitch(t, func(b bench) {
			in, keys := io.Pipe()
			defer keys.Close()
			u, outcome := &terminal{t: b.t, keys: keys}, make(chan error, 1)
			go func() {
				outcome <- b.RunLocal(b.t.Context(), local.Request{User: "carol", Batch: batch}, local.Streams{In: in, Out: u, Err: u})
			}()
			u.sees("version show\n", "build Id")
			b.owner("users logout carol")
			u.sees("", "logged out by owner")
			if entry := b.lastAudit(); !strings.Contains(fmt.Sprint(entry), "users logout carol") {
				b.t.Errorf("the audit log ends with %v", entry)
			}
			keys.Close()
			if status := StatusOf(<-outcome); status != StatusFailed {
				b.t.Errorf("the %s ended with status %d", kind, status)
			}
		})
	}
}
