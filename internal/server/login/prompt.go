package login

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"isrsh/internal/account"
	"isrsh/internal/config/settings"
	"isrsh/shell"
)

// askWho holds the dialogue of a Unix login, and fills in the user's name and proof.
func (s *Service) askWho(ctx context.Context, console *shell.Console, user *account.User) error {
	const tries = 3
	ctx, cancel := context.WithTimeoutCause(ctx, s.seconds(settings.LoginTimeout), errLoginTimeout)
	defer cancel()
	for failures := 0; failures < tries; {
		name, err := console.Ask(ctx, s.device.Name()+" login: ")
		if user.Name = strings.TrimSpace(name); err == nil && user.Name == "" {
			continue
		}
		password := ""
		if err == nil {
			password, err = console.AskSecret(ctx, "Password: ")
		}
		if err != nil {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return err
		}
		if user.Proof, err = s.prove(ctx, *user, password); err == nil {
			return nil
		}
		fmt.Fprint(console, "Login incorrect\n\n")
		failures++
	}
	return errors.New("too many failed logins")
}

var errLoginTimeout = errors.New("the login timed out")

// logIn serves one user at a terminal that has no login of its own. Known is called once the password is accepted.
func (s *Service) logIn(ctx context.Context, console *shell.Console, p *pacer, user account.User, known func()) error {
	if err := s.askWho(ctx, console, &user); err != nil {
		if !errors.Is(err, io.EOF) {
			fmt.Fprintf(console, "\n%% closed: %v\n", err)
		}
		return err
	}
	defer user.Proof.Close()
	known()
	return s.converse(ctx, s.guest(user), console, p)
}

// serial serves one user after the other, until the line is hung up or Ctrl-D is the answer to the login prompt.
func (s *Service) serial(ctx context.Context, terminal shell.Terminal) error {
	terminal.Idle = s.idleTimeout
	console := shell.NewConsole(terminal)
	defer console.Close()
	for ctx.Err() == nil {
		if err := s.logIn(ctx, console, &pacer{}, account.User{Via: "serial"}, func() {}); errors.Is(err, io.EOF) {
			return nil
		}
		fmt.Fprintln(console)
		if err := console.Flush(); err != nil {
			return err
		}
	}
	return nil
}
