package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
	"time"

	"isrsh/internal/ib/mad"
	"isrsh/internal/port/umad"
)

// adapter is an open port of a local adapter.
type adapter struct {
	*library
	device       *byte // nil for libibumad's choice
	number, port int32
	header       int
	guid         mad.GUID
	// clients has the agent that sends each class.
	clients map[mad.Class]int32
	// servers take requests while a manager is announced, which holding issm open does.
	servers []int32
	issm    int32
}

// relay carries frames between standard input and output and a port, until the input ends.
func relay(device string, port int) {
	a, err := openAdapter(device, port)
	first := umad.OutcomeOf(err)
	if err == nil {
		first.Packet.GID = mad.NewGID(0, a.guid)
	}
	if first.Write(os.Stdout) != nil || err != nil {
		return
	}
	go func() {
		last := umad.OutcomeOf(a.receiveAll(os.Stdout))
		last.Kind = umad.Failure
		_ = last.Write(os.Stdout)
		a.exit(1) // a driver cannot be unloaded while its devices are open
	}()
	buffer := make([]byte, a.header+mad.Size)
	for input, frame := bufio.NewReader(os.Stdin), (&umad.Frame{}); frame.Read(input) == nil; {
		// If a write fails, isrsh is gone and the input ends.
		switch frame.Kind {
		case umad.Announce:
			_ = umad.OutcomeOf(a.announce()).Write(os.Stdout)
		case umad.Withdraw:
			a.withdraw()
			_ = umad.OutcomeOf(nil).Write(os.Stdout)
		case umad.Probe:
			_ = umad.OutcomeOf(nil).Write(os.Stdout)
		default:
			if !a.transmit(buffer, &frame.Packet) && !frame.Packet.IsResponse() {
				frame.Packet.Lost = true
				_ = frame.Write(os.Stdout)
			}
		}
	}
	a.withdraw()
	a.exit(0)
}

func classVersion(class mad.Class) int32 {
	var request mad.Packet
	request.Request(0, class, mad.Get, 0, 0)
	return int32(request.ClassVersion())
}

func openAdapter(device string, port int) (*adapter, error) {
	l, err := loadLibrary()
	if err != nil {
		return nil, err
	}
	a := &adapter{library: l, number: int32(port), clients: map[mad.Class]int32{}, issm: -1}
	if device != "" {
		a.device = &append([]byte(device), 0)[0]
	}
	l.init()
	if a.port = l.openPort(a.device, a.number); a.port < 0 {
		return nil, fmt.Errorf("cannot open %s (%w); it takes an InfiniBand adapter, the module ib_umad, and the right to open /dev/infiniband/umad*",
			cmp.Or(device, "a local port"), syscall.Errno(-a.port))
	}
	if a.guid, err = l.portGUID(a.device, a.number); err != nil {
		return nil, err
	}
	a.header = int(l.headerSize())
	for _, class := range []mad.Class{mad.ClassSubnet, mad.ClassDirected, mad.ClassAdministration, mad.ClassPerformance, mad.ClassMellanox} {
		// With no RMPP version the kernel passes segments as they are, and isrsh puts them together.
		if a.clients[class] = l.register(a.port, int32(class), classVersion(class), 0, nil); a.clients[class] < 0 {
			return nil, fmt.Errorf("the port takes no datagrams of class %#x: %w", class, syscall.Errno(-a.clients[class]))
		}
	}
	return a, nil
}

func (a *adapter) transmit(buffer []byte, p *mad.Packet) bool {
	// The kernel passes an answer up only while it waits for one, so it must wait longer than mad.Client does.
	const answerTimeoutMs, rmppFlagsAt = 4000, 26
	timeout := int32(answerTimeoutMs)
	if acknowledges := p.Class() == mad.ClassAdministration && p.MAD[rmppFlagsAt]&1 != 0; p.IsResponse() || p.Method() == mad.Trap || acknowledges {
		timeout = 0
	}
	agent, registered := a.clients[p.Class()]
	fillBuffer(buffer, a.header, p)
	return registered && a.send(a.port, agent, &buffer[0], mad.Size, timeout, 0) >= 0
}

// receiveAll passes datagrams on until the port fails for good.
//
// An adapter that is gone gives EIO, but so does libibumad when a signal ends its wait.
// So only failures that come at once, and again and again, count.
func (a *adapter) receiveAll(output io.Writer) error {
	const maxFailures, pause, atOnce = 20, 10 * time.Millisecond, 200 * time.Millisecond
	buffer := make([]byte, a.header+mad.Size)
	var frame umad.Frame
	var lastFailure time.Time
	for failures := 0; ; {
		length := int32(mad.Size)
		clear(buffer)
		agent := a.receive(a.port, &buffer[0], &length, -1)
		if agent >= 0 {
			failures = 0
			readBuffer(buffer, a.header, &frame.Packet)
			_ = frame.Write(output) // if that fails, isrsh is gone and the input ends
			continue
		}
		if time.Since(lastFailure) > atOnce {
			failures = 0
		}
		failures++
		if errno := syscall.Errno(-agent); errno == syscall.ENODEV || failures == maxFailures {
			return fmt.Errorf("the adapter is gone, or its driver was reloaded (%w)", errno)
		}
		time.Sleep(pause)
		lastFailure = time.Now()
	}
}

func (a *adapter) announce() error {
	if a.issm >= 0 {
		return nil
	}
	const busy = "another subnet manager runs on this port"
	smp, sa := uint64(1<<mad.Get|1<<mad.Set|1<<mad.Trap), uint64(1<<mad.Get|1<<mad.Set|1<<mad.GetTable|1<<mad.Delete)
	for class, methods := range map[mad.Class]uint64{mad.ClassSubnet: smp, mad.ClassDirected: smp, mad.ClassAdministration: sa} {
		agent := a.register(a.port, int32(class), classVersion(class), 0, &[2]uint64{methods})
		if agent < 0 {
			a.withdraw()
			return errors.New(busy)
		}
		a.servers = append(a.servers, agent)
	}
	path := make([]byte, 256)
	if a.issmPath(a.device, a.number, &path[0], int32(len(path)-1)) >= 0 {
		a.issm = a.open(&path[0], syscall.O_NONBLOCK)
	}
	if a.issm < 0 {
		a.withdraw()
		return errors.New(busy + ", or its issm device cannot be opened")
	}
	return nil
}

func (a *adapter) withdraw() {
	if a.issm >= 0 {
		a.close(a.issm)
	}
	for _, agent := range a.servers {
		a.unregister(a.port, agent)
	}
	a.issm, a.servers = -1, nil
}
