package login

import (
	"context"
	"time"

	"isrsh/internal/account"
)

// CheckToken returns the user whose token it is, with a proof that the caller closes.
// Only a refusal is recorded, since every request shows the token anew.
func (s *Service) CheckToken(ctx context.Context, user account.User, token string) (account.User, error) {
	user.Since = s.device.Clock.Now().Truncate(time.Second)
	user, err := s.device.Users.CheckToken(ctx, user, token)
	if err != nil {
		user.Name = "(unknown)"
		s.device.Audit.AddAccess(user, "login", err)
	}
	return user, err
}

// OpenToken checks a token, and lists its user for one request, until Leave.
func (s *Service) OpenToken(ctx context.Context, user account.User, token string) (*Browser, error) {
	user, err := s.CheckToken(ctx, user, token)
	if err != nil {
		return nil, err
	}
	login, err := s.device.Users.Enter(context.Background(), user)
	if err != nil {
		user.Proof.Close()
		s.device.Audit.AddAccess(user, "login", err)
		return nil, err
	}
	context.AfterFunc(login.Context, user.Proof.Close)
	return &Browser{Login: login, service: s}, nil
}
