package main

import (
	"errors"
	"fmt"
	"net/netip"
	"syscall"
	"time"

	"isrsh/internal/rdma/rping"
)

// ping is the client. It stops at the first failure.
func ping(v *verbs, o rping.Options, report func(rping.Report)) error {
	for connection := range o.Connections {
		if err := pingOnce(v, o, connection*o.Count, report); err != nil {
			return err
		}
	}
	return nil
}

// pingOnce makes one connection and sends its pings.
func pingOnce(v *verbs, o rping.Options, before int, report func(rping.Report)) error {
	e, err := v.newEndpoint()
	if err != nil {
		return err
	}
	defer e.close()
	e.deadline = time.Now().Add(o.Timeout)
	server, err := lookUp(o.Address, o.Port, e.deadline)
	if err != nil {
		return err
	}
	if o.Source != "" {
		source, err := lookUp(o.Source, 0, e.deadline)
		if err == nil {
			err = e.bind(source)
		}
		if err != nil {
			return err
		}
	}
	c, err := dial(e, server, o.Size)
	if err != nil {
		return fmt.Errorf("connecting to %v: %w", server, timed(err, o.Timeout))
	}
	report(rping.Report{Connected: server.String()})
	for number := before; number < before+o.Count; number++ {
		report(rping.Report{Sent: number + 1})
		e.deadline = time.Now().Add(o.Timeout)
		took, err := c.roundTrip(number)
		if err != nil && number == 0 && (errors.Is(err, errClosed) || errors.Is(err, errTimeout)) {
			return fmt.Errorf("ping 1 to %v: %w; does the server take %d bytes (its -S)?", server, timed(err, o.Timeout), o.Size)
		} else if err != nil {
			return fmt.Errorf("ping %d to %v: %w", number+1, server, timed(err, o.Timeout))
		}
		report(rping.Report{Answered: took})
	}
	return nil
}

// timed adds to a timeout how long it was.
func timed(err error, timeout time.Duration) error {
	if errors.Is(err, errTimeout) {
		return fmt.Errorf("%w: no answer within %v", err, timeout)
	}
	return err
}

type client struct {
	*queuePair
	source, sink buffer
}

func dial(e *endpoint, server netip.AddrPort, size int) (c client, err error) {
	err = e.step("resolve the address", func() int32 { return e.resolveAddress(e.id, nil, sockaddrOf(server), int32(e.millisecondsLeft())) }, addressResolved)
	if errors.Is(err, syscall.ENODEV) {
		return c, e.explain(cmEvent{kind: addressError, status: -int32(syscall.ENODEV)})
	} else if err != nil {
		return c, err
	}
	if err = e.step("resolve the route", func() int32 { return e.resolveRoute(e.id, int32(e.millisecondsLeft())) }, routeResolved); err != nil {
		return c, err
	}
	if c.queuePair, err = newQueuePair(e); err != nil {
		return c, err
	}
	if c.source, err = c.newBuffer(size, remoteRead); err != nil {
		return c, err
	}
	if c.sink, err = c.newBuffer(size, localWrite|remoteWrite); err != nil {
		return c, err
	}
	return c, c.establish("connect", c.connect)
}

func (c client) roundTrip(number int) (time.Duration, error) {
	fillPayload(c.source.bytes, number)
	for i, b := range c.source.bytes {
		c.sink.bytes[i] = ^b // so that a byte which is not written shows
	}
	start := time.Now()
	for _, b := range []buffer{c.source, c.sink} {
		if err := c.send(b.descriptor()); err != nil {
			return 0, err
		}
		if _, err := c.receive(); err != nil {
			return 0, err
		}
	}
	return time.Since(start), comparePayload(c.source.bytes, c.sink.bytes)
}
