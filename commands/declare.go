package commands

import (
	"isrsh/internal/ib/view"
	"isrsh/shell"
)

// call is one run of a command by one login.
type call struct {
	*shell.Call
	*login
}

func callOf(c *shell.Call) call { return call{c, c.Session.Data.(*login)} }

type handler func(c call) (shell.Result, error)

// traits are what the switch knows of a command beyond its syntax.
type traits struct {
	// public commands need no privilege, and work in every mode.
	public bool
	// changes marks a command that alters the switch, the fabric or a file.
	changes bool
	// configures marks a change that is one of the configuration alone, and so can wait in a candidate.
	configures bool
	origin     origin
}

// origin tells how much of a command is Voltaire's.
type origin int

const (
	ours origin = iota
	attested
	recalled
)

func traitsOf(c *shell.Command) traits {
	t, _ := c.Tag.(traits)
	return t
}

// declaration builds a shell.Command.
type declaration struct{ *shell.Command }

func declare(t traits, syntax, help string, run handler, args []shell.Arg) declaration {
	return declaration{&shell.Command{Syntax: syntax, Help: help, Args: args, Tag: t, Run: func(c *shell.Call) (shell.Result, error) {
		return run(callOf(c))
	}}}
}

// public declares a command that anyone may give, because it neither changes anything nor shows a secret.
func public(syntax, help string, run handler, args ...shell.Arg) declaration {
	return declare(traits{public: true}, syntax, help, run, args)
}

// query declares a privileged command that changes nothing.
func query(syntax, help string, run handler, args ...shell.Arg) declaration {
	return declare(traits{}, syntax, help, run, args)
}

// action declares a privileged command that changes something.
func action(syntax, help string, run handler, args ...shell.Arg) declaration {
	return declare(traits{changes: true}, syntax, help, run, args)
}

// setting declares a privileged command that changes the configuration.
func setting(syntax, help string, run handler, args ...shell.Arg) declaration {
	return declare(traits{changes: true, configures: true}, syntax, help, run, args)
}

func (d declaration) from(o origin) declaration {
	t := traitsOf(d.Command)
	t.origin = o
	d.Tag = t
	return d
}

func (d declaration) flags(flags ...shell.Flag) declaration {
	d.Flags = flags
	return d
}

// since gives a command that came after the first release its generation, so that released short forms keep their meaning.
func (d declaration) since(generation int) declaration {
	d.Generation = generation
	return d
}

func (d declaration) hidden() declaration {
	d.Hidden = true
	return d
}

func (d declaration) rehearsed() declaration {
	d.Rehearsed = true
	return d
}

func list(declarations ...declaration) (commands []*shell.Command) {
	for _, d := range declarations {
		commands = append(commands, d.Command)
	}
	return commands
}

// text returns an argument that is plain text.
func (c call) text(name string) string { return shell.Value[string](c.Call, name) }

// number returns an argument made by numberArg.
func (c call) number(name string) int { return shell.Value[int](c.Call, name) }

// fabric returns the fabric as the manager last saw it.
func (c call) fabric() (view.Fabric, error) {
	if c.draft != nil {
		return c.draft.fabric()
	}
	return c.Device.View(c.Context())
}

// scan returns the fabric as it is now.
func (c call) scan() (view.Fabric, error) { return c.Device.Scan(c.Context()) }
