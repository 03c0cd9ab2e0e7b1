package commands

import (
	"strings"
	"testing"

	"isrsh/shell"
)

func TestLoginsDoNotOverwriteEachOtherSilently(t *testing.T) {
	b := newBench(t)
	other := b
	other.who.User.Name = "other"
	session := NewSession(b.who)
	session.Unfinished = nil
	step := func(script, want string, fails bool) {
		t.Helper()
		if got, err := b.try(session, script); (err != nil) != fails || !strings.Contains(got, want) || want == "" && got != "" {
			t.Fatalf("%s: want %q, got %q and %v", script, want, got, err)
		}
	}
	step("enable; config sm; begin; sm-info priority set 5; sm-info hoq set 5", "", false)
	other.run("enable; config sm; sm-info priority set 6; sm-info slv set 6")
	step("commit", "sm.priority was changed meanwhile by other (batch), in revision 1; nothing was committed", true)
	step("abort; begin; sm-info hoq set 5", "", false)
	other.run("enable; config sm sm-info lmc set 1")
	step("commit; sm-info show", "sm LMC= 1", false)
	step("sm-info slv set 7", "warning: this replaces what other (batch) set since you logged in, in revision 2", false)
	step("sm-info slv set 8", "", false)
}

// TestPrivilegeIsCheckedOnTheCommand puts a session in the privileged mode without the password.
func TestPrivilegeIsCheckedOnTheCommand(t *testing.T) {
	b := newBench(t)
	b.who.Owner, b.who.User.Name = false, "admin"
	_, m := compiled()
	walk(m.privileged, func(mode *shell.Mode) {
		for _, command := range mode.Commands {
			line, _, _ := strings.Cut(command.Syntax, " [")
			if strings.ToLower(line) != line || strings.ContainsAny(line, "|(") {
				continue
			}
			session := NewSession(b.who)
			session.Move(mode)
			if got, _ := b.try(session, line); strings.Contains(got, "give enable first") == traitsOf(command).public {
				t.Errorf("%s %s: %q", mode.Name, line, got)
			}
		}
	})
}
