package history

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"time"

	bolt "go.etcd.io/bbolt"
)

var errDamaged = errors.New("it is damaged")

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// put stores a copy of a value with its checksum, since bbolt checks only its own header pages.
func put(b *bolt.Bucket, key, value []byte) error {
	sealed := append(make([]byte, 0, len(value)+crc32.Size), value...)
	return b.Put(key, binary.BigEndian.AppendUint32(sealed, checksum(key, value)))
}

func checksum(key, value []byte) uint32 {
	return crc32.Update(crc32.Checksum(key, castagnoli), castagnoli, value)
}

// unseal returns a decoder for what put stored.
func unseal(key, sealed []byte) *Decoder {
	end := len(sealed) - crc32.Size
	if end < 0 || checksum(key, sealed[:end]) != binary.BigEndian.Uint32(sealed[end:]) {
		return &Decoder{err: fmt.Errorf("%w: a record does not match its checksum", errDamaged)}
	}
	return NewDecoder(sealed[:end])
}

// Decoder reads the numbers that encoding/binary has appended. After an error it returns zeros.
type Decoder struct {
	rest []byte
	err  error
}

// NewDecoder returns a decoder for a record.
func NewDecoder(record []byte) *Decoder { return &Decoder{rest: record} }

// Err returns the first error.
func (d *Decoder) Err() error { return d.err }

func (d *Decoder) more() bool { return len(d.rest) > 0 }

func (d *Decoder) fail() {
	if d.rest = nil; d.err == nil {
		d.err = fmt.Errorf("%w: a record cannot be read", errDamaged)
	}
}

// Uvarint reads what binary.AppendUvarint wrote.
func (d *Decoder) Uvarint() uint64 {
	value, size := binary.Uvarint(d.rest)
	if size <= 0 {
		d.fail()
		return 0
	}
	d.rest = d.rest[size:]
	return value
}

func (d *Decoder) bytes() []byte {
	size := d.Uvarint()
	if size > uint64(len(d.rest)) {
		d.fail()
		return nil
	}
	taken := d.rest[:size:size]
	d.rest = d.rest[size:]
	return taken
}

func appendBytes[T string | []byte](b []byte, value T) []byte {
	return append(binary.AppendUvarint(b, uint64(len(value))), value...)
}

// AppendNumbers appends numbers for Decoder.Uvarint.
func AppendNumbers(b []byte, numbers ...uint64) []byte {
	for _, n := range numbers {
		b = binary.AppendUvarint(b, n)
	}
	return b
}

// AppendTime appends a time to the microsecond.
func AppendTime(b []byte, t time.Time) []byte { return AppendNumbers(b, uint64(t.UnixMicro())) }

// Time reads what AppendTime wrote.
func (d *Decoder) Time() time.Time { return time.UnixMicro(int64(d.Uvarint())) }

// key sorts as its numbers do.
func key(numbers ...uint64) []byte {
	b := make([]byte, 0, 8*len(numbers))
	for _, n := range numbers {
		b = binary.BigEndian.AppendUint64(b, n)
	}
	return b
}

// timeOrder sorts as times do, also those before 1970.
func timeOrder(t time.Time) uint64 { return uint64(t.UnixMilli()) ^ 1<<63 }

// number returns the i-th of a key.
func number(key []byte, i int) uint64 { return binary.BigEndian.Uint64(key[8*i:]) }
