package share

import (
	"container/list"
	"sync"
)

// Seats are held for as long as their holders like, so nobody waits for one. When all are taken,
// a newcomer gets the least recently used seat of the holder with the most. The zero value is ready.
type Seats struct {
	mu       sync.Mutex
	taken    int
	byHolder map[string]*list.List
}

// Seat is one of Seats.
type Seat struct {
	seats  *Seats
	evict  func()
	holder string
	// place is nil once the seat is given up.
	place *list.Element
}

// Take returns nil if all seats are taken and the holder has its share. Evict is called
// if the seat goes to someone else, by that one's goroutine and under no lock.
func (s *Seats) Take(holder string, limit int, evict func()) *Seat {
	return s.take(holder, limit, evict, false)
}

// Insist is Take for a holder that would rather lose one of its own seats than go without a new one.
func (s *Seats) Insist(holder string, limit int, evict func()) *Seat {
	return s.take(holder, limit, evict, true)
}

func (s *Seats) take(holder string, limit int, evict func(), insists bool) *Seat {
	s.mu.Lock()
	if s.taken >= limit {
		greediest := holder
		for other := range s.byHolder {
			if s.count(other) > s.count(greediest) {
				greediest = other
			}
		}
		if !insists && s.count(greediest) <= s.count(holder)+1 {
			s.mu.Unlock()
			return nil
		}
		loser := s.byHolder[greediest].Front().Value.(*Seat)
		loser.vacate()
		defer loser.evict()
	}
	defer s.mu.Unlock()
	seat := &Seat{seats: s, evict: evict}
	seat.occupy(holder)
	return seat
}

func (s *Seats) count(holder string) int {
	if own := s.byHolder[holder]; own != nil {
		return own.Len()
	}
	return 0
}

func (seat *Seat) occupy(holder string) {
	s := seat.seats
	if s.byHolder == nil {
		s.byHolder = map[string]*list.List{}
	}
	if s.byHolder[holder] == nil {
		s.byHolder[holder] = list.New()
	}
	seat.holder, seat.place = holder, s.byHolder[holder].PushBack(seat)
	s.taken++
}

func (seat *Seat) vacate() {
	s := seat.seats
	s.byHolder[seat.holder].Remove(seat.place)
	if s.count(seat.holder) == 0 {
		delete(s.byHolder, seat.holder)
	}
	seat.place = nil
	s.taken--
}

// UseAs marks the seat as just used, and counts it to a holder from now on.
func (seat *Seat) UseAs(holder string) {
	seat.seats.mu.Lock()
	defer seat.seats.mu.Unlock()
	if seat.place != nil {
		seat.vacate()
		seat.occupy(holder)
	}
}

// Leave gives up the seat, unless it is lost already.
func (seat *Seat) Leave() {
	seat.seats.mu.Lock()
	defer seat.seats.mu.Unlock()
	if seat.place != nil {
		seat.vacate()
	}
}
