package account

import (
	"fmt"
	"slices"
	"sync"
	"time"
)

// User is one login.
type User struct {
	Name string `json:"user"`
	// Via is telnet, ssh, http, serial, console or batch. Only the first three have an Address.
	Via     string    `json:"via"`
	Address string    `json:"address,omitempty"`
	Since   time.Time `json:"since"`
	// Key is the SSH key that let the user in, if one did.
	Key string `json:"-"`
}

// From says where the user is, such as "ssh 192.0.2.1:50022".
func (u User) From() string {
	if u.Address == "" {
		return u.Via
	}
	return u.Via + " " + u.Address
}

func (u User) String() string { return fmt.Sprintf("%s (%s)", u.Name, u.From()) }

// Users lists who is logged in.
type Users struct {
	mu     sync.Mutex
	list   []*User
	remote int
}

// Enter adds a user until leave is called. The limit is on remote ones only, so
// that the owner of the switch can always get in.
func (u *Users) Enter(user User, limit int) (leave func(), err error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	counts := min(len(user.Address), 1)
	if counts > 0 && u.remote >= limit {
		return nil, fmt.Errorf("the limit of %d logins is reached", limit)
	}
	u.list, u.remote = append(u.list, &user), u.remote+counts
	return func() {
		u.mu.Lock()
		defer u.mu.Unlock()
		u.list, u.remote = slices.DeleteFunc(u.list, func(other *User) bool { return other == &user }), u.remote-counts
	}, nil
}

// List returns the users, earliest first.
func (u *Users) List() (users []User) {
	u.mu.Lock()
	defer u.mu.Unlock()
	for _, user := range u.list {
		users = append(users, *user)
	}
	return users
}
