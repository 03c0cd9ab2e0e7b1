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
	load *workload
}

// New returns the service for a switch.
func New(d *device.Device) *Service {
	return &Service{device: d, turn: make(chan struct{}, 1), load: newWorkload()}
}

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

// enter lists a user, and records that or the refusal.
func (s *Service) enter(ctx context.Context, user account.User) (*account.Login, error) {
	d := s.device
	user.Since = d.Clock.Now().Truncate(time.Second)
	login, err := d.Users.Enter(ctx, user)
	if err != nil || user.Proof != nil {
		d.Audit.AddAccess(user, "login", err)
	}
	return login, err
}

// admit lists a user for as long as work runs, which starts once the first sweep is over.
func (s *Service) admit(ctx context.Context, who commands.Login, p *pacer, work func(context.Context, commands.Login) error) error {
	login, err := s.enter(ctx, who.User)
	if err != nil {
		return err
	}
	defer login.Leave()
	who.User, p.login = login.User, login
	defer func() { p.login = nil }()
	_ = s.device.Ready() // routing show and the events tell of a failed sweep
	if err = work(login.Context, who); errors.Is(err, context.Canceled) && login.Context.Err() != nil && ctx.Err() == nil {
		return ended{context.Cause(login.Context)}
	}
	return err
}

// ended is why someone else ended a login.
type ended struct{ error }

// converse runs an interactive session, and tells the user why it ends if that was not their doing.
func (s *Service) converse(ctx context.Context, who commands.Login, console *shell.Console, p *pacer) error {
	err := s.admit(ctx, who, p, func(ctx context.Context, who commands.Login) error {
		fmt.Fprint(console, commands.Banner(who))
		return commands.NewSession(who).Interact(ctx, console)
	})
	switch {
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(console, "\n% the switch is shutting down")
	case err != nil:
		fmt.Fprintf(console, "\n%% closed: %s\n", shell.Printable(err.Error()))
	}
	return err
}

// prove checks a password, and returns the proof on which logins may rest. The caller closes it.
func (s *Service) prove(ctx context.Context, user account.User, password string) (*account.Proof, error) {
	checked := s.device.Config.Config()
	if err := s.CheckPassword(ctx, user, password); err != nil {
		return nil, err
	}
	return s.device.Users.Prove(user, checked)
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
