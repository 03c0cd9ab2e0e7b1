// Package login gives users their sessions on a running switch: over telnet,
// SSH and a serial line after a password, and locally without one.
package login

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"isrsh/commands"
	"isrsh/internal/account"
	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/device"
	"isrsh/internal/store/files"
	"isrsh/shell"
)

// Service serves the users of one switch.
type Service struct {
	device *device.Device
	// turn is held by the local batch that is running.
	turn chan struct{}
}

// New returns the service for a switch.
func New(d *device.Device) *Service { return &Service{device: d, turn: make(chan struct{}, 1)} }

func (s *Service) seconds(setting config.Setting[int]) time.Duration {
	return time.Duration(setting.Get(s.device.Config.Config())) * time.Second
}

func (s *Service) idleTimeout() time.Duration { return s.seconds(settings.IdleTimeout) }

// guest is the login of someone who came by a password or a key.
func (s *Service) guest(user account.User) commands.Login {
	folder := ""
	if s.device.Folder != nil {
		folder = s.device.Folder.Path("files")
	}
	return commands.Login{
		Device: s.device, User: user, Files: files.Confined(folder),
		Privileged: account.IsPrivileged(s.device.Config.Config(), user),
	}
}

// admit lists a user for as long as work runs, which starts once the first sweep is over.
func (s *Service) admit(who commands.Login, work func() error) error {
	d := s.device
	who.User.Since = d.Clock.Now().Truncate(time.Second)
	leave, err := d.Users.Enter(who.User, settings.MaxLogins.Get(d.Config.Config()))
	if err != nil {
		d.Audit.AddAccess(who.User, "login", err)
		return err
	}
	defer leave()
	if !who.Owner {
		d.Audit.AddAccess(who.User, "login", nil)
	}
	_ = d.Ready() // routing show and the events tell of a failed sweep
	return work()
}

// converse runs an interactive session, and tells the user why it ends if that was not their doing.
func (s *Service) converse(ctx context.Context, who commands.Login, console *shell.Console) error {
	err := s.admit(who, func() error {
		fmt.Fprint(console, commands.Banner(who))
		return commands.NewSession(who).Interact(ctx, console)
	})
	switch {
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(console, "\n% the switch is shutting down")
	case err != nil:
		fmt.Fprintf(console, "\n%% closed: %v\n", err)
	}
	return err
}

// CheckPassword records a failure, but not under a name that may be a mistyped password.
func (s *Service) CheckPassword(ctx context.Context, user account.User, password string) error {
	err := s.device.Gate.CheckLogin(ctx, user.Address, user.Name, password)
	if err != nil {
		if account.RoleOf(s.device.Config.Config(), user.Name) == "" {
			user.Name = "(unknown)"
		}
		s.device.Audit.AddAccess(user, "login", err)
	}
	return err
}

// stallLimit is how long a client may leave output unread.
const stallLimit = time.Minute

// impatient is a writer that hangs up on a client that stops reading.
type impatient struct {
	io.Writer
	hangUp func()
}

func (w impatient) Write(p []byte) (int, error) {
	defer time.AfterFunc(stallLimit, w.hangUp).Stop()
	return w.Writer.Write(p)
}
