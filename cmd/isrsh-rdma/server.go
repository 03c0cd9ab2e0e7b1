package main

import (
	"errors"
	"fmt"
	"time"

	"isrsh/internal/rdma/rping"
)

// serve answers so many clients at once, and returns only when it cannot go on.
func serve(v *verbs, o rping.Options, clients int, report func(rping.Report)) error {
	// It is never closed: the process ends with it, while clients may still be served.
	listener, err := v.newEndpoint()
	if err != nil {
		return err
	}
	local, err := lookUp(o.Address, o.Port, time.Now().Add(o.Timeout))
	if err != nil {
		return err
	}
	if err := listener.bind(local); err != nil {
		return err
	}
	const backlog = 1024
	if err := v.try("listen on "+local.String(), func() bool { return v.listen(listener.id, backlog) == 0 }); err != nil {
		return err
	}
	report(rping.Report{Listening: local.String()})
	for seats := make(chan struct{}, clients); ; {
		event, err := listener.nextEvent()
		switch {
		case err != nil:
			return err
		case event.kind == deviceRemoved:
			return listener.explain(event)
		case event.kind != connectRequest:
			continue
		}
		peer := event.id.peer.host()
		drop := func(why error) { report(rping.Report{Dropped: fmt.Sprintf("%v: %v", peer, why)}) }
		var e *endpoint
		if len(seats) == clients {
			err = fmt.Errorf("the limit of clients at once is %d", clients)
		} else {
			e, err = v.adopt(event.id)
		}
		if err != nil {
			v.reject(event.id, 0, 0)
			v.destroyID(event.id)
			drop(err)
			continue
		}
		seats <- struct{}{}
		go func() {
			err := answer(e, o)
			e.close()
			if <-seats; !errors.Is(err, errClosed) {
				drop(timed(err, o.Timeout))
			}
		}()
	}
}

// answer serves one client until it leaves or fails.
func answer(e *endpoint, o rping.Options) error {
	e.deadline = time.Now().Add(o.Timeout)
	q, err := newQueuePair(e)
	if err != nil {
		return err
	}
	// On iWARP, what a read fetches arrives as a remote write.
	data, err := q.newBuffer(o.Size, localWrite|remoteWrite)
	if err != nil {
		return err
	}
	for err = q.establish("accept", q.accept); err == nil; {
		e.deadline = time.Now().Add(o.Timeout)
		err = echo(q, data)
	}
	return err
}

func echo(q *queuePair, data buffer) error {
	source, err := q.receive()
	if err != nil {
		return err
	}
	if source.length == 0 || int(source.length) > len(data.bytes) {
		return fmt.Errorf("it asks for %d bytes, and 1 to %d are allowed", source.length, len(data.bytes))
	}
	payload := data.first(int(source.length))
	if err := q.transfer(opRead, payload, source); err != nil {
		return err
	}
	if err := q.send(descriptor{}); err != nil {
		return err
	}
	sink, err := q.receive()
	if err != nil {
		return err
	}
	if sink.length < source.length {
		return fmt.Errorf("it has room for only %d of its %d bytes", sink.length, source.length)
	}
	if err := q.transfer(opWrite, payload, sink); err != nil {
		return err
	}
	return q.send(descriptor{})
}
