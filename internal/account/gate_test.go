package account

import (
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
)

func withPassword(t *testing.T, c config.Config, user, password string) config.Config {
	t.Helper()
	edit, err := SetPassword(user, password)
	if err != nil {
		t.Fatal(err)
	}
	return c.With(edit)
}

func TestPasswords(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		long := strings.Repeat("x", longestPassword)
		now := withPassword(t, withPassword(t, config.Config{}, "admin", long), "nobody", "pw")
		gate := NewGate(func() config.Config { return now })
		for _, c := range []struct {
			user, password string
			admitted       bool
		}{
			{"guest", "voltaire", true}, {"admin", long, true}, {"admin", long, true}, {"admin", long + "x", false},
			{"admin", "123456", false}, {"nobody", "pw", false}, {"ghost", "", false}, {settings.Enable, "voltaire", false},
		} {
			if err := gate.CheckLogin(t.Context(), "192.0.2.1:5", c.user, c.password); (err == nil) != c.admitted {
				t.Errorf("%+v: %v", c, err)
			}
		}
		if now = withPassword(t, now, "admin", "new"); gate.CheckLogin(t.Context(), "", "admin", long) == nil {
			t.Error("a password that was changed still works")
		}
		if got := FactoryPasswords(now.With(Remove(now, "guest")...)); !slices.Equal(got, []string{settings.Enable}) {
			t.Errorf("factory passwords: %q", got)
		}
	})
}

func TestGuessingInParallelGainsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gate := NewGate(func() config.Config { return config.Config{} })
		checked := 0
		var mu sync.Mutex
		guess := func() {
			_ = gate.attempt(t.Context(), "192.0.2.1:5", "admin", func() bool {
				mu.Lock()
				defer mu.Unlock()
				checked++
				return false
			})
		}
		start := time.Now()
		guess()
		var all sync.WaitGroup
		for range 1000 {
			all.Go(guess)
		}
		all.Wait()
		if seconds := int(time.Since(start).Seconds()); checked > seconds+1 {
			t.Errorf("%d guesses were checked in %d s", checked, seconds)
		}
		start = time.Now()
		if err := gate.CheckLogin(t.Context(), "192.0.2.2:5", "admin", "123456"); err != nil || time.Since(start) > 0 {
			t.Errorf("another host waited %v: %v", time.Since(start), err)
		}
	})
}
