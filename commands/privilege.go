package commands

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"isrsh/internal/account"
	"isrsh/internal/config"
	"isrsh/shell"
)

func (m *modes) privilegeCommands() []*shell.Command {
	return list(
		query("disable", "Go back to the exec mode", func(c call) (shell.Result, error) {
			c.enabled = false
			c.Session.Move(m.exec)
			return nil, nil
		}).rehearsed(),
		// A script may then start with enable whether or not its account is privileged already.
		// The short forms are spelt out, or "en" would mean end.
		query("enable|enabl|enab|ena|en", "Stay in the privileged mode", func(call) (shell.Result, error) { return nil, nil }).hidden(),
	)
}

// mayEnable goes by the account as it is now, so that taking a right away ends its use at once.
func (l *login) mayEnable() error {
	if !l.Owner && !account.MayEnable(l.Device.Config.Config(), l.User.Name) {
		return fmt.Errorf("the account %s is read-only", l.User.Name)
	}
	return nil
}

// lostPrivilege reports a login that was spared the enable password, and would not be any more.
func (l *login) lostPrivilege() bool {
	return l.Privileged && !l.Owner && !account.IsPrivileged(l.Device.Config.Config(), l.User)
}

func enable(sc *shell.Call) error {
	c := callOf(sc)
	if c.Device == nil {
		return errNoSwitch
	}
	err := c.mayEnable()
	c.Privileged = c.Privileged && !c.lostPrivilege()
	c.enableTerm = c.User.Proof.EnableTerm()
	if !c.Owner && !c.Privileged {
		// A read-only account is asked too, or a password typed ahead would be echoed as a command.
		password, askErr := sc.Secret("Password: ")
		c.enableTerm = c.User.Proof.EnableTerm() // the question may have stood for long
		switch {
		case err != nil:
		case errors.Is(askErr, shell.ErrNoTerminal):
			err = errors.New("enable needs its password, and a batch asks none: use an account or SSH key that is privileged from login")
		case askErr != nil:
			return askErr
		case c.Device.Gate.CheckEnable(c.Context(), c.User.Address, password) != nil:
			err = errors.New("wrong password")
		}
	}
	if c.enabled = err == nil; err != nil {
		c.Device.Audit.AddAccess(c.User, "enable", err)
	}
	return err
}

// guard stands round every command, however it was reached. It checks the privilege, and logs what changes something.
func guard(sc *shell.Call, run func() (shell.Result, error)) (shell.Result, error) {
	c, t := callOf(sc), traitsOf(sc.Command)
	if c.candidate != nil && c.candidate.atomic && t.changes && !t.configures {
		return nil, errors.New("--atomic cannot take this command back; it allows only changes of the configuration")
	}
	if c.Checking() || slices.Contains(shell.Builtins(), c.Command) {
		return run()
	}
	if c.Device == nil {
		return nil, errNoSwitch
	}
	if err := c.permit(t); err != nil {
		c.Device.Audit.Add(c.User, c.String(), "refused: "+err.Error())
		return nil, err
	}
	if c.made = 0; t.configures {
		defer c.warnOnce(c.candidate)()
	}
	defer c.User.Proof.Settle()
	result, err := run()
	c.Device.Events.Flush() // its events are stored and told before the prompt returns
	if c.made != 0 && c.lostPrivilege() {
		c.Privileged, c.enableTerm = false, c.User.Proof.EnableTerm() // but it stays enabled, so that a script can replace its own key
	}
	if t.changes {
		c.Device.Audit.Add(c.User, c.String(), c.outcome(t, err))
	}
	return c.zoned(result), err
}

func (c call) permit(t traits) error {
	if err := c.User.Proof.Err(); err != nil {
		return err
	}
	if !c.Owner && !account.MayLogIn(c.Device.Config.Config(), c.User.Name) {
		return fmt.Errorf("the account %s has been closed", c.User.Name)
	}
	lost := c.dropLostPrivilege()
	switch {
	case lost != nil && t.public:
		c.Warnf("%v", lost)
		return nil
	case lost != nil:
		return lost
	case t.public:
		return nil
	case !c.enabled:
		return errors.New("that is a privileged command: give enable first")
	default:
		return nil
	}
}

// dropLostPrivilege takes a login whose privilege has lost its ground to the exec mode, and says why.
func (c call) dropLostPrivilege() (lost error) {
	switch {
	case !c.enabled:
		return nil
	case c.mayEnable() != nil:
		lost = c.mayEnable()
	case c.lostPrivilege():
		lost = errors.New("this account or key is no longer privileged: give enable first")
	case !c.Privileged && c.enableTerm.Err() != nil:
		lost = fmt.Errorf("%w: give enable again", context.Cause(c.enableTerm))
	default:
		return nil
	}
	c.enabled, c.Privileged = false, false
	c.Session.Move(c.modes.exec)
	return lost
}

// Confirm checks the privilege again once it has its answer, since a question may stand for long.
func (c call) Confirm(consequence string) error {
	if err := c.Call.Confirm(consequence); err != nil {
		return err
	}
	return c.permit(traitsOf(c.Command))
}

// sign makes a proposal this login's, if it may still make one.
func (c call) sign(p *config.Proposal) error {
	p.Author, p.Origin = c.User.String(), c.User.Proof
	own := p.Guard
	p.Guard = func(before, after config.Config) error {
		if own != nil {
			if err := own(before, after); err != nil {
				return err
			}
		}
		if err := c.Device.Pair.CheckChange(before, after); err != nil || c.Owner {
			return err
		}
		return account.ForbidLockout(before, after)
	}
	return c.permit(traitsOf(c.Command))
}

func (c call) outcome(t traits, err error) string {
	switch _, goesOn := errors.AsType[goesOnError](err); {
	case c.made != 0:
		return fmt.Sprintf("revision %d", c.made)
	case goesOn:
		return err.Error()
	case errors.Is(err, context.Canceled):
		return "interrupted"
	case err != nil:
		return "failed: " + err.Error()
	case t.configures && c.candidate != nil:
		return "in a candidate"
	default:
		return "done"
	}
}
