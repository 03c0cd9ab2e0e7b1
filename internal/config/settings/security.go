package settings

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/crypto/bcrypt"
	"golang.org/x/crypto/ssh"

	"isrsh/internal/config"
)

// Role is what an account may do.
type Role string

// The roles. An Admin needs the enable password; a Privileged account does not.
const (
	Disabled   Role = "disabled"
	ReadOnly   Role = "read-only"
	Admin      Role = "admin"
	Privileged Role = "privileged"
)

// FactoryRoles are the accounts of a new switch. They can be disabled, but not removed.
var FactoryRoles = map[string]Role{"admin": Admin, "guest": ReadOnly}

// Open is the MetricsAccess that asks for no password.
const Open = "open"

// Enable stands for the enable password where an account's name would.
const Enable = "enable"

// NoPassword stands in Passwords for a factory account that has none, so that its factory password does not come back.
const NoPassword = "none"

var userPattern = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9._-]*$`)

// UserName is the kind of an account's name.
var UserName = config.Text("USER", 32, func(name string) error {
	if !userPattern.MatchString(name) {
		return errors.New("a user name starts with a letter, and holds only letters, digits, dots, dashes and underscores")
	}
	return nil
})

// AuthorizedKey is a public key that lets a user in.
type AuthorizedKey struct {
	User string
	// Key is as in an authorized_keys file, without options and comment.
	Key string
}

// KeyText spells a public key as AuthorizedKey holds it.
func KeyText(key ssh.PublicKey) string {
	return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key)))
}

var authorizedKey = config.Kind[AuthorizedKey]{
	Format: func(k AuthorizedKey) string { return k.User + " " + k.Key },
	Parse: func(text string) (AuthorizedKey, error) {
		user, line, _ := strings.Cut(text, " ")
		key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(line))
		if err != nil {
			return AuthorizedKey{}, fmt.Errorf("that is no public key: %w", err)
		}
		_, err = UserName.Parse(user)
		return AuthorizedKey{user, KeyText(key)}, err
	},
}

func security(name, initial, help string) config.Decl {
	return config.Decl{Key: "security." + name, Scope: config.Own, Mode: "security", Noun: name, Label: name, Default: initial, Help: help}
}

func accountOf(index string) string {
	user, _, _ := strings.Cut(index, " ")
	return "the account " + user
}

// Who may log in, and for how long.
var (
	Roles = config.NewTable(config.Decl{Key: "security.accounts", Scope: config.Own, Unit: accountOf, Mode: "security", Spell: func(user, role string) []string {
		if FactoryRoles[user] != "" {
			return []string{"account", "set", user, role}
		}
		return []string{"account", "add", user, role}
	}},
		UserName, config.OneOf(Disabled, ReadOnly, Admin, Privileged))

	// Passwords has bcrypt hashes. A factory account without one has its factory password.
	Passwords = config.NewTable(config.Decl{Key: "security.passwords", Scope: config.Own, Unit: accountOf, Mode: "security", Secret: true, Spell: func(user, hash string) []string {
		return []string{"password", "update", user, hash}
	}},
		UserName, config.Text("HASH", 128, func(hash string) error {
			if _, err := bcrypt.Cost([]byte(hash)); err != nil && hash != NoPassword {
				return errors.New("that is no bcrypt hash")
			}
			return nil
		}))

	// Keys has Privileged for a key that needs no enable password, and else Admin: it gives what its account has.
	Keys = config.NewTable(config.Decl{Key: "security.ssh-keys", Scope: config.Own, Unit: accountOf, Mode: "security", Spell: func(index, role string) []string {
		words := append([]string{"ssh-key", "add"}, strings.Fields(index)...)
		if Role(role) == Privileged {
			words = append(words, role)
		}
		return words
	}},
		authorizedKey, config.OneOf(Admin, Privileged))

	IdleTimeout = config.NewSetting(security("idle-timeout", "1800", "Seconds without a key after which a login is closed; 0 for never"),
		config.Int("SECONDS", 0, 604800))

	LoginTimeout = config.NewSetting(security("login-timeout", "60", "Seconds that a new connection has to log in"), config.Int("SECONDS", 1, 3600))

	MetricsAccess = config.NewSetting(security("metrics-access", "account", "Whether /metrics asks for an account's password or token"), config.OneOf("account", Open))

	MaxLogins = config.NewSetting(security("max-logins", "1000", "How many telnet, SSH and web logins there may be at once"), config.Int("COUNT", 1, 10000))
)
