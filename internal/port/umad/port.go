package umad

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"isrsh/internal/ib/mad"
)

const helperName = "isrsh-rdma"

// helperTimeout is how long the helper may take over an Outcome. It is a variable for tests.
var helperTimeout = 5 * time.Second

// Port is a port of a local adapter.
type Port struct {
	place    Place
	guid     mad.GUID
	helper   *exec.Cmd
	frames   io.WriteCloser
	receive  atomic.Pointer[func(*mad.Packet)]
	outcomes chan Frame
	// alive ends with the first failure, which is its cause. That kills the helper.
	alive context.Context
	fail  context.CancelCauseFunc
	// exited is closed once the helper has ended.
	exited chan struct{}
	// asking lets one question to the helper through at a time.
	asking sync.Mutex
}

var (
	errHelperGone = errors.New("the helper " + helperName + " has ended")
	errHelperHung = errors.New("the helper " + helperName + " has stopped answering")
)

// FindHelper looks for isrsh-rdma beside this program, and then on the PATH.
func FindHelper() (string, error) {
	if own, err := os.Executable(); err == nil {
		if path, err := exec.LookPath(filepath.Join(filepath.Dir(own), helperName)); err == nil {
			return path, nil
		}
	}
	path, err := exec.LookPath(helperName)
	if err != nil {
		return "", fmt.Errorf("the helper %s is neither beside isrsh nor on the PATH", helperName)
	}
	return path, nil
}

// Open opens a port. That changes nothing in the fabric.
func Open(wanted Place) (*Port, error) {
	place, err := choose(wanted)
	if err != nil {
		return nil, err
	}
	return start(place)
}

// Reopen opens the port with the same GUID anew, and no other.
func (p *Port) Reopen() (*Port, error) {
	place, err := find(p.guid, p.place)
	if err != nil {
		return nil, err
	}
	next, err := start(place)
	if err == nil && next.guid != p.guid {
		next.Close()
		return nil, fmt.Errorf("the local port now has the GUID %v in place of %v", next.guid, p.guid)
	}
	return next, err
}

func start(place Place) (*Port, error) {
	path, err := FindHelper()
	if err != nil {
		return nil, err
	}
	p := &Port{place: place, outcomes: make(chan Frame, 1), exited: make(chan struct{})}
	p.alive, p.fail = context.WithCancelCause(context.Background())
	p.helper = exec.CommandContext(p.alive, path, "umad", place.Device, strconv.Itoa(place.Port), Version)
	// In a group of its own it does not get the terminal's Ctrl-C; it ends when its input does.
	p.helper.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if p.frames, err = p.helper.StdinPipe(); err != nil {
		return nil, err
	}
	output, err := p.helper.StdoutPipe()
	if err == nil {
		err = p.helper.Start()
	}
	if err != nil {
		return nil, err
	}
	// A helper that is stuck in the kernel outlives its kill, and must not hold up those who write to it.
	context.AfterFunc(p.alive, func() { p.frames.Close() })
	go p.read(bufio.NewReader(output))
	first, err := p.outcome()
	if err != nil {
		p.Close()
		if errors.Is(err, errHelperGone) {
			err = fmt.Errorf("%w at once; %s must be of the same release as isrsh", err, path)
		}
		return nil, err
	}
	p.guid = mad.GID(first.Packet.GID).GUID()
	return p, nil
}

func (p *Port) read(output io.Reader) {
	defer close(p.exited)
	for frame := (&Frame{}); frame.Read(output) == nil; {
		switch receive := p.receive.Load(); {
		case frame.Kind == Failure:
			p.fail(frame.err())
		case frame.Kind == Outcome:
			select {
			case p.outcomes <- *frame:
			default: // nobody asked for it
			}
		case receive != nil:
			(*receive)(&frame.Packet)
		}
	}
	_ = p.helper.Wait() // the port is closed however the helper ends
	p.fail(errHelperGone)
}

// outcome waits for the helper's answer. It counts ticks, so that a pause of this process is not blamed on the helper.
func (p *Port) outcome() (Frame, error) {
	const ticks = 10
	ticker := time.NewTicker(helperTimeout / ticks)
	defer ticker.Stop()
	for range ticks {
		select {
		case frame := <-p.outcomes:
			return frame, frame.err()
		case <-p.alive.Done():
			if len(p.outcomes) == 0 { // or else it said why before it ended
				return Frame{}, context.Cause(p.alive)
			}
			frame := <-p.outcomes
			return frame, frame.err()
		case <-ticker.C:
		}
	}
	p.fail(errHelperHung)
	return Frame{}, context.Cause(p.alive)
}

func (p *Port) ask(kind Kind) error {
	p.asking.Lock()
	defer p.asking.Unlock()
	if p.alive.Err() != nil {
		return context.Cause(p.alive)
	}
	// The pipe to a hung helper may be full. If the write fails, so does the wait.
	go func() { _ = (&Frame{Kind: kind}).Write(p.frames) }()
	_, err := p.outcome()
	return err
}

// Check fails if the helper has ended or has lost its adapter. It kills a helper that does not answer.
func (p *Port) Check() error { return p.ask(Probe) }

// Listen implements mad.Port.
func (p *Port) Listen(receive func(*mad.Packet)) { p.receive.Store(&receive) }

// Send implements mad.Port. It may wait for a hung helper until Check has found that out.
func (p *Port) Send(packet *mad.Packet) error {
	if (&Frame{Datagram, *packet}).Write(p.frames) != nil {
		return cmp.Or(context.Cause(p.alive), errHelperGone)
	}
	return nil
}

// SendAll implements mad.BatchSender, with one write to the helper.
func (p *Port) SendAll(packets []mad.Packet) error {
	frames := bytes.NewBuffer(make([]byte, 0, len(packets)*frameSize))
	for i := range packets {
		_ = (&Frame{Datagram, packets[i]}).Write(frames) // a buffer takes all
	}
	if _, err := p.frames.Write(frames.Bytes()); err != nil {
		return cmp.Or(context.Cause(p.alive), errHelperGone)
	}
	return nil
}

// SetIsSM implements mad.Port.
func (p *Port) SetIsSM(present bool) error {
	if present {
		return p.ask(Announce)
	}
	return p.ask(Withdraw)
}

// Close implements mad.Port.
func (p *Port) Close() error {
	const timeout = 2 * time.Second
	p.frames.Close()
	for range 2 { // first for it to end by itself, then for the kill
		select {
		case <-p.exited:
		case <-time.After(timeout):
			p.fail(errHelperHung)
		}
	}
	return nil
}
