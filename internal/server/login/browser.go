package login

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"isrsh/internal/account"
)

// Browser is a login over HTTP. Each request is a batch of its own, so it may serve several at once.
type Browser struct {
	*account.Login

	service *Service
	// enableTerm is nil until the enable password is given.
	enableTerm atomic.Pointer[context.Context]
}

// OpenBrowser checks a password, and lists the user until Leave.
func (s *Service) OpenBrowser(ctx context.Context, user account.User, password string) (b *Browser, err error) {
	if user.Proof, err = s.prove(ctx, user, password); err != nil {
		return nil, err
	}
	login, err := s.enter(context.Background(), user)
	if err != nil {
		user.Proof.Close()
		return nil, err
	}
	context.AfterFunc(login.Context, user.Proof.Close)
	return &Browser{Login: login, service: s}, nil
}

// Rights tells whether the user may give privileged commands, and whether the enable password would allow that.
func (b *Browser) Rights() (enabled, mayEnable bool) {
	now, term := b.service.device.Config.Config(), b.enableTerm.Load()
	mayEnable = account.MayEnable(now, b.Name)
	return account.IsPrivileged(now, b.User) || mayEnable && term != nil && (*term).Err() == nil, mayEnable
}

// LostEnable says why the enable password that was given no longer counts, or is nil.
func (b *Browser) LostEnable() error {
	if term := b.enableTerm.Load(); term != nil {
		return context.Cause(*term)
	}
	return nil
}

// Enable takes the enable password.
func (b *Browser) Enable(ctx context.Context, password string) (err error) {
	d, term := b.service.device, b.Proof.EnableTerm()
	if _, may := b.Rights(); !may {
		err = b.Refusal()
	} else if d.Gate.CheckEnable(ctx, b.Address, password) != nil {
		err = errors.New("wrong password")
	}
	if err != nil {
		b.enableTerm.Store(nil)
		d.Audit.AddAccess(b.User, "enable", err)
		return err
	}
	b.enableTerm.Store(&term)
	return nil
}

// ErrUnprivileged marks the refusal of a privileged command.
var ErrUnprivileged = errors.New("that is a privileged command")

// Refusal is the answer to a privileged request from a login that is not enabled.
func (b *Browser) Refusal() error {
	switch _, may := b.Rights(); {
	case !may:
		return fmt.Errorf("%w, and the account %s is read-only", ErrUnprivileged, b.Name)
	case b.Token != "":
		return fmt.Errorf("%w, and the token %s is not privileged", ErrUnprivileged, b.Token)
	case b.LostEnable() != nil:
		return fmt.Errorf("%w, and %w: give the enable password first", ErrUnprivileged, b.LostEnable())
	default:
		return fmt.Errorf("%w: give the enable password first", ErrUnprivileged)
	}
}
