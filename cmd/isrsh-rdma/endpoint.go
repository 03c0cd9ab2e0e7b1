package main

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

var (
	errTimeout = errors.New("timeout")
	errClosed  = errors.New("the peer closed the connection")
)

// endpoint is an identifier of the RDMA connection manager, with a channel of its own for events.
type endpoint struct {
	*verbs
	channel *eventChannel
	id      *cmID
	// deadline ends every wait; it is zero only for a listener.
	deadline time.Time
	// undo frees what was made, from last to first.
	undo []func()
}

func (e *endpoint) onClose(free func()) { e.undo = append(e.undo, free) }

func (e *endpoint) close() {
	for _, free := range slices.Backward(e.undo) {
		free()
	}
}

func (v *verbs) openChannel() (*endpoint, error) {
	e := &endpoint{verbs: v}
	switch err := v.try("open /dev/infiniband/rdma_cm", func() bool { e.channel = v.createChannel(); return e.channel != nil }); {
	case errors.Is(err, syscall.ENODEV), errors.Is(err, syscall.ENOENT), errors.Is(err, syscall.ENOSYS):
		return nil, errors.New("this host has no RDMA device that can be used: it takes an adapter or Soft-RoCE, its libibverbs provider, and the module rdma_ucm")
	case err != nil:
		return nil, err
	}
	e.onClose(func() { v.destroyChannel(e.channel) })
	return e, nil
}

func (v *verbs) newEndpoint() (*endpoint, error) {
	e, err := v.openChannel()
	if err != nil {
		return nil, err
	}
	var id *cmID
	if err := v.try("make an RDMA endpoint", func() bool { return v.createID(e.channel, &id, 0, portSpace) == 0 }); err != nil {
		e.close()
		return nil, err
	}
	e.own(id)
	return e, nil
}

// adopt makes an endpoint of a listener's connection request. If that fails, the request is still the caller's.
func (v *verbs) adopt(request *cmID) (*endpoint, error) {
	e, err := v.openChannel()
	if err != nil {
		return nil, err
	}
	if err := v.try("take the connection", func() bool { return v.migrateID(request, e.channel) == 0 }); err != nil {
		e.close()
		return nil, err
	}
	e.own(request)
	return e, nil
}

func (e *endpoint) own(id *cmID) {
	e.id = id
	e.onClose(func() { e.destroyID(id) })
}

func (e *endpoint) bind(local netip.AddrPort) error {
	bind := func(to netip.AddrPort) error {
		return e.try("bind to "+to.String(), func() bool { return e.bindAddress(e.id, sockaddrOf(to)) == 0 })
	}
	err := bind(local)
	unavailable := errors.Is(err, syscall.EADDRNOTAVAIL)
	switch {
	// A port that clashes with a wildcard gives the same errno as a foreign address; with any port, only the latter fails.
	case errors.Is(err, syscall.EADDRINUSE), unavailable && bind(netip.AddrPortFrom(local.Addr(), 0)) == nil:
		return fmt.Errorf("RDMA port %d is in use on %v", local.Port(), local.Addr())
	// The kernel binds a loopback address to no device.
	case unavailable, errors.Is(err, syscall.ENODEV), err == nil && e.id.verbs == nil && !local.Addr().IsUnspecified():
		return fmt.Errorf("%v is not the address of an RDMA device of this host", local.Addr())
	}
	return err
}

// readable waits for one of the descriptors and returns the first that is ready.
func (e *endpoint) readable(descriptors ...int32) (int32, error) {
	polled := make([]unix.PollFd, len(descriptors))
	for i, fd := range descriptors {
		polled[i] = unix.PollFd{Fd: fd, Events: unix.POLLIN}
	}
	for {
		wait := -1
		if !e.deadline.IsZero() {
			if wait = e.millisecondsLeft(); wait <= 0 {
				return 0, errTimeout
			}
		}
		if _, err := unix.Poll(polled, wait); err != nil && !errors.Is(err, syscall.EINTR) {
			return 0, err
		}
		for _, p := range polled {
			if p.Revents != 0 {
				return p.Fd, nil
			}
		}
	}
}

func (e *endpoint) millisecondsLeft() int { return int(time.Until(e.deadline).Milliseconds()) + 1 }

func (e *endpoint) nextEvent() (cmEvent, error) {
	if _, err := e.readable(e.channel.fd); err != nil {
		return cmEvent{}, err
	}
	var event *cmEvent
	if err := e.try("read a connection event", func() bool { return e.getEvent(e.channel, &event) == 0 }); err != nil {
		return cmEvent{}, err
	}
	defer e.ackEvent(event)
	return *event, nil
}

// step starts something that ends with an event, and waits for that.
func (e *endpoint) step(what string, start func() int32, wanted int32) error {
	if err := e.try(what, func() bool { return start() == 0 }); err != nil {
		return err
	}
	event, err := e.nextEvent()
	if err != nil || event.kind == wanted {
		return err
	}
	return e.explain(event)
}

// explain names the cause behind an unwanted event.
func (e *endpoint) explain(event cmEvent) error {
	// A rejection's status is InfiniBand's reason; every other is a negative errno.
	const noSuchService, byConsumer = 8, 28
	cause := syscall.Errno(-event.status)
	switch event.kind {
	case addressError:
		if cause == syscall.ENODEV {
			return errors.New("unreachable: the route to the address does not leave by an RDMA device")
		}
		return fmt.Errorf("unreachable: the address does not resolve to an RDMA port (%w)", cause)
	case routeError:
		return fmt.Errorf("unreachable: the fabric has no path (%w)", cause)
	case unreachable:
		return errors.New("unreachable: the peer does not answer")
	case rejected:
		switch event.status {
		case noSuchService, -int32(syscall.ECONNREFUSED):
			return errors.New("rejected: no listener on that port")
		case byConsumer:
			return errors.New("rejected: the server takes no more clients")
		}
		return fmt.Errorf("rejected, for reason %d", event.status)
	case disconnected:
		return errClosed
	case deviceRemoved:
		return errors.New("the RDMA device was removed")
	}
	return fmt.Errorf("%s, status %d", e.eventName(event.kind), event.status)
}
