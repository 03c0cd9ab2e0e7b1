package clusterping

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// host is the near end of the remote shell that runs one host's agent.
type host struct {
	name   string
	report *Report
	// alive ends, with the cause, once no more replies will come.
	alive context.Context
	lose  context.CancelCauseFunc
	gone  chan struct{}

	sending sync.Mutex
	orders  io.WriteCloser

	mu        sync.Mutex
	lastID    int
	awaited   map[int]chan reply
	answered  bool
	lastWords []string
}

// dial starts the remote shell. A failure shows in the first call.
func dial(name string, settings Settings, report *Report) *host {
	h := &host{name: name, report: report, gone: make(chan struct{}), awaited: map[int]chan reply{}}
	h.alive, h.lose = context.WithCancelCause(context.Background())
	line := "'" + strings.ReplaceAll(settings.ExecPath, "'", `'\''`) + "' clusterping -" + AgentFlag
	shell := exec.CommandContext(h.alive, settings.RemoteShell[0], slices.Concat(settings.RemoteShell[1:], []string{name, line})...)
	// Without a terminal, ssh fails instead of asking for a password. The signal is for one that still connects when we are killed.
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGTERM}
	shell.Cancel = func() error { return syscall.Kill(-shell.Process.Pid, syscall.SIGKILL) }
	shell.WaitDelay = time.Second // a shared ssh connection keeps the pipes open
	report.tracef("%s: starting %q", name, shell.Args)
	var err error
	if h.orders, err = shell.StdinPipe(); err != nil {
		h.lose(err)
	}
	go func() {
		defer close(h.gone)
		runtime.LockOSThread() // Pdeathsig comes when the starting thread ends
		defer runtime.UnlockOSThread()
		h.lose(h.attend(shell, settings.Timeout))
	}()
	return h
}

// attend runs the remote shell to its end, and returns why it ended.
func (h *host) attend(shell *exec.Cmd, timeout time.Duration) error {
	silence := time.AfterFunc(timeout, func() {
		h.lose(h.explain(fmt.Sprintf("no answer through the remote shell within %v", timeout)))
	})
	defer silence.Stop()
	var reading sync.WaitGroup
	output, complaints := eachLine(&reading, func(line string) {
		if h.take(line) {
			silence.Reset(timeout)
		}
	}), eachLine(&reading, h.note)
	shell.Stdout, shell.Stderr = output, complaints
	err := shell.Run()
	output.Close()
	complaints.Close()
	reading.Wait()
	if shell.ProcessState == nil {
		return fmt.Errorf("the remote shell does not start: %w", err)
	}
	h.report.tracef("%s: the remote shell ended: %v", h.name, shell.ProcessState)
	return h.explain(fmt.Sprintf("the remote shell ended with %v", shell.ProcessState))
}

// eachLine returns a writer whose lines go to use. Overlong ones come in pieces.
func eachLine(reading *sync.WaitGroup, use func(string)) io.WriteCloser {
	r, w := io.Pipe()
	reading.Go(func() {
		for lines := bufio.NewReaderSize(r, 16<<10); ; {
			line, _, err := lines.ReadLine()
			if err != nil {
				return
			}
			use(string(line))
		}
	})
	return w
}

// take hands a reply to its caller, and reports whether the line was one.
func (h *host) take(line string) bool {
	var r reply
	if _, text, ours := strings.Cut(line, marker); !ours || json.Unmarshal([]byte(text), &r) != nil {
		if !ours && strings.Contains(line, markerStem) {
			h.lose(errors.New("-exec_path is another release of isrsh there"))
		}
		h.note(line)
		return false
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if !h.answered {
		h.answered, h.lastWords = true, nil // a login's banner explains nothing later
	}
	select {
	case h.awaited[r.ID] <- r:
	default:
	}
	return true
}

// note keeps the last of what the remote shell said, which is where ssh gives its reason.
func (h *host) note(line string) {
	const kept = 3
	if line = fmt.Sprintf("%.300s", oneLine(line)); line == "" {
		return
	}
	h.report.tracef("%s: says: %s", h.name, line)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lastWords = append(h.lastWords[max(0, len(h.lastWords)-kept+1):], line)
}

func (h *host) explain(what string) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.answered {
		what = "contact was lost: " + what
	} else {
		what = "cannot start -exec_path there: " + what
	}
	return errors.New(strings.Join(append([]string{what}, h.lastWords...), ": "))
}

// send gives the agent an order, and returns where its replies arrive.
func (h *host) send(o order) (id int, replies <-chan reply) {
	arriving := make(chan reply, 2)
	h.mu.Lock()
	h.lastID++
	o.ID = h.lastID
	h.awaited[o.ID] = arriving
	h.mu.Unlock()
	if h.alive.Err() == nil {
		line, _ := json.Marshal(o) // it holds only strings and numbers
		h.report.tracef("%s: order %s", h.name, line)
		h.sending.Lock()
		defer h.sending.Unlock()
		_, _ = h.orders.Write(append(line, '\n')) // the shell's end tells more than a broken pipe
	}
	return o.ID, arriving
}

func (h *host) await(ctx context.Context, replies <-chan reply) (reply, error) {
	select {
	case r := <-replies:
		h.report.tracef("%s: reply to %d: %s %s", h.name, r.ID, r.Detail, r.Error)
		if r.Error != "" {
			return r, errors.New(r.Error)
		}
		return r, nil
	case <-h.alive.Done():
		return reply{}, context.Cause(h.alive)
	case <-ctx.Done():
		return reply{}, context.Cause(ctx)
	}
}

// call is for an order with one reply.
func (h *host) call(ctx context.Context, o order) (reply, error) {
	id, replies := h.send(o)
	defer func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.awaited, id)
	}()
	return h.await(ctx, replies)
}

// close ends the agent's input, and so the agent. A shell that stays is killed with all its children.
func (h *host) close() {
	const grace = 2 * time.Second
	if h.orders != nil {
		h.orders.Close()
	}
	select {
	case <-h.gone:
	case <-time.After(grace):
		h.lose(os.ErrClosed)
		<-h.gone
	}
}

func onHost(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("host %s: %w", name, err)
}
