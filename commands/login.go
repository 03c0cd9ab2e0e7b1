// Package commands is the command tree of the switch. A command parses its
// words, calls the part that does the work, and returns a result.
package commands

import (
	"fmt"
	"sync"

	"isrsh/internal/device"
	"isrsh/internal/files"
	"isrsh/shell"
)

// Login says who works on which switch.
type Login struct {
	// Device is nil for a batch that is only checked.
	Device *device.Device
	// User and From go into revisions and logs.
	User, From string
	// Files are those that the login may name.
	Files files.Files
}

// login is a Login and what it has done so far.
type login struct {
	Login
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

// NewSession starts a login at the exec prompt.
func NewSession(who Login) *shell.Session {
	sh, _ := compiled()
	s := sh.NewSession()
	s.Data = &login{Login: who}
	if d := who.Device; d != nil {
		s.Name = d.Name
		s.Labels = func() map[string]string { return map[string]string{"fabric": d.FabricLabel()} }
	}
	return s
}

func (l *login) author() string { return fmt.Sprintf("%s (%s)", l.User, l.From) }

// Banner greets a person at a terminal.
func Banner(d *device.Device) string {
	stored := "Nothing is stored: changes end with this process."
	if d.Folder != nil {
		stored = "Changes are stored in " + d.Folder.Path("") + "."
	}
	size := ""
	if subnet := d.Manager.Snapshot().Subnet; subnet != nil {
		census := subnet.Graph.Census()
		size = fmt.Sprintf(", %s, %s", count(census.Switches, "switch chip"), count(census.Adapters, "adapter"))
	}
	return fmt.Sprintf("Welcome to Voltaire Switch %s\nFabric: %s%s. The subnet manager is %v.\n%s\nType ? for help, and enable for the privileged commands.\n\n",
		d.Name(), d.FabricLabel(), size, d.Manager.Snapshot().State, stored)
}
