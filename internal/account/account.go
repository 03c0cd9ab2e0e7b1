// Package account decides who may log in and with what rights, and keeps the list of those who have.
package account

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/crypto/bcrypt"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
)

// factoryPasswords are those of the real switch, which scripts written for it send.
var factoryPasswords = map[string]string{"admin": "123456", "guest": "voltaire", settings.Enable: "voltaire"}

// RoleOf returns an account's role, or "" if there is no such account.
func RoleOf(c config.Config, user string) settings.Role {
	role, _ := settings.Roles.Get(c, user)
	return cmp.Or(role, settings.FactoryRoles[user])
}

// MayLogIn reports whether there is such an account, and it is not disabled.
func MayLogIn(c config.Config, user string) bool {
	role := RoleOf(c, user)
	return role != "" && role != settings.Disabled
}

// MayEnable reports whether an account's role allows privileged commands.
func MayEnable(c config.Config, user string) bool {
	role := RoleOf(c, user)
	return role == settings.Admin || role == settings.Privileged
}

// IsPrivileged reports whether a user's account, key or token needs no enable password.
func IsPrivileged(c config.Config, user User) bool {
	if user.Token != "" {
		token, stands := settings.Tokens.Get(c, settings.TokenID{User: user.Name, Name: user.Token})
		return stands && (token.Privileged && MayEnable(c, user.Name) || RoleOf(c, user.Name) == settings.Privileged)
	}
	ofKey := settings.Admin
	if user.Key != "" {
		ofKey, _ = settings.Keys.Get(c, settings.AuthorizedKey{User: user.Name, Key: user.Key})
	}
	return ofKey == settings.Privileged || ofKey != "" && RoleOf(c, user.Name) == settings.Privileged
}

// Tidy returns the edits that drop the passwords and keys of accounts that are
// gone, and take the privilege from the keys of those that are read-only.
func Tidy(c config.Config) (edits []config.Edit) {
	for user := range settings.Passwords.All(c) {
		if user != settings.Enable && RoleOf(c, user) == "" {
			edits = append(edits, settings.Passwords.Delete(user))
		}
	}
	for key, ofKey := range settings.Keys.All(c) {
		switch role, edit := RoleOf(c, key.User), settings.Keys.Delete(key); {
		case role == "":
			edits = append(edits, edit)
		case role == settings.ReadOnly && ofKey == settings.Privileged:
			edit.Value = string(settings.Admin)
			edits = append(edits, edit)
		}
	}
	return edits
}

// Names lists all accounts.
func Names(c config.Config) []string {
	roles := maps.Clone(settings.FactoryRoles)
	maps.Insert(roles, settings.Roles.All(c))
	return slices.Sorted(maps.Keys(roles))
}

// SetRole returns the edit that gives an account a role.
func SetRole(user string, role settings.Role) (config.Edit, error) {
	if settings.FactoryRoles[user] == role {
		return settings.Roles.Delete(user), nil
	}
	return settings.Roles.Set(user, role)
}

// Remove returns the edits that take an account away with its password and keys.
func Remove(c config.Config, user string) []config.Edit {
	edits := []config.Edit{settings.Roles.Delete(user), RemovePassword(user)}
	if settings.FactoryRoles[user] != "" {
		edits[0].Value = string(settings.Disabled)
	}
	for key := range settings.Keys.All(c) {
		if key.User == user {
			edits = append(edits, settings.Keys.Delete(key))
		}
	}
	return edits
}

// RemovePassword returns the edit after which no password lets an account in.
func RemovePassword(user string) config.Edit {
	edit := settings.Passwords.Delete(user)
	if factoryPasswords[user] != "" {
		edit.Value = settings.NoPassword
	}
	return edit
}

// longestPassword is what bcrypt takes.
const longestPassword = 72

// SetPassword returns the edit that gives an account, or settings.Enable, a password.
func SetPassword(user, password string) (config.Edit, error) {
	switch {
	case password == factoryPasswords[user] && password != "":
		return settings.Passwords.Delete(user), nil // so that it is still known for what it is
	case password == "" || len(password) > longestPassword:
		return config.Edit{}, fmt.Errorf("a password has 1 to %d bytes", longestPassword)
	case strings.ContainsFunc(password, unicode.IsControl):
		return config.Edit{}, errors.New("a password cannot hold a control character")
	}
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.DefaultCost)
	if err != nil {
		return config.Edit{}, err
	}
	return settings.Passwords.Set(user, string(hash))
}

// FactoryPasswords lists the accounts, and settings.Enable, whose factory password still lets someone in.
func FactoryPasswords(c config.Config) (users []string) {
	for _, user := range slices.Sorted(maps.Keys(factoryPasswords)) {
		if _, changed := settings.Passwords.Get(c, user); !changed && (user == settings.Enable || MayLogIn(c, user)) {
			users = append(users, user)
		}
	}
	return users
}
