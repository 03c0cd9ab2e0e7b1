package account

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
)

// HasPassword reports whether some password lets an account in, the factory's included.
func HasPassword(c config.Config, user string) bool {
	hash, changed := settings.Passwords.Get(c, user)
	return hash != settings.NoPassword && (changed || factoryPasswords[user] != "")
}

// CanLogIn reports whether an account is open, and has a password or a key.
func CanLogIn(c config.Config, user string) bool {
	hasSecret := HasPassword(c, user)
	for key := range settings.Keys.All(c) {
		hasSecret = hasSecret || key.User == user
	}
	return hasSecret && MayLogIn(c, user)
}

func hasAdministrator(c config.Config) bool {
	return slices.ContainsFunc(Names(c), func(user string) bool { return MayEnable(c, user) && CanLogIn(c, user) })
}

// LocksOut reports a change after which no administrator could log in.
func LocksOut(before, after config.Config) bool {
	return !config.Same(before, after, settings.Roles.Decl, settings.Passwords.Decl, settings.Keys.Decl) && hasAdministrator(before) && !hasAdministrator(after)
}

// ForbidLockout is the guard on changes by a login that has an account. It lets
// the last key go, since a script replaces a key by deleting it first.
func ForbidLockout(before, after config.Config) error {
	if err := forbidAnyLockout(before, after); err != nil && !config.Same(before, after, settings.Roles.Decl, settings.Passwords.Decl) {
		return fmt.Errorf("%w: first give another account that role and a password or key, or use the local console", err)
	}
	return nil
}

func forbidAnyLockout(before, after config.Config) error {
	if LocksOut(before, after) {
		return errors.New("that would leave no administrator who can log in")
	}
	return nil
}

// isForAnotherAccount reports an undo that would give an old password or key to an account that has got another role
// since, and so may well be someone else's.
func isForAnotherAccount(tried, current config.Config, undo config.Edit) bool {
	user, _, _ := strings.Cut(undo.Index, " ")
	restores := undo.Decl == settings.Passwords.Decl || undo.Decl == settings.Keys.Decl && undo.Value != ""
	return restores && RoleOf(tried, user) != RoleOf(current, user)
}
