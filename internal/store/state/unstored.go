package state

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	// retryEvery is how often a folder that has failed is tried again.
	retryEvery = 2 * time.Second
	// maxProbe keeps the test of a nearly full disk from filling it.
	maxProbe = 1 << 20
)

// failure is a file whose last write failed.
type failure struct {
	err  error
	size int
	// retry stores the file. It is nil if the change was refused, and so nothing is owed.
	retry func() error
}

// health is what a folder knows of its failed writes and damaged files.
type health struct {
	// retrying lets one round of retries through at a time.
	retrying sync.Mutex
	// writing is shared by all writes but that of kept content, which must not overtake a newer one.
	writing sync.RWMutex

	mu       sync.Mutex
	failures map[string]*failure
	// fault stands from a failure until a round of retries leaves none.
	fault    error
	timer    *time.Timer
	closed   bool
	watcher  Watcher
	setAside []string
}

// Watcher hears what goes wrong in a folder. Its functions must neither wait nor use the folder.
type Watcher struct {
	// Fault gets the cause when a write fails, and nil once all is stored and writing works again.
	Fault func(error)
	// SetAside gets a sentence about each damaged file.
	SetAside func(string)
}

// Watch sets the folder's watcher, and tells it how things stand.
func (f *Folder) Watch(w Watcher) {
	if f == nil {
		return
	}
	f.health.mu.Lock()
	defer f.health.mu.Unlock()
	f.health.watcher = w
	for _, warning := range f.health.setAside {
		w.SetAside(warning)
	}
	f.health.setAside = nil
	w.Fault(f.health.fault)
}

// Remind tells the watcher again of a fault that stands.
func (f *Folder) Remind() {
	if f == nil {
		return
	}
	f.health.mu.Lock()
	defer f.health.mu.Unlock()
	if f.health.fault != nil {
		f.health.setFault(f.health.fault)
	}
}

// Retry reports a write that failed with err. The folder calls store, under no lock, until
// that succeeds, or the file is written or discarded. With a nil store it only waits for the disk.
func (f *Folder) Retry(name string, err error, store func() error) {
	if f != nil && err != nil {
		f.note(name, &failure{err: err, retry: store})
	}
}

// note is where every write ends up: failed is nil for one that worked.
func (f *Folder) note(name string, failed *failure) {
	h := &f.health
	h.mu.Lock()
	defer h.mu.Unlock()
	if failed == nil {
		delete(h.failures, name)
		return
	}
	if h.failures == nil {
		h.failures = map[string]*failure{}
	}
	if earlier := h.failures[name]; failed.retry != nil || earlier == nil || earlier.retry == nil {
		h.failures[name] = failed
	}
	if h.fault == nil {
		h.setFault(fmt.Errorf("%s cannot be written: %w", f.Path(name), causeOf(failed.err)))
	}
	f.scheduleRetries()
}

func (h *health) setFault(fault error) {
	if h.fault = fault; h.watcher.Fault != nil {
		h.watcher.Fault(fault)
	}
}

// causeOf leaves out the names of drafts, which mean nothing to a reader.
func causeOf(err error) error {
	if errno, is := errors.AsType[syscall.Errno](err); is {
		return errno
	}
	return err
}

func (f *Folder) scheduleRetries() {
	if h := &f.health; h.timer == nil && !h.closed {
		h.timer = time.AfterFunc(retryEvery, f.retryAll)
	}
}

func (f *Folder) retryAll() {
	h := &f.health
	h.retrying.Lock()
	defer h.retrying.Unlock()
	h.mu.Lock()
	failures, closed := maps.Clone(h.failures), h.closed
	h.mu.Unlock()
	if closed {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(failures)) {
		failed := failures[name]
		retry := failed.retry
		if retry == nil {
			retry = func() error { return f.probe(name, failed.size) }
		}
		err := retry()
		h.mu.Lock()
		if err == nil && h.failures[name] == failed {
			delete(h.failures, name)
		}
		h.mu.Unlock()
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.timer != nil {
		h.timer.Stop()
		h.timer = nil
	}
	if len(h.failures) > 0 {
		f.scheduleRetries()
	} else if h.fault != nil {
		h.setFault(nil)
	}
}

// probe finds out whether a file of some size could be written beside another.
func (f *Folder) probe(name string, size int) error {
	path := filepath.Join(filepath.Dir(f.Path(name)), ".probe")
	defer os.Remove(path)
	return f.put(path, make([]byte, min(max(size, 1), maxProbe)))
}

// Keep is Write for what is so whether or not it is stored. After a failure,
// which it returns, the folder holds the content and writes it once it can.
func (f *Folder) Keep(name string, content []byte) error {
	failed := &failure{}
	failed.retry = func() error {
		h := &f.health
		h.writing.Lock()
		defer h.writing.Unlock()
		h.mu.Lock()
		outdated := h.failures[name] != failed
		h.mu.Unlock()
		if outdated {
			return nil
		}
		return f.put(f.Path(name), content)
	}
	return f.write(name, content, failed)
}

// stopRetries tries once more, and names what is lost.
func (f *Folder) stopRetries() error {
	f.retryAll()
	h := &f.health
	h.retrying.Lock()
	defer h.retrying.Unlock()
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed = true; h.timer != nil {
		h.timer.Stop()
	}
	maps.DeleteFunc(h.failures, func(_ string, failed *failure) bool { return failed.retry == nil })
	if len(h.failures) == 0 {
		return nil
	}
	names := slices.Sorted(maps.Keys(h.failures))
	cause := causeOf(h.failures[names[0]].err)
	clear(h.failures)
	return fmt.Errorf("%s lacks the latest of %s: %w", f.path, strings.Join(names, ", "), cause)
}
