package mad

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// scriptedPort hands each request, numbered from 1, to a test's agent.
type scriptedPort struct {
	Port
	receive func(*Packet)
	agent   func(port *scriptedPort, number int, request Packet)
	sent    atomic.Int64
	failure error
}

func (s *scriptedPort) Listen(receive func(*Packet)) { s.receive = receive }

func (s *scriptedPort) Send(p *Packet) error {
	if number := s.sent.Add(1); s.failure == nil {
		s.agent(s, int(number), *p)
	}
	return s.failure
}

func (s *scriptedPort) answer(p Packet, status Status) {
	p.Answer(status)
	s.receive(&p)
}

func (s *scriptedPort) answerAfter(delay time.Duration, p Packet) {
	time.AfterFunc(delay, func() { s.answer(p, 0) })
}

func scripted(agent func(*scriptedPort, int, Packet)) (*Client, *scriptedPort) {
	port := &scriptedPort{agent: agent}
	return NewClient(port), port
}

func numbered(i int, p *Packet) { p.SMP(Route{LID: uint16(1 + i)}, Get, AttrPortInfo, uint32(i)) }

// runAll makes n requests, and checks that each gets its own answer once.
func runAll(t *testing.T, c *Client, n int) {
	t.Helper()
	answers := make([]int, n)
	err := c.Run(t.Context(), n, numbered, func(i int, reply *Packet, err error) {
		if answers[i]++; err != nil || reply.Modifier() != uint32(i) {
			t.Errorf("request %d got error %v or another's answer", i, err)
		}
	})
	if err != nil || slices.ContainsFunc(answers, func(count int) bool { return count != 1 }) {
		t.Errorf("got %v and answer counts %v", err, answers)
	}
}

func TestRetries(t *testing.T) {
	const try = tryTimeout + tryTimeout/ticksPerTry
	for _, c := range []struct {
		name  string
		agent func(*scriptedPort, int, Packet)
		want  error
		tries int64
		takes time.Duration
	}{
		{"answered", func(s *scriptedPort, _ int, p Packet) { s.answer(p, 0) }, nil, 1, 0},
		{"slow but in time", func(s *scriptedPort, _ int, p Packet) { s.answerAfter(tryTimeout, p) }, nil, 1, tryTimeout},
		{"slow", func(s *scriptedPort, _ int, p Packet) { s.answerAfter(2900*time.Millisecond, p) }, nil, maxTries, 2900 * time.Millisecond},
		{"slow, and its repeats are handed back", func(s *scriptedPort, n int, p Packet) {
			if p.Lost = n > 1; p.Lost {
				s.receive(&p)
			} else {
				s.answerAfter(400*time.Millisecond, p)
			}
		}, nil, maxTries, 400 * time.Millisecond},
		{"refused", func(s *scriptedPort, _ int, p Packet) { s.answer(p, StatusBadValue) }, StatusBadValue, 1, 0},
		{"silent", func(*scriptedPort, int, Packet) {}, ErrNoAnswer, maxTries, maxTries * try},
		{"handed back", func(s *scriptedPort, _ int, p Packet) { p.Lost = true; s.receive(&p) }, ErrNoAnswer, maxTries, 0},
		{"always busy", func(s *scriptedPort, _ int, p Packet) { s.answer(p, StatusBusy) }, StatusBusy, maxTries, (maxTries - 1) * try},
		{"busy once", func(s *scriptedPort, n int, p Packet) { s.answer(p, Status(n)&StatusBusy) }, nil, 2, try},
		{"last try answered", func(s *scriptedPort, n int, p Packet) {
			if n == maxTries {
				s.answer(p, 0)
			}
		}, nil, maxTries, (maxTries - 1) * try},
		{"answered in another class", func(s *scriptedPort, _ int, p Packet) {
			p.MAD[1] = byte(ClassPerformance)
			s.answer(p, 0)
		}, ErrNoAnswer, maxTries, maxTries * try},
	} {
		t.Run(c.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				client, port := scripted(c.agent)
				start := time.Now()
				err := client.Get(t.Context(), Route{LID: 1}, AttrNodeInfo, 0, &NodeInfo{})
				if !errors.Is(err, c.want) || port.sent.Load() != c.tries || time.Since(start) != c.takes {
					t.Errorf("got %v after %d tries and %v, want %v, %d, %v", err, port.sent.Load(), time.Since(start), c.want, c.tries, c.takes)
				}
			})
		})
	}
}

