package account

import (
	"fmt"

	"golang.org/x/crypto/bcrypt"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
)

// HashOf returns the stored hash of a password, if it is the one that the account has been given.
func HashOf(c config.Config, user, password string) (hash string, same bool) {
	hash, _ = settings.Passwords.Get(c, user)
	return hash, bcrypt.CompareHashAndPassword([]byte(hash), []byte(password)) == nil
}

// CheckWayBack refuses a change after which a user could not log in the same way again, and change it back.
func CheckWayBack(before, after config.Config, user User) error {
	key := settings.AuthorizedKey{User: user.Name, Key: user.Key}
	_, hadKey := settings.Keys.Get(before, key)
	_, hasKey := settings.Keys.Get(after, key)
	var lost string
	switch {
	case !MayLogIn(after, user.Name):
		lost = "account"
	case !MayEnable(after, user.Name):
		lost = "role"
	case hadKey && !hasKey:
		lost = "SSH key"
	case user.Key == "" && user.Token == "" && HasPassword(before, user.Name) && !HasPassword(after, user.Name):
		lost = "password"
	case IsPrivileged(before, user) && !IsPrivileged(after, user):
		lost = "privilege"
	default:
		return forbidAnyLockout(before, after)
	}
	return fmt.Errorf("this login, of %s, would lose its %s", user.Name, lost)
}
