// Package commands is the command tree of the switch. A command parses its
// words, calls the part that does the work, and returns a result.
package commands

import (
	"context"
	"fmt"
	"sync"

	"isrsh/internal/account"
	"isrsh/internal/device"
	"isrsh/internal/store/files"
	"isrsh/shell"
)

// Login says who works on which switch.
type Login struct {
	// Device is nil for a batch that is only checked.
	Device *device.Device
	User   account.User
	// Owner marks someone who can open the state folder, and so needs neither an account nor a password.
	Owner bool
	// Privileged starts the session in the privileged mode, if the account allows that.
	Privileged bool
	// Enabled does the same for a user who has given the enable password already.
	Enabled bool
	// Files are those that the login may name.
	Files files.Files
}

// login is a Login and what it has done so far.
type login struct {
	Login
	// enabled is set once the enable password is given or not needed.
	enabled bool
	// enableTerm ends when that password stops counting.
	enableTerm context.Context
	candidate  *candidate
	// draft is set for the login that reads a file for replace.
	draft *draft
	// seen is the revision at the start, and own has those made since by this login.
	seen int
	own  map[int]bool
	// made is the revision that the running command made, or 0.
	made int
	// said has the warnings that are not to be given again.
	said map[string]bool
	// newPeer is NewSession, which a command cannot name: the tree would then depend on itself.
	newPeer func(Login) *shell.Session
	modes   *modes
}

// compiled is the one tree that all sessions share.
var compiled = sync.OnceValues(func() (*shell.Shell, *modes) {
	m := newModes()
	sh, err := shell.New(m.exec)
	if err != nil {
		panic(err) // the declarations are at fault, and any test shows it
	}
	return sh, m
})

// NewSession starts a login.
func NewSession(who Login) *shell.Session { return newLogin(who).newSession() }

func newLogin(who Login) *login {
	l := &login{Login: who, enableTerm: who.User.Proof.EnableTerm(), own: map[int]bool{}}
	if who.Device != nil {
		l.seen, l.enabled = who.Device.Config.Current().Number, (who.Privileged || who.Enabled) && l.mayEnable() == nil
	}
	return l
}

func (l *login) newSession() *shell.Session {
	sh, m := compiled()
	s := sh.NewSession()
	l.newPeer, l.modes = NewSession, m
	s.Data, s.Around, s.Unfinished = l, guard, l.unfinished
	if d := l.Device; d != nil {
		if s.Name = d.Name; d.IsLive() {
			s.Name = func() string { return "[LIVE] " + d.Name() }
		}
		s.Labels = func() map[string]string { return map[string]string{"fabric": d.FabricLabel()} }
	}
	if l.enabled {
		s.Move(m.privileged)
	}
	return s
}

// Banner greets a person at a terminal. It holds nothing that a script could take for a prompt.
func Banner(who Login) string {
	d := who.Device
	if d == nil {
		return ""
	}
	stored, size, snapshot := "Changes are stored.", "", d.Manager.Snapshot()
	switch {
	case d.Folder == nil:
		stored = "Nothing is stored: changes end with this process."
	case who.Owner:
		stored = "Changes are stored in " + d.Folder.Path("")
	}
	state := snapshot.State.String()
	if d.Observes() {
		state = "off; this switch only observes until sm-info takeover"
	}
	if snapshot.Subnet != nil {
		census := snapshot.Subnet.Graph.Census()
		size = fmt.Sprintf(", %s, %s", count(census.Switches, "switch chip"), count(census.Adapters, "adapter"))
	}
	return shell.Printable(fmt.Sprintf("Welcome to Voltaire Switch %s\nFabric: %s%s\nSubnet manager: %v. %s\nType ? for help, and enable for the privileged commands.\n\n",
		d.Name(), d.FabricLabel(), size, state, stored))
}
