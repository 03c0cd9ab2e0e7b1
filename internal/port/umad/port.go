package umad

import (
	"bufio"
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

// Port is a port of a local adapter.
type Port struct {
	helper   *exec.Cmd
	frames   io.WriteCloser
	receive  atomic.Pointer[func(*mad.Packet)]
	outcomes chan error
	// asking lets one question to the helper through at a time.
	asking sync.Mutex
}

var errHelperGone = errors.New("the helper " + helperName + " has ended")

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
	path, err := FindHelper()
	if err != nil {
		return nil, err
	}
	p := &Port{helper: exec.Command(path, "umad", place.Device, strconv.Itoa(place.Port)), outcomes: make(chan error, 1)}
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
	go p.read(bufio.NewReader(output))
	if err := p.outcome(); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

func (p *Port) read(output io.Reader) {
	defer close(p.outcomes)
	for frame := (&Frame{}); frame.Read(output) == nil; {
		switch receive := p.receive.Load(); {
		case frame.Kind == Outcome && frame.text() == "":
			p.outcomes <- nil
		case frame.Kind == Outcome:
			p.outcomes <- errors.New(frame.text())
		case receive != nil:
			(*receive)(&frame.Packet)
		}
	}
}

func (p *Port) outcome() error {
	if err, open := <-p.outcomes; open {
		return err
	}
	return errHelperGone
}

// Listen implements mad.Port.
func (p *Port) Listen(receive func(*mad.Packet)) { p.receive.Store(&receive) }

// Send implements mad.Port.
func (p *Port) Send(packet *mad.Packet) error {
	if (&Frame{Datagram, *packet}).Write(p.frames) != nil {
		return errHelperGone
	}
	return nil
}

// SetIsSM implements mad.Port.
func (p *Port) SetIsSM(present bool) error {
	p.asking.Lock()
	defer p.asking.Unlock()
	frame := Frame{Kind: Withdraw}
	if present {
		frame.Kind = Announce
	}
	if frame.Write(p.frames) != nil {
		return errHelperGone
	}
	return p.outcome()
}

// Close implements mad.Port.
func (p *Port) Close() error {
	const timeout = 2 * time.Second
	p.frames.Close()
	defer time.AfterFunc(timeout, func() { _ = p.helper.Process.Kill() }).Stop()
	_ = p.helper.Wait() // the port is closed however the helper ends
	return nil
}
