package commands

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"isrsh/internal/account"
	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/shell"
)

func setupCommands() []*shell.Command {
	return list(action("setup", "Ask for all that a new switch needs: name, addresses, time and passwords", setup))
}

// wizard gathers answers, and changes nothing before the last.
type wizard struct {
	call
	edits []config.Edit
	// clock is how far to put the clock on.
	clock time.Duration
}

func (w *wizard) config() config.Config { return w.call.config().With(w.edits...) }

// ask repeats a question until take accepts the answer. An empty one stands for the current value, and is not passed if there is none.
func (w *wizard) ask(question, current string, take func(answer string) error) error {
	for {
		answer, err := w.Ask(fmt.Sprintf("%s [%s]: ", question, cmp.Or(current, "none")))
		if answer = cmp.Or(strings.TrimSpace(answer), current); err != nil || answer == "" {
			return err
		}
		if err = take(answer); err == nil {
			return nil
		}
		w.Warnf("%v", err)
	}
}

func (w *wizard) set(d *config.Decl) func(string) error {
	return func(answer string) error {
		edit, err := d.Edit("", answer)
		if err == nil {
			w.edits = append(w.edits, edit)
		}
		return err
	}
}

func (w *wizard) askName() error {
	return w.ask("System name", w.Device.Name(), func(name string) error {
		if name == w.Device.Name() {
			return nil
		}
		return w.set(settings.SystemName.Decl)(name)
	})
}

func (w *wizard) askAddress(i settings.Interface, question string) error {
	ip, mask, _ := strings.Cut(w.config().Text(i.Address.Decl), " ")
	err := w.ask(question, ip, func(answer string) error {
		_, err := settings.Address.Parse(answer)
		if err == nil {
			ip = answer
		}
		return err
	})
	if err != nil || ip == "" {
		return err
	}
	return w.ask("Its netmask", cmp.Or(mask, "255.255.255.0"), func(mask string) error { return w.set(i.Address.Decl)(ip + " " + mask) })
}

func (w *wizard) askNetwork() error {
	fast := settings.Interfaces[0]
	if err := w.askAddress(fast, "Management (Ethernet) address"); err != nil {
		return err
	}
	if w.config().Text(fast.Address.Decl) != w.call.config().Text(fast.Address.Decl) {
		w.edits = append(w.edits, config.Edit{Decl: fast.Broadcast.Decl})
		if fast.Misfit(w.config()) != nil {
			w.edits = append(w.edits, config.Edit{Decl: fast.Gateway.Decl})
		}
	}
	err := w.ask("Default gateway", w.config().Text(fast.Gateway.Decl), func(answer string) error {
		edit, err := fast.Gateway.Edit("", answer)
		if err = cmp.Or(err, fast.Misfit(w.config().With(edit))); err == nil {
			w.edits = append(w.edits, edit)
		}
		return err
	})
	if err != nil {
		return err
	}
	return w.askAddress(settings.Interfaces[1], "In-band (InfiniBand) address")
}

func (w *wizard) askTime() error {
	const layout = "2006-01-02 15:04"
	for _, d := range []*config.Decl{settings.TimeZone.Decl, settings.TimeServer.Decl} {
		if err := w.ask("Time "+strings.TrimPrefix(d.Label, "time "), w.config().Text(d), w.set(d)); err != nil {
			return err
		}
	}
	zone := settings.TimeZone.Get(w.config())
	shown := w.Device.Clock.Now().In(zone).Format(layout)
	return w.ask("Date and time", shown, func(answer string) error {
		t, err := time.ParseInLocation(layout, answer, zone)
		if err != nil || t.Year() < 1970 || t.Year() > 2199 {
			return fmt.Errorf("%.40q is no time from 1970 to 2199 in the form %s", answer, shown)
		}
		if answer != shown {
			w.clock = t.Sub(w.Device.Clock.Now())
		}
		return nil
	})
}

func (w *wizard) askPasswords() error {
	for users := []string{"admin", "guest", settings.Enable}; len(users) > 0; {
		password, err := w.Secret("New " + users[0] + " password [unchanged]: ")
		again := password
		if err == nil && password != "" {
			again, err = w.Secret("Retype it: ")
		}
		if err != nil {
			return err
		}
		if password != "" {
			edit, err := account.SetPassword(users[0], password)
			if password != again {
				err = errors.New("the two passwords differ")
			}
			if err != nil {
				w.Warnf("%v", err)
				continue
			}
			w.edits = append(w.edits, edit)
		}
		users = users[1:]
	}
	return nil
}

func setup(c call) (shell.Result, error) {
	if !c.Interactive() {
		return nil, errors.New("setup asks questions, and a batch answers none: use the modes names, interface fast, route and ntp of config, and password update")
	}
	if err := c.Show(say(nil, "Enter keeps the value in brackets. Nothing changes before the last question, and Ctrl-C leaves.")); err != nil {
		return nil, err
	}
	w := &wizard{call: c}
	for _, step := range []func() error{w.askName, w.askNetwork, w.askTime, w.askPasswords} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	changes, summary := config.Diff(c.config(), w.config()), ""
	if len(changes) == 0 && w.clock == 0 {
		return say(nil, "Nothing was changed."), nil
	}
	if w.clock != 0 {
		summary = fmt.Sprintf("The clock moves by %v.\n", w.clock.Round(time.Minute))
	}
	if err := c.Confirm(summary + preface(differences(changes))); err != nil {
		return nil, err
	}
	if err := c.change(w.edits...); err != nil || w.clock == 0 {
		return nil, err
	}
	return nil, c.Device.SetClock(c.Device.Clock.Now().Add(w.clock), c.User.Name)
}
