// Package syslog forwards events to syslog servers, as RFC 5424 over UDP.
// The standard library's client would send the host's name and time, not the switch's.
package syslog

import (
	"context"
	"fmt"
	"net"
	"strings"
	"sync"
	"time"
	"unicode"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/event"
)

const (
	// backlog is how many events wait for a server. Noise gets no place in a queue that is half full.
	backlog = 8192
	// lastWords is how long a stop waits for what is queued.
	lastWords = 2 * time.Second
	// longest is what every server must take (RFC 5426, 3.2).
	longest = 2048
)

// Forwarder sends to each server from a queue of its own, so that one whose name does not resolve delays no other.
type Forwarder struct {
	// Stop sends what is queued, and ends the forwarder.
	Stop func()

	mu      sync.Mutex
	servers map[string]*server
	running sync.WaitGroup
}

// Counts tell how a server has fared since the start.
type Counts struct {
	Sent      int    `json:"sent"`
	Dropped   int    `json:"dropped"`
	LastError string `json:"last_error,omitempty"`
}

type server struct {
	queue  chan event.Event
	counts Counts
}

// enqueue never waits: nobody else adds to the queue.
func (s *server) enqueue(e event.Event) {
	if waiting := len(s.queue); waiting == backlog || e.IsNoise() && waiting >= backlog/2 {
		s.counts.Dropped++
		return
	}
	s.queue <- e
}

// Start forwards each later event that the configuration lets through.
func Start(events *event.Log, current func() config.Config, systemName func() string) *Forwarder {
	f := &Forwarder{servers: map[string]*server{}}
	ctx, cancel := context.WithCancel(context.Background())
	unsubscribe := events.Subscribe(func(e event.Event) {
		now := current()
		f.mu.Lock()
		defer f.mu.Unlock()
		f.retire(now)
		for address := range settings.SyslogServers.All(now) {
			s := f.servers[address]
			if s == nil {
				s = &server{queue: make(chan event.Event, backlog)}
				f.servers[address] = s
				f.running.Go(func() { f.serve(ctx, s, address, systemName) })
			}
			if settings.Forwards(now, e) {
				s.enqueue(e)
			}
		}
	})
	f.Stop = func() {
		unsubscribe()
		f.mu.Lock()
		f.retire(config.Config{})
		f.mu.Unlock()
		defer cancel()
		defer time.AfterFunc(lastWords, cancel).Stop()
		f.running.Wait()
	}
	return f
}

func (f *Forwarder) retire(now config.Config) {
	for address, s := range f.servers {
		if _, wanted := settings.SyslogServers.Get(now, address); !wanted {
			close(s.queue)
			delete(f.servers, address)
		}
	}
}

// Counts returns those of one server.
func (f *Forwarder) Counts(address string) Counts {
	f.mu.Lock()
	defer f.mu.Unlock()
	if s := f.servers[address]; s != nil {
		return s.counts
	}
	return Counts{}
}

func (f *Forwarder) serve(ctx context.Context, s *server, address string, systemName func() string) {
	for e := range s.queue {
		// A socket for each message follows a name that moves, and is not told of an earlier message's refusal.
		conn, err := new(net.Dialer).DialContext(ctx, "udp", address)
		if err == nil {
			_, err = conn.Write(format(e, systemName()))
			conn.Close()
		}
		f.mu.Lock()
		if err == nil {
			s.counts.Sent++
		} else {
			s.counts.Dropped, s.counts.LastError = s.counts.Dropped+1, err.Error()
		}
		f.mu.Unlock()
	}
}

var levels = map[event.Severity]int{event.Critical: 2, event.Warning: 4, event.Info: 6}

func format(e event.Event, systemName string) []byte {
	const daemon = 3
	host := strings.Map(func(r rune) rune {
		if r <= ' ' || r > '~' {
			return '_'
		}
		return r
	}, systemName)
	text := strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, e.Message)
	line := fmt.Sprintf(`<%d>1 %s %s isrsh - %s [meta sequenceId="%d"] %s`,
		daemon<<3|levels[e.Severity], e.Time.UTC().Format("2006-01-02T15:04:05.000Z"), host, e.Name, e.Sequence, text)
	return []byte(strings.ToValidUTF8(line[:min(len(line), longest)], ""))
}
