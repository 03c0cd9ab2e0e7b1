package main

import (
	"errors"
	"fmt"
	"syscall"
	"unsafe"

	"github.com/ebitengine/purego"
)

// queuePair is a reliable connection on which one request and one receive are under way at most.
type queuePair struct {
	*endpoint
	// domain is this connection's alone, so that no other peer can use its keys.
	domain, cq    uintptr
	notifier      *completionChannel
	outbox, inbox buffer
	// done is indexed by a request's id.
	done [2]bool
	// The libraries write to these, so they must not be on a stack, which may move.
	completion completion
	refused    uintptr
}

const sending, receiving = 0, 1

// buffer is registered memory, outside Go's heap.
type buffer struct {
	bytes []byte
	*memoryRegion
}

func (b buffer) first(length int) *segment { return &segment{b.address, uint32(length), b.lkey} }

// newQueuePair leaves a receive posted. Closing the endpoint frees it all.
func newQueuePair(e *endpoint) (*queuePair, error) {
	q, device := &queuePair{endpoint: e}, e.id.verbs
	err := e.try("make a protection domain", func() bool { q.domain = e.createDomain(device); return q.domain != 0 })
	if err != nil {
		return nil, err
	}
	e.onClose(func() { e.destroyDomain(q.domain) })
	if err := e.try("make a completion channel", func() bool { q.notifier = e.createNotifier(device); return q.notifier != nil }); err != nil {
		return nil, err
	}
	e.onClose(func() { e.destroyNotifier(q.notifier) })
	if err := e.try("make a completion queue", func() bool { q.cq = e.createCQ(device, 4, 0, q.notifier, 0); return q.cq != 0 }); err != nil {
		return nil, err
	}
	e.onClose(func() { e.destroyCQ(q.cq) })
	if q.outbox, err = q.newBuffer(descriptorSize, 0); err != nil {
		return nil, err
	}
	if q.inbox, err = q.newBuffer(descriptorSize, localWrite); err != nil {
		return nil, err
	}
	attributes := &qpAttributes{sendCQ: q.cq, recvCQ: q.cq, sends: 2, receives: 2, sendSGEs: 1, recvSGEs: 1, kind: reliableConnection, signalAll: 1}
	if err := e.try("make a queue pair", func() bool { return e.createQP(e.id, q.domain, attributes) == 0 }); err != nil {
		return nil, err
	}
	e.onClose(func() { e.destroyQP(e.id) })
	return q, errors.Join(q.askForNotice(), q.postReceive())
}

func (q *queuePair) newBuffer(size int, access int32) (b buffer, err error) {
	if b.bytes, err = syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON); err != nil {
		return b, fmt.Errorf("cannot get memory: %w", err)
	}
	q.onClose(func() { _ = syscall.Munmap(b.bytes) }) // it fails only for what was not mapped
	if err = q.try("register memory (see ulimit -l)", func() bool {
		b.memoryRegion = q.registerMemory(q.domain, &b.bytes[0], uintptr(size), access)
		return b.memoryRegion != nil
	}); err == nil {
		q.onClose(func() { q.releaseMemory(b.memoryRegion) })
	}
	return b, err
}

// establish connects or accepts, with rping's parameters.
func (q *queuePair) establish(what string, start func(*cmID, *connParam) int32) error {
	q.onClose(func() { q.disconnect(q.id) })
	return q.step(what, func() int32 {
		return start(q.id, &connParam{responderResources: 1, initiatorDepth: 1, retries: 7, rnrRetries: 7})
	}, established)
}

// outcome reads the result of a function that returns an errno.
func outcome(what string, result uintptr) error {
	if errno := int32(result); errno != 0 {
		return fmt.Errorf("cannot %s: %w", what, syscall.Errno(max(errno, -errno)))
	}
	return nil
}

func (q *queuePair) askForNotice() error {
	result, _, _ := purego.SyscallN(q.id.verbs.notifyCQ, q.cq, 0)
	return outcome("ask for completions", result)
}

func (q *queuePair) postReceive() error {
	request := &receiveRequest{id: receiving, segments: q.inbox.first(descriptorSize), count: 1}
	result, _, _ := purego.SyscallN(q.id.verbs.postRecv, q.id.qp, uintptr(unsafe.Pointer(request)), uintptr(unsafe.Pointer(&q.refused)))
	return outcome("post a receive", result)
}

// transfer sends, or reads or writes the peer's memory, and waits for the end of it.
func (q *queuePair) transfer(opcode int32, local *segment, remote descriptor) error {
	request := &sendRequest{id: sending, segments: local, count: 1, opcode: opcode, address: remote.address, rkey: remote.rkey}
	result, _, _ := purego.SyscallN(q.id.verbs.postSend, q.id.qp, uintptr(unsafe.Pointer(request)), uintptr(unsafe.Pointer(&q.refused)))
	if err := outcome("post a request", result); err != nil {
		return err
	}
	return q.await(sending)
}

func (q *queuePair) send(d descriptor) error {
	d.put(q.outbox.bytes)
	return q.transfer(opSend, q.outbox.first(descriptorSize), descriptor{})
}

func (q *queuePair) receive() (descriptor, error) {
	if err := q.await(receiving); err != nil {
		return descriptor{}, err
	}
	d := readDescriptor(q.inbox.bytes)
	return d, q.postReceive()
}

func (q *queuePair) await(id int) error {
	var ended error
	for !q.done[id] {
		switch count, _, _ := purego.SyscallN(q.id.verbs.pollCQ, q.cq, 1, uintptr(unsafe.Pointer(&q.completion))); {
		case int32(count) < 0:
			return errors.New("cannot read the completion queue")
		case int32(count) > 0:
			if err := q.complete(q.completion); err != nil {
				return err
			}
		case ended != nil: // only now, since a completion may have come just before the end
			return ended
		default:
			ended = q.sleep()
		}
	}
	q.done[id] = false
	return nil
}

func (q *queuePair) complete(c completion) error {
	switch {
	case c.status == statusFlushed:
		return errClosed
	case c.status == statusNoAnswer:
		return errors.New("unreachable: the peer's adapter stopped answering")
	case c.status != 0:
		return fmt.Errorf("the transfer failed: %s", q.statusName(c.status))
	case c.id == receiving && c.length != descriptorSize:
		return fmt.Errorf("the peer is no rping: it sent %d bytes, not %d", c.length, descriptorSize)
	}
	q.done[c.id] = true
	return nil
}

// sleep waits until there may be a completion.
func (q *queuePair) sleep() error {
	ready, err := q.readable(q.notifier.fd, q.channel.fd)
	if err != nil {
		return err
	}
	if ready == q.channel.fd {
		event, err := q.nextEvent()
		if err != nil {
			return err
		}
		return q.explain(event)
	}
	var cq, context uintptr
	if err := q.try("read a completion event", func() bool { return q.getCQEvent(q.notifier, &cq, &context) == 0 }); err != nil {
		return err
	}
	q.ackCQEvents(cq, 1)
	return q.askForNotice()
}
