package mad

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func segment(table []byte, number int) *Packet {
	var p Packet
	p.SARequest(1, GetTable, &LinkRecord{}, 0)
	p.SetSegment(table, number)
	return &p
}

func TestReassemblyInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for _, size := range []int{0, 8, SegmentSize, SegmentSize + 8, 100 * SegmentSize, 100*SegmentSize - 8} {
		table := make([]byte, size)
		for i := range table {
			table[i] = byte(random.Uint32())
		}
		r := reassembly{limit: size}
		for !r.complete {
			acknowledge, failure := r.add(segment(table, 1+random.IntN(Segments(size))))
			if failure != nil {
				t.Fatalf("%d bytes: %v", size, failure)
			}
			if acknowledge {
				r.ack()
			}
		}
		if !bytes.Equal(r.data, table) {
			t.Errorf("%d bytes came out as %d others", size, len(r.data))
		}
	}
}

func TestSegmentHeaderOnTheWire(t *testing.T) {
	table := make([]byte, 3*112)
	for number, want := range map[int][]byte{
		1: {1, 1, 0xfb, 0, 0, 0, 0, 1, 0, 0, 0x01, 0x78},
		2: {1, 1, 0xfd, 0, 0, 0, 0, 2, 0, 0, 0, 156},
	} {
		if got := segment(table, number).MAD[24:36]; !bytes.Equal(got, want) {
			t.Errorf("segment %d: got % x, want % x", number, got, want)
		}
	}
}

// FuzzReassembly takes a run of RMPP headers. None may make the receiver hold more than it should.
func FuzzReassembly(f *testing.F) {
	const headerSize, limit = 12, 2000
	table := make([]byte, 500)
	f.Add(bytes.Join([][]byte{segment(table, 1).MAD[24:36], segment(table, 3).MAD[24:36], segment(table, 2).MAD[24:36]}, nil))
	f.Fuzz(func(t *testing.T, headers []byte) {
		r, p := reassembly{limit: limit}, segment(nil, 1)
		for ; len(headers) >= headerSize && !r.complete; headers = headers[headerSize:] {
			copy(p.MAD[rmppOffset:], headers[:headerSize])
			acknowledge, failure := r.add(p)
			if len(r.data) > limit || len(r.early) > receiveWindow {
				t.Fatalf("it holds %d bytes and %d early segments", len(r.data), len(r.early))
			}
			if failure != nil {
				return
			}
			if acknowledge {
				r.ack()
			}
		}
	})
}
