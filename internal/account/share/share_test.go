package share

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"

	"pgregory.net/rapid"
)

func TestANewcomerGoesBeforeAQueue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := NewPool(1, 1)
		first, _ := pool.Take(t.Context(), "greedy")
		var order []string
		for _, holder := range []string{"greedy", "greedy", "greedy", "modest"} {
			go func() {
				release, _ := pool.Take(t.Context(), holder)
				order = append(order, holder)
				release()
			}()
			synctest.Wait()
		}
		first()
		synctest.Wait()
		if want := []string{"modest", "greedy", "greedy", "greedy"}; !slices.Equal(order, want) || len(pool.holders) > 0 {
			t.Errorf("served %q, and %d holders are left", order, len(pool.holders))
		}
	})
}

func TestAHolderWaitsAtItsLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool, gone := NewPool(2, 3), errors.New("gone")
		ctx, leave := context.WithCancelCause(t.Context())
		outcomes := make(chan error, 5)
		for _, holder := range []string{"a", "a", "a", "b", "c"} {
			go func() {
				_, err := pool.Take(ctx, holder)
				outcomes <- err
			}()
			synctest.Wait()
		}
		if a, b := pool.holders["a"].held, pool.holders["b"].held; len(outcomes) != 3 || a != 2 || b != 1 {
			t.Fatalf("%d got a turn, a has %d and b %d", len(outcomes), a, b)
		}
		leave(gone)
		for _, want := range []error{nil, nil, nil, gone, gone} {
			if err := <-outcomes; !errors.Is(err, want) {
				t.Errorf("got %v, want %v", err, want)
			}
		}
		if pool.lent != 3 || pool.holders["c"] != nil {
			t.Errorf("those who left changed the pool: %d lent", pool.lent)
		}
	})
}

func TestSeatsKeepEveryShare(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		holders, limit := []string{"a", "b", "c"}, rapid.IntRange(1, 12).Draw(t, "limit")
		var seats Seats
		held := map[string][]*Seat{}
		for range 60 {
			holder := rapid.SampledFrom(holders).Draw(t, "holder")
			if own := held[holder]; len(own) > 0 && rapid.IntRange(0, 3).Draw(t, "leaves") == 0 {
				own[0].Leave()
				own[0].Leave()
				held[holder] = own[1:]
				continue
			}
			var seat *Seat
			seat = seats.Take(holder, limit, func() {
				if own := held[holder]; own[0] != seat || len(own) < max(len(held["a"]), len(held["b"]), len(held["c"]), 2) {
					t.Fatalf("%s lost a seat that is not the oldest of the greediest: %v", holder, held)
				}
				held[holder] = held[holder][1:]
			})
			if seat != nil {
				held[holder] = append(held[holder], seat)
			} else if len(held[holder]) < limit/len(holders) {
				t.Fatalf("%s is refused below its share: %v", holder, held)
			}
			if taken := len(held["a"]) + len(held["b"]) + len(held["c"]); taken > limit || taken != seats.taken {
				t.Fatalf("%d are held, and %d counted", taken, seats.taken)
			}
		}
	})
}

func TestInsistingCostsTheIdlestSeat(t *testing.T) {
	var seats Seats
	var lost []int
	sit := func(number int) *Seat { return seats.Insist("a", 2, func() { lost = append(lost, number) }) }
	first := sit(1)
	sit(2)
	first.UseAs("a")
	sit(3)
	if !slices.Equal(lost, []int{2}) {
		t.Errorf("lost %v", lost)
	}
}
