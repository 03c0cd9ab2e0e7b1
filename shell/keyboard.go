package shell

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"
	"time"
)

// errIdle ends a console at which nothing was typed for too long.
var errIdle = errors.New("nothing was typed for too long")

// keyboard is the one reader of a terminal. It reads on while a command runs,
// so that it sees Ctrl-C and keeps what is typed ahead.
type keyboard struct {
	idle func() time.Duration
	// arrived wakes the wait for a key, and consumed the pump's wait for room.
	arrived, consumed chan struct{}
	done              chan struct{}
	stop              func()
	// noticed is set while a notice may break into the wait for a key. That does not put off the deadline.
	noticed  <-chan struct{}
	deadline <-chan time.Time

	mu      sync.Mutex
	unread  []byte
	afterCR bool
	// ended is why no more will come.
	ended error
	// interrupt, while set, is called for Ctrl-C instead of passing it on.
	interrupt func()
}

// maxTypeAhead is how many bytes are kept before the sender has to wait.
const maxTypeAhead = 64 << 10

func newKeyboard(r io.Reader, idle func() time.Duration) *keyboard {
	k := &keyboard{idle: idle, arrived: make(chan struct{}, 1), consumed: make(chan struct{}, 1), done: make(chan struct{})}
	k.stop = sync.OnceFunc(func() { close(k.done) })
	go k.pump(r)
	return k
}

func wake(sleeper chan<- struct{}) {
	select {
	case sleeper <- struct{}{}:
	default:
	}
}

func (k *keyboard) pump(r io.Reader) {
	buffer := make([]byte, 512)
	for {
		n, err := r.Read(buffer)
		k.add(buffer[:n], err)
		if wake(k.arrived); err != nil || !k.awaitRoom() {
			return
		}
	}
}

// add takes the outcome of one read. What came before an orderly end still
// counts, as in "echo command | ssh"; what came before a failure does not.
func (k *keyboard) add(input []byte, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.unread, k.ended = append(k.unread, input...), err; k.broken() {
		k.unread = nil
	}
	k.checkInterrupt()
}

func (k *keyboard) broken() bool { return k.ended != nil && !errors.Is(k.ended, io.EOF) }

// awaitRoom reports whether to read on.
func (k *keyboard) awaitRoom() bool {
	for {
		select {
		case <-k.done:
			return false
		default:
		}
		k.mu.Lock()
		full := len(k.unread) >= maxTypeAhead
		k.mu.Unlock()
		if !full {
			return true
		}
		select {
		case <-k.consumed:
		case <-k.done:
		}
	}
}

// watch has interrupt called for Ctrl-C, even for one that is already typed ahead. Nil ends the watch.
func (k *keyboard) watch(interrupt func()) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.interrupt = interrupt
	k.checkInterrupt()
}

// checkInterrupt drops what was typed ahead of a Ctrl-C, as a terminal driver does.
func (k *keyboard) checkInterrupt() {
	if k.interrupt == nil || bytes.IndexByte(k.unread, ctrlC) < 0 && !k.broken() {
		return
	}
	k.consume(bytes.LastIndexByte(k.unread, ctrlC) + 1)
	k.interrupt()
}

func (k *keyboard) consume(n int) {
	if n > 0 {
		k.unread, k.afterCR = k.unread[n:], k.unread[n-1] == '\r'
		wake(k.consumed)
	}
}

// next is decodeKey on what is unread. CR, LF, CR LF and CR NUL are each one Enter.
func (k *keyboard) next() (key rune, length int) {
	if k.afterCR && len(k.unread) > 0 && (k.unread[0] == '\n' || k.unread[0] == 0) {
		k.consume(1)
	}
	return decodeKey(k.unread)
}

// waiting reports whether a whole key is at hand, so that drawing can be put off.
func (k *keyboard) waiting() bool {
	k.mu.Lock()
	defer k.mu.Unlock()
	_, length := k.next()
	return length > 0
}

// plainRun takes the ordinary characters that are at hand, as a paste brings them.
func (k *keyboard) plainRun() string {
	k.mu.Lock()
	defer k.mu.Unlock()
	n := 0
	for n < len(k.unread) && k.unread[n] >= ' ' && k.unread[n] <= '~' && k.unread[n] != '?' {
		n++
	}
	run := string(k.unread[:n])
	k.consume(n)
	return run
}

// take returns a key if one is at hand. It looks at ctx under the lock, so
// that an interrupted command never gets what was typed behind the Ctrl-C.
func (k *keyboard) take(ctx context.Context) (key rune, found bool, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if err := ctx.Err(); err != nil {
		return 0, false, err
	}
	key, length := k.next()
	if k.consume(length); length == 0 && k.ended != nil {
		return 0, false, io.EOF
	}
	return key, length > 0, nil
}

// key waits for the next key.
func (k *keyboard) key(ctx context.Context) (rune, error) {
	for {
		if key, found, err := k.take(ctx); found || err != nil {
			k.deadline = nil
			return key, err
		}
		if k.deadline == nil && k.idle != nil {
			if limit := k.idle(); limit > 0 {
				k.deadline = time.After(limit)
			}
		}
		select {
		case <-k.arrived:
		case <-ctx.Done():
		case <-k.noticed:
			return keyNotice, nil
		case <-k.deadline:
			k.deadline = nil
			return 0, errIdle
		}
	}
}
