package clusterping

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
	"unicode"
)

// Report is the output of a run: the original's lines, the log and the trace.
type Report struct {
	out        io.Writer
	warn       func(string)
	log, trace *os.File

	mu       sync.Mutex
	adapters []Adapter
	// waiting holds the outcomes that came before their turn, which is next.
	waiting      map[int]error
	next, failed int
	told         map[string]bool
	err          error
}

// NewReport creates the log and the trace in a folder, and prints the opening lines. warn gets each distinct cause once.
func NewReport(folder string, now time.Time, adapters []Adapter, out io.Writer, warn func(string)) (*Report, error) {
	r := &Report{out: out, warn: warn, adapters: adapters, waiting: map[int]error{}, told: map[string]bool{}}
	if err := r.createFiles(folder, now); err != nil {
		return nil, fmt.Errorf("cannot create the log: %w; TMPDIR names another folder", err)
	}
	r.write(out, fmt.Sprintf("Starting cluster check tool\nDetailed Log can be found in %s\nDetailed error tracing can be found in %s", r.log.Name(), r.trace.Name()))
	return r, nil
}

// createFiles takes the first second whose names are free, so that they keep the original's form.
// O_EXCL also refuses a link that someone has put there.
func (r *Report) createFiles(folder string, now time.Time) (err error) {
	const flags, tries = os.O_WRONLY | os.O_CREATE | os.O_EXCL, 3600
	for range tries {
		stem := filepath.Join(folder, "db2ClusterPing-"+now.Format("060102_150405"))
		if r.log, err = os.OpenFile(stem+".log", flags, 0o600); err == nil {
			if r.trace, err = os.OpenFile(stem+".trace", flags, 0o600); err != nil {
				r.log.Close()
				os.Remove(r.log.Name())
			}
		}
		if !errors.Is(err, fs.ErrExist) {
			break
		}
		now = now.Add(time.Second)
	}
	return err
}

// Pairs are numbered in the original's order: all clients for one server, then the next server.
func (r *Report) pairs() int { return len(r.adapters) * len(r.adapters) }

func (r *Report) ends(pair int) (client, server int) {
	return pair % len(r.adapters), pair / len(r.adapters)
}

func (r *Report) describe(pair int) string {
	client, server := r.ends(pair)
	return fmt.Sprintf("from %s to %s", r.adapters[client].Netname, r.adapters[server].Netname)
}

// Problem records a fault that belongs to no pair. It fails the run.
func (r *Report) Problem(err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.record(err.Error())
	r.tell(err)
}

// outcome takes the result of a pair at any time, and prints it when all before it are known.
func (r *Report) outcome(pair int, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for r.waiting[pair] = err; ; r.next++ {
		err, known := r.waiting[r.next]
		if !known {
			return
		}
		delete(r.waiting, r.next)
		line := "Performing udapl ping test " + r.describe(r.next) + ". Status: "
		if err == nil {
			r.write(r.out, line+"PASS")
			r.record(line + "PASS")
			continue
		}
		r.failed++
		r.write(r.out, line+"FAIL")
		r.record(line + "FAIL: " + err.Error())
		r.tell(err)
	}
}

func (r *Report) tell(err error) {
	if cause := oneLine(err.Error()); !r.told[cause] {
		r.told[cause] = true
		r.warn(cause)
	}
}

func (r *Report) tracef(format string, args ...any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.write(r.trace, stamped(fmt.Sprintf(format, args...)))
}

func (r *Report) record(text string) { r.write(io.MultiWriter(r.log, r.trace), stamped(text)) }

func (r *Report) write(w io.Writer, line string) {
	if _, err := io.WriteString(w, line+"\n"); r.err == nil {
		r.err = err
	}
}

// Close ends the log with the totals, and reports whether every pair was tested and nothing was amiss.
func (r *Report) Close() (passed bool, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.record(fmt.Sprintf("Pairs: %d passed, %d failed, %d not tested", r.next-r.failed, r.failed, r.pairs()-r.next))
	return r.next == r.pairs() && len(r.told) == 0, errors.Join(r.err, r.log.Close(), r.trace.Close())
}

func stamped(text string) string {
	return time.Now().Format("2006-01-02 15:04:05.000 ") + oneLine(text)
}

// oneLine keeps what another host wrote from forging lines or steering a terminal.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return unicode.IsSpace(r) || !unicode.IsGraphic(r) }), " ")
}