func TestRunKeepsAWindowInFlight(t *testing.T) {
	for window, rounds := range map[int]time.Duration{0: 40, 4: 10, 16: 3, 100: 1} {
		synctest.Test(t, func(t *testing.T) {
			client, _ := scripted(func(s *scriptedPort, _ int, p Packet) { s.answerAfter(time.Millisecond, p) })
			client.SetWindow(window)
			start := time.Now()
			if runAll(t, client, 40); time.Since(start) != rounds*time.Millisecond {
				t.Errorf("window %d takes %v, want %d round trips", window, time.Since(start), rounds)
			}
		})
	}
}

func TestLateAndRepeatedAnswersPassForNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, _ := scripted(func(s *scriptedPort, number int, p Packet) {
			if number > 50 || number%3 != 0 {
				s.answerAfter(time.Duration(number%7)*20*time.Millisecond, p)
			}
			s.answerAfter(2*tryTimeout, p)
		})
		client.SetWindow(5)
		runAll(t, client, 200)
	})
}

func TestConcurrentRunsShareAPort(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client, _ := scripted(func(s *scriptedPort, _ int, p Packet) { go s.answer(p, 0) })
		var runs sync.WaitGroup
		for range 8 {
			runs.Go(func() { runAll(t, client, 600) })
		}
		runs.Wait()
	})
}

func TestRunStopsEarly(t *testing.T) {
	for _, c := range []struct {
		failure, want error
		sent          int64
	}{{nil, context.DeadlineExceeded, defaultWindow}, {errors.ErrUnsupported, errors.ErrUnsupported, 1}} {
		synctest.Test(t, func(t *testing.T) {
			client, port := scripted(func(*scriptedPort, int, Packet) {})
			port.failure = c.failure
			ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
			defer cancel()
			err := client.Run(ctx, 100, numbered, func(int, *Packet, error) { t.Error("a request ended") })
			if !errors.Is(err, c.want) || port.sent.Load() != c.sent || len(client.waiting) != 0 {
				t.Errorf("got %v with %d sent and %d still awaited", err, port.sent.Load(), len(client.waiting))
			}
		})
	}
}

func TestRetryCarriesThePreviousMKey(t *testing.T) {
	var keys []uint64
	client, _ := scripted(func(s *scriptedPort, _ int, p Packet) {
		keys = append(keys, p.MKey())
		p.Lost = p.MKey() != 7
		p.Store(&SMInfo{Priority: 3})
		s.answer(p, 0)
	})
	client.UseMKey(7)
	client.UseMKey(9)
	client.UseMKey(9)
	value := SMInfo{Priority: 15}
	if err := client.Set(t.Context(), Route{}, AttrSMInfo, 0, &value); err != nil || !slices.Equal(keys, []uint64{9, 9, 7}) || value.Priority != 3 {
		t.Errorf("got %+v, %v with keys %v", value, err, keys)
	}
	if !client.HoldsMKey(0) || !client.HoldsMKey(7) || client.HoldsMKey(8) {
		t.Error("the client holds the wrong keys")
	}
}

func TestRequestWithAnAwaitedIDIsServed(t *testing.T) {
	client, _ := scripted(func(s *scriptedPort, _ int, p Packet) {
		trap := p
		trap.SetMethod(Trap)
		s.receive(&trap)
		s.answer(p, 0)
	})
	var served []Method
	client.Serve(func(p *Packet) { served = append(served, p.Method()) })
	if runAll(t, client, 1); !slices.Equal(served, []Method{Trap}) {
		t.Errorf("served %v", served)
	}
}
