package main

import (
	"encoding/binary"
	"fmt"
)

// One ping of rping's protocol: the client sends the descriptor of its data, which the server reads; then that of an
// empty buffer, which the server writes the data to. The server answers each with a message whose content is ignored.

// descriptor lets the peer reach a buffer. It is the only message there is.
type descriptor struct {
	address      uint64
	rkey, length uint32
}

const descriptorSize = 16

func (b buffer) descriptor() descriptor { return descriptor{b.address, b.rkey, uint32(len(b.bytes))} }

func (d descriptor) put(message []byte) {
	binary.BigEndian.PutUint64(message, d.address)
	binary.BigEndian.PutUint32(message[8:], d.rkey)
	binary.BigEndian.PutUint32(message[12:], d.length)
}

func readDescriptor(message []byte) descriptor {
	return descriptor{binary.BigEndian.Uint64(message), binary.BigEndian.Uint32(message[8:]), binary.BigEndian.Uint32(message[12:])}
}

// fillPayload writes rping's text. The stock server sends back a C string, so the only NUL is the last byte.
func fillPayload(payload []byte, number int) {
	letters := payload[copy(payload, fmt.Sprintf("rdma-ping-%d: ", number)):]
	for i := range letters {
		letters[i] = byte('A' + (number+i)%('z'-'A'+1))
	}
	payload[len(payload)-1] = 0
}

func comparePayload(sent, returned []byte) error {
	for i := range sent {
		if sent[i] != returned[i] {
			return fmt.Errorf("data mismatch: byte %d came back as %#02x, not %#02x", i, returned[i], sent[i])
		}
	}
	return nil
}
