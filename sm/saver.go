package sm

import "sync"

// saver writes the manager's memory on a goroutine of its own, so that no sweep waits for the disk.
type saver struct {
	writers sync.WaitGroup

	mu sync.Mutex
	// next replaces any earlier write that has not begun. Followers run once it, or the one under way, is done.
	next      func()
	followers []func()
	running   bool
}

func (s *saver) start(write func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.next = write
	if !s.running {
		s.running = true
		s.writers.Go(s.run)
	}
}

// after runs f, which must not wait, once all that has been started is written.
func (s *saver) after(f func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running {
		s.followers = append(s.followers, f)
	} else {
		f()
	}
}

func (s *saver) run() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.next != nil || s.followers != nil {
		write, followers := s.next, s.followers
		s.next, s.followers = nil, nil
		s.mu.Unlock()
		if write != nil {
			write()
		}
		for _, f := range followers {
			f()
		}
		s.mu.Lock()
	}
	s.running = false
}
