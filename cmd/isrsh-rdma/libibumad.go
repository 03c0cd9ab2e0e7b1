package main

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"syscall"

	"github.com/ebitengine/purego"

	"isrsh/internal/ib/mad"
)

// library has the C functions in use. Each returns a negative errno for a failure.
type library struct {
	init        func() int32
	openPort    func(device *byte, port int32) int32
	register    func(port, class, version int32, rmppVersion uint8, methods *[2]uint64) int32
	unregister  func(port, agent int32) int32
	headerSize  func() uintptr
	send        func(port, agent int32, buffer *byte, length, timeoutMs, retries int32) int32
	receive     func(port int32, buffer *byte, length *int32, timeoutMs int32) int32
	issmPath    func(device *byte, port int32, path *byte, size int32) int32
	getPort     func(device *byte, port int32, description *byte) int32
	releasePort func(description *byte) int32
	// These are the C library's, since a simulator's shim sees only what goes through it.
	open  func(path *byte, flags int32) int32
	close func(descriptor int32) int32
	exit  func(status int32)
}

func loadLibrary() (*library, error) {
	if _, err := purego.Dlopen("libibumad.so.3", purego.RTLD_NOW|purego.RTLD_GLOBAL); err != nil {
		return nil, fmt.Errorf("libibumad is missing (on Debian, install libibumad3): %w", err)
	}
	l := &library{}
	for name, function := range map[string]any{
		"umad_init": &l.init, "umad_open_port": &l.openPort, "umad_register": &l.register,
		"umad_unregister": &l.unregister, "umad_size": &l.headerSize, "umad_send": &l.send, "umad_recv": &l.receive,
		"umad_get_port": &l.getPort, "umad_release_port": &l.releasePort,
		"umad_get_issm_path": &l.issmPath, "open": &l.open, "close": &l.close, "exit": &l.exit,
	} {
		address, err := purego.Dlsym(purego.RTLD_DEFAULT, name)
		if err != nil {
			return nil, err
		}
		purego.RegisterFunc(function, address)
	}
	return l, nil
}

func (l *library) portGUID(device *byte, port int32) (mad.GUID, error) {
	// The size leaves room for umad_port_t to grow.
	const size, guidAt = 512, 64
	description := make([]byte, size)
	if status := l.getPort(device, port, &description[0]); status < 0 {
		return 0, fmt.Errorf("cannot read the port's GUID: %w", syscall.Errno(-status))
	}
	defer l.releasePort(&description[0])
	return mad.GUID(binary.BigEndian.Uint64(description[guidAt:])), nil
}

// Offsets in struct ib_user_mad. A kernel too old for P_Key indexes ends it before the last.
const (
	statusAt, qpAt, qkeyAt, lidAt, slAt                                  = 4, 20, 24, 28, 30
	hasGRHAt, gidIndexAt, hopLimitAt, trafficClassAt, gidAt, flowLabelAt = 32, 33, 34, 35, 36, 52
	pkeyIndexAt                                                          = 56
	// managementQKey is the one of queue pair 1.
	managementQKey = 0x80010000
)

// fillBuffer writes a datagram behind a header of the given size.
func fillBuffer(buffer []byte, header int, p *mad.Packet) {
	clear(buffer[:header])
	binary.BigEndian.PutUint32(buffer[qpAt:], p.DestQP)
	binary.BigEndian.PutUint16(buffer[lidAt:], p.DLID)
	if buffer[slAt] = p.SL; p.DestQP != 0 {
		binary.BigEndian.PutUint32(buffer[qkeyAt:], cmp.Or(p.QKey, managementQKey))
	}
	if p.GID != [16]byte{} {
		buffer[hasGRHAt], buffer[gidIndexAt], buffer[hopLimitAt], buffer[trafficClassAt] = 1, p.LocalGID, p.HopLimit, p.TrafficClass
		copy(buffer[gidAt:], p.GID[:])
		binary.BigEndian.PutUint32(buffer[flowLabelAt:], p.FlowLabel)
	}
	if header > pkeyIndexAt {
		binary.NativeEndian.PutUint16(buffer[pkeyIndexAt:], p.PKeyIndex)
	}
	copy(buffer[header:], p.MAD[:])
}

// readBuffer is the reverse. The kernel tells only where a datagram came from.
func readBuffer(buffer []byte, header int, p *mad.Packet) {
	*p = mad.Packet{
		SLID: binary.BigEndian.Uint16(buffer[lidAt:]), SrcQP: binary.BigEndian.Uint32(buffer[qpAt:]), SL: buffer[slAt],
		Lost: binary.NativeEndian.Uint32(buffer[statusAt:]) != 0,
	}
	if copy(p.MAD[:], buffer[header:]); !p.Class().IsSMP() {
		p.DestQP = 1
	}
	// The kernel has turned the header round already: these are the values that an answer needs.
	if buffer[hasGRHAt] != 0 {
		p.GID, p.FlowLabel = [16]byte(buffer[gidAt:]), binary.BigEndian.Uint32(buffer[flowLabelAt:])
		p.LocalGID, p.HopLimit, p.TrafficClass = buffer[gidIndexAt], buffer[hopLimitAt], buffer[trafficClassAt]
	}
	if header > pkeyIndexAt {
		p.PKeyIndex = binary.NativeEndian.Uint16(buffer[pkeyIndexAt:])
	}
}
