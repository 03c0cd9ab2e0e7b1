package login

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"isrsh/internal/config/settings"
)

func TestAFullPoolLetsInAnAccountBelowItsShare(t *testing.T) {
	onSwitch(t, func(b bench) {
		b.set(settings.MaxLogins.Decl, "", "4")
		busy, idle := b.terminal("guest", "voltaire"), b.terminal("guest", "voltaire")
		b.browser("guest")
		b.browser("guest")
		busy.sees("version show\r", "build Id")
		b.browser("admin")
		idle.sees("", "% closed: the limit of 4 logins is reached, and guest had the most")
		b.browser("admin")
		for name, password := range factoryPasswords {
			if _, err := b.open(name, password); err == nil {
				b.t.Errorf("%s got in beyond its share", name)
			}
		}
		busy.sees("version show\r", "build Id")
	})
}

func TestAnAccountAtItsLimitHoldsUpOnlyItself(t *testing.T) {
	onSwitch(t, func(b bench) {
		guest, admin := b.terminal("guest", "voltaire"), b.terminal("admin", "123456")
		var done func()
		for range commandsEach {
			done, _ = b.Work(b.t.Context(), "guest")
		}
		time.Sleep(coreSlice)
		if shown := guest.sees("version show\r", ""); strings.Contains(shown, "build Id") {
			b.t.Error("a ninth command ran")
		}
		admin.sees("version show\r", "build Id")
		done()
		guest.sees("", "build Id")
	})
}

func TestPagersAreBounded(t *testing.T) {
	onSwitch(t, func(b bench) {
		const paged = "terminal length 2\rsm-info show\r"
		admin, first := b.terminal("admin", "123456"), b.terminal("guest", "voltaire")
		admin.sees(paged, "--More--")
		first.sees(paged, "--More--")
		for range maxPaging - 1 {
			b.terminal("guest", "voltaire").sees(paged, "--More--")
		}
		first.sees("", "% the rest of the output is dropped")
		admin.sees(" ", "=")
	})
}

func TestLargeRepliesTakeTurns(t *testing.T) {
	onSwitch(t, func(b bench) {
		grown := func(name string) (*Request, chan error) {
			request, err := b.browser(name).Begin(b.t.Context())
			b.must(err)
			request.size = smallReply + 1
			ran := make(chan error, 1)
			go func() {
				_, err := request.Run([]string{"version show"}, false)
				ran <- err
			}()
			synctest.Wait()
			return request, ran
		}
		first, firstRan := grown("guest")
		_, secondRan := grown("guest")
		if _, otherRan := grown("admin"); len(firstRan) != 1 || len(secondRan) != 0 || len(otherRan) != 1 {
			b.t.Fatalf("ran: %d, %d and %d", len(firstRan), len(secondRan), len(otherRan))
		}
		first.Close()
		b.must(<-secondRan)
	})
}

func TestARequestWhoseClientHasGoneStopsWaiting(t *testing.T) {
	onSwitch(t, func(b bench) {
		browser := b.browser("guest")
		for range requestsEach {
			_, err := browser.Begin(b.t.Context())
			b.must(err)
		}
		ctx, cancel := context.WithTimeout(b.t.Context(), time.Minute)
		defer cancel()
		if _, err := browser.Begin(ctx); err == nil {
			b.t.Error("a ninth request got a turn")
		}
	})
}

func TestCommandsThatOnlyWaitTakeNoTurn(t *testing.T) {
	onSwitch(t, func(b bench) {
		for range commandsEach {
			b.enabledTerminal().sees("utilities counters watch interval 60\r", "")
			time.Sleep(time.Second)
		}
		b.enabledTerminal().sees("version show\r", "build Id")
	})
}
