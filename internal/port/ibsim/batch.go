package ibsim

import (
	"sync"
	"unsafe"

	"golang.org/x/sys/unix"
)

// batchSize is the most datagrams in one system call.
const batchSize = 64

// batch has the buffers of recvmmsg and sendmmsg.
type batch struct {
	// Each has a byte to spare, by which a datagram shows that it is too long.
	buffers [batchSize][packetSize + 1]byte
	vectors [batchSize]unix.Iovec
	headers [batchSize]struct {
		unix.Msghdr
		length uint32
	}
}

var sendBatches = sync.Pool{New: func() any { return newBatch(packetSize) }}

func newBatch(size int) *batch {
	b := &batch{}
	for i := range b.headers {
		b.vectors[i].Base = &b.buffers[i][0]
		b.vectors[i].SetLen(size)
		b.headers[i].Iov = &b.vectors[i]
		b.headers[i].SetIovlen(1)
	}
	return b
}

// received returns the i-th datagram of the last receiveBatch.
func (b *batch) received(i int) []byte { return b.buffers[i][:b.headers[i].length] }

// transfer makes one of the two calls for some of the buffers, and returns how many it did.
func (s *socket) transfer(call uintptr, b *batch, first, count, flags int) (n int, err error) {
	err = s.do(func(descriptor int) error {
		done, _, errno := unix.Syscall6(call, uintptr(descriptor), uintptr(unsafe.Pointer(&b.headers[first])), uintptr(count), uintptr(flags), 0, 0)
		if errno != 0 {
			return errno
		}
		n = int(done)
		return nil
	})
	return n, err
}

// receiveBatch waits for one datagram, and takes those behind it too.
func (s *socket) receiveBatch(b *batch) (int, error) {
	return s.transfer(unix.SYS_RECVMMSG, b, 0, batchSize, unix.MSG_WAITFORONE)
}

// sendBatch waits for room. It returns how many datagrams were sent before an error.
func (s *socket) sendBatch(b *batch, count int) (sent int, err error) {
	for sent < count && err == nil {
		var n int
		n, err = s.transfer(unix.SYS_SENDMMSG, b, sent, count-sent, unix.MSG_NOSIGNAL)
		sent += n
	}
	return sent, err
}
