package account

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"maps"
	"sync"
	"time"

	"golang.org/x/crypto/bcrypt"

	"isrsh/internal/account/share"
	"isrsh/internal/config"
	"isrsh/internal/config/settings"
)

// ErrRefused does not tell a wrong name from a wrong password.
var ErrRefused = errors.New("wrong user name or password")

const (
	// Each failure costs this, and later attempts wait twice as long each time, up to the longest.
	firstDelay, longestDelay = time.Second, 8 * time.Second
	// An attempt that would have to queue for longer is refused unchecked.
	longestQueue = 30 * time.Second
	forgetAfter  = 10 * time.Minute
	maxSuspects  = 10_000
)

// Gate checks passwords, and slows down those who guess.
type Gate struct {
	config func() config.Config
	// hashing lets one bcrypt run at a time, so that logins leave a core to the subnet manager.
	// Accounts take turns, so that guesses at one do not hold up the others.
	hashing *share.Pool
	pepper  []byte

	mu       sync.Mutex
	suspects map[suspect]penalty
	pruned   time.Time
	// proven has, by user, a quick digest of the hash and the password that last matched it.
	proven map[string][]byte
}

type suspect struct{ host, user string }

type penalty struct {
	delay time.Duration
	until time.Time
}

// NewGate returns a gate that goes by the configuration of the moment.
func NewGate(current func() config.Config) *Gate {
	return &Gate{config: current, hashing: share.NewPool(1, 1), pepper: []byte(rand.Text()), suspects: map[suspect]penalty{}, proven: map[string][]byte{}}
}

// CheckLogin checks an account's password. From is the address that it came from.
func (g *Gate) CheckLogin(ctx context.Context, from, user, password string) error {
	return g.attempt(ctx, from, user, func() bool { return g.matches(ctx, user, password) && MayLogIn(g.config(), user) })
}

// CheckEnable checks the enable password.
func (g *Gate) CheckEnable(ctx context.Context, from, password string) error {
	return g.attempt(ctx, from, settings.Enable, func() bool { return g.matches(ctx, settings.Enable, password) })
}

// attempt makes even parallel attempts from one host on one account wait their turn, once one has failed.
func (g *Gate) attempt(ctx context.Context, from, user string, check func() bool) error {
	who := suspect{Host(from), user}
	if _, err := settings.UserName.Parse(user); err != nil {
		who.user = "" // so that noise takes no room
	}
	if wait := g.queue(who); wait <= longestQueue && pause(ctx, wait) && check() {
		g.mu.Lock()
		defer g.mu.Unlock()
		delete(g.suspects, who)
		return nil
	}
	g.punish(who)
	pause(ctx, firstDelay)
	return ErrRefused
}

func (g *Gate) queue(who suspect) time.Duration {
	g.mu.Lock()
	defer g.mu.Unlock()
	p, known := g.suspects[who]
	wait := max(time.Until(p.until), 0)
	if known && wait <= longestQueue {
		g.suspects[who] = penalty{p.delay, time.Now().Add(wait + p.delay)}
	}
	return wait
}

func (g *Gate) punish(who suspect) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.suspects) >= maxSuspects && time.Since(g.pruned) >= firstDelay {
		maps.DeleteFunc(g.suspects, func(_ suspect, p penalty) bool { return time.Since(p.until) > 0 })
		g.pruned = time.Now()
	}
	p, known := g.suspects[who]
	if !known && RoleOf(g.config(), who.user) == "" && who.user != settings.Enable && len(g.suspects) >= maxSuspects {
		return // made-up names must not fill the memory
	}
	if time.Since(p.until) > forgetAfter {
		p.delay = 0
	}
	p.delay = min(max(2*p.delay, firstDelay), longestDelay)
	if next := time.Now().Add(p.delay); next.After(p.until) {
		p.until = next
	}
	g.suspects[who] = p
}

func pause(ctx context.Context, wait time.Duration) bool {
	select {
	case <-time.After(wait):
		return true
	case <-ctx.Done():
		return false
	}
}

func (g *Gate) digest(hash, password string) []byte {
	mac := hmac.New(sha256.New, g.pepper)
	mac.Write([]byte(hash + "\x00" + password))
	return mac.Sum(nil)
}

func (g *Gate) matches(ctx context.Context, user, password string) bool {
	hash, changed := settings.Passwords.Get(g.config(), user)
	digest := g.digest(hash, password)
	if !changed {
		return factoryPasswords[user] != "" && hmac.Equal(digest, g.digest(hash, factoryPasswords[user]))
	}
	if g.isProven(user, digest) {
		return true
	}
	waiting, cancel := context.WithTimeout(ctx, longestQueue)
	defer cancel()
	release, err := g.hashing.Take(waiting, user)
	if err != nil {
		return false
	}
	defer release()
	// bcrypt would ignore what lies beyond its limit.
	if len(password) > longestPassword || !g.isProven(user, digest) && bcrypt.CompareHashAndPassword([]byte(hash), []byte(password)) != nil {
		return false
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.proven[user] = digest
	return true
}

func (g *Gate) isProven(user string, digest []byte) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return hmac.Equal(g.proven[user], digest)
}
