package account

import (
	"context"
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"
	"sync"
	"time"

	"isrsh/internal/account/share"
	"isrsh/internal/config"
	"isrsh/internal/config/settings"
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
	// Token is the name of the API token that did.
	Token string `json:"token,omitempty"`
	// ID is given by Users.Enter.
	ID int `json:"id"`
	// Proof is nil for the owner of the switch, who shows none.
	Proof *Proof `json:"-"`
}

// From says where the user is, such as "ssh 192.0.2.1:50022".
func (u User) From() string {
	switch {
	case u.Address == "":
		return u.Via
	case u.Token != "":
		return u.Via + " " + u.Address + " token " + u.Token
	default:
		return u.Via + " " + u.Address
	}
}

func (u User) String() string { return fmt.Sprintf("%s (%s)", u.Name, u.From()) }

// Host returns the host of an address, or else the address.
func Host(address string) string {
	if host, _, err := net.SplitHostPort(address); err == nil {
		return host
	}
	return address
}

// Users lists who is logged in, and ends the logins whose password, key, token or account is gone.
type Users struct {
	config *config.Store
	// seats are those of remote logins only, so that the owner of the switch can always get in.
	seats share.Seats

	mu       sync.Mutex
	lastID   int
	logins   map[int]*Login
	proofs   map[*Proof]bool
	reviewed config.Config
	// tokenUses has the last use of each token, by its hash.
	tokenUses map[string]TokenUse
}

// NewUsers returns an empty list that follows the accounts in a store.
func NewUsers(store *config.Store) *Users {
	u := &Users{config: store, logins: map[int]*Login{}, proofs: map[*Proof]bool{}, reviewed: store.Config(), tokenUses: map[string]TokenUse{}}
	store.SetAmendment(amendTokens)
	store.Watch(u.review)
	store.SetUndoRules(config.UndoRules{Withholds: isForAnotherAccount, Guard: forbidAnyLockout})
	return u
}

// Login is an entry of Users.
type Login struct {
	User
	// Context ends with the login. Its cause is for the user to read.
	Context context.Context

	users  *Users
	cancel context.CancelCauseFunc
	seat   *share.Seat
}

// Enter lists a user until Leave, or until the login is ended.
func (u *Users) Enter(ctx context.Context, user User) (*Login, error) {
	l := &Login{User: user, users: u}
	l.Context, l.cancel = context.WithCancelCause(ctx)
	var seat *share.Seat
	if limit := settings.MaxLogins.Get(u.config.Config()); user.Address != "" {
		full := fmt.Errorf("the limit of %d logins is reached", limit)
		seat = u.seats.Take(user.Name, limit, func() {
			l.End(fmt.Errorf("%w, and %s had the most; this one made room for another account", full, user.Name))
		})
		if seat == nil {
			l.cancel(full)
			return nil, full
		}
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	u.lastID++
	l.ID, l.seat, u.logins[u.lastID] = u.lastID, seat, l
	if user.Proof != nil && user.Proof.ended != nil {
		l.end(user.Proof.ended)
	}
	if err := context.Cause(l.Context); err != nil {
		l.end(err)
		return nil, err
	}
	return l, nil
}

// Touch marks the login as just used. When seats run out, an account loses its idlest login first.
func (l *Login) Touch() {
	if l.seat != nil {
		l.seat.UseAs(l.Name)
	}
}

// Leave ends a login of its own accord.
func (l *Login) Leave() { l.End(context.Canceled) }

// End ends a login for a reason, unless it has ended already.
func (l *Login) End(reason error) {
	l.users.mu.Lock()
	defer l.users.mu.Unlock()
	l.end(reason)
}

func (l *Login) end(reason error) {
	l.cancel(reason)
	delete(l.users.logins, l.ID)
	if l.seat != nil {
		l.seat.Leave()
	}
}

// List returns the users, earliest first.
func (u *Users) List() (users []User) {
	u.mu.Lock()
	defer u.mu.Unlock()
	for _, id := range slices.Sorted(maps.Keys(u.logins)) {
		users = append(users, u.logins[id].User)
	}
	return users
}

// LogOut ends the login with an id, or all of an account, but never that of by. It returns those that it ended.
// An SSH connection goes with its logins, or it could open more without a password.
func (u *Users) LogOut(idOrName string, by User) (ended []User) {
	u.mu.Lock()
	defer u.mu.Unlock()
	reason := fmt.Errorf("logged out by %s", by)
	for p := range u.proofs {
		if p.name == idOrName && p != by.Proof {
			p.ended = reason
		}
	}
	for _, l := range u.logins {
		if l.ID != by.ID && (l.Name == idOrName || strconv.Itoa(l.ID) == idOrName) {
			if l.Proof != nil && l.Proof != by.Proof {
				l.Proof.ended = reason
			}
			l.end(reason)
			ended = append(ended, l.User)
		}
	}
	ended = append(ended, u.endUnproven(by.Proof)...)
	slices.SortFunc(ended, func(a, b User) int { return a.ID - b.ID })
	return ended
}

// endUnproven ends the logins whose proof has ended, except those that rest on spared.
func (u *Users) endUnproven(spared *Proof) (ended []User) {
	for _, l := range u.logins {
		if p := l.Proof; p != nil && p != spared && p.ended != nil {
			l.end(p.ended)
			ended = append(ended, l.User)
		}
	}
	return ended
}
