package history

import (
	"bytes"
	"cmp"
	"iter"
	"math/bits"
	"time"

	bolt "go.etcd.io/bbolt"

	"isrsh/internal/ib/mad"
)

// A poll is stored as a frame: a header in one bucket, and in the other a bucket of chunks, each with the ports of some
// nodes under the last of their GUIDs. Counts are cumulative, so a span costs two frames, and coarsening only drops frames.
var (
	pollsBucket    = []byte("polls")
	countersBucket = []byte("counters")
	// memos has for each node those of its ports.
	memos   = timeline{bucket: []byte("memos"), onlyLatest: true}
	memoKey = []byte("poll memo")
)

// chunkBytes lets the two chunks of a leaf fill eight pages.
const chunkBytes = 16<<10 - 64

// Counts has a number for each counter. Data is in words of 4 bytes.
type Counts = [mad.CounterCount]uint64

// Port is what a port has counted.
type Port struct {
	Node   mad.GUID
	Number uint8
	Counts Counts
	// Saturated has the counters that stood at their maximum, so that they may have missed some.
	Saturated mad.CounterSet
	// Unread tells that the port was away or silent, so that the counts are those of an earlier poll.
	Unread bool
	// Late is set in a Counted if that was so at the first poll: some of the counts may be from before the span.
	Late bool
}

func (p *Port) compare(node mad.GUID, number uint8) int {
	return cmp.Or(cmp.Compare(p.Node, node), cmp.Compare(p.Number, number))
}

// Reading is a port at a poll. Its Counts are since it was first read.
type Reading struct {
	Port
	// At is when it was read, by the host's clock. It is stored for each node.
	At time.Time
	// Memo is what else the poller needs to go on after a restart. It is stored when it changes.
	Memo []byte
}

// Poll is the counters of all ports.
type Poll struct {
	// Time is by the switch's clock, and HostTime by the one that measures rates and ages.
	Time, HostTime time.Time
	// Interval is the time between scheduled polls.
	Interval time.Duration
	// Readings come in the order of GUID and port, each valid until the next. They may be asked for later, and again.
	Readings iter.Seq[*Reading]
	// Memo is like that of a reading.
	Memo []byte
}

// frame is the header of a stored poll.
type frame struct {
	serial uint64
	Poll
	bytes int64
}

// RecordPoll stores a poll. It replaces the last one if that has the same HostTime.
func (h *History) RecordPoll(p Poll) {
	h.enqueue(ofPoll, func(tx *bolt.Tx) error {
		frames, err := readFrames(tx)
		if err != nil {
			return err
		}
		dropped := overdue(frames, p.HostTime)
		if last := len(frames) - 1; last >= 0 && frames[last].HostTime.UnixMicro() == p.HostTime.UnixMicro() {
			dropped = append(dropped, frames[last])
		}
		if err := dropFrames(tx, dropped); err != nil {
			return err
		}
		if err := h.writeFrame(tx, p); err != nil {
			return err
		}
		if err := put(tx.Bucket(metaBucket), memoKey, p.Memo); err != nil {
			return err
		}
		return memos.set(tx, &h.written, p.Time, memosByNode(p.Readings))
	})
}

func memosByNode(readings iter.Seq[*Reading]) iter.Seq2[uint64, []byte] {
	return func(yield func(uint64, []byte) bool) {
		var node mad.GUID
		var b []byte
		for r := range readings {
			if r.Node != node && len(b) > 0 {
				if !yield(uint64(node), b) {
					return
				}
				b = b[:0]
			}
			node, b = r.Node, appendBytes(b, r.Memo)
		}
		if len(b) > 0 {
			yield(uint64(node), b)
		}
	}
}

// The flags of a stored port come after a bit for each count that is not zero.
const (
	isUnread    = 1 << mad.CounterCount
	isSaturated = isUnread << 1
)

func appendPort(b []byte, p *Port) []byte {
	present := bit(p.Unread)*isUnread | bit(p.Saturated != 0)*isSaturated
	for c, count := range &p.Counts {
		present |= bit(count != 0) << c
	}
	b = AppendNumbers(b, uint64(p.Number), present)
	for left := present & (isUnread - 1); left != 0; left &= left - 1 {
		b = AppendNumbers(b, p.Counts[bits.TrailingZeros64(left)])
	}
	if p.Saturated != 0 {
		b = AppendNumbers(b, uint64(p.Saturated))
	}
	return b
}

func (d *Decoder) port(p *Port) {
	p.Number, p.Counts, p.Saturated = uint8(d.Uvarint()), Counts{}, 0
	present := d.Uvarint()
	for left := present & (isUnread - 1); left != 0; left &= left - 1 {
		p.Counts[bits.TrailingZeros64(left)] = d.Uvarint()
	}
	if present&isSaturated != 0 {
		p.Saturated = mad.CounterSet(d.Uvarint())
	}
	p.Unread = present&isUnread != 0
}

// chunker gathers ports into nodes, and nodes into chunks.
type chunker struct {
	bucket       *bolt.Bucket
	chunk, ports []byte
	// node has the ports, and last is the last one in the chunk. Before is how long before the poll's end node was read.
	node, last mad.GUID
	before     time.Duration
	bytes      int64
	err        error
}

func (c *chunker) endNode() {
	if len(c.ports) == 0 {
		return
	}
	const maxHeader = 24
	if len(c.chunk)+maxHeader+len(c.ports) > chunkBytes {
		c.endChunk()
	}
	step := c.node
	if len(c.chunk) > 0 {
		step -= c.last
	}
	c.chunk = appendBytes(AppendNumbers(c.chunk, uint64(step), uint64(c.before.Milliseconds())), c.ports)
	c.last, c.ports, c.before = c.node, c.ports[:0], 0
}

func (c *chunker) endChunk() {
	if len(c.chunk) > 0 && c.err == nil {
		c.err = put(c.bucket, key(uint64(c.last)), c.chunk)
	}
	c.bytes += int64(len(c.chunk))
	c.chunk = c.chunk[:0]
}

func (h *History) writeFrame(tx *bolt.Tx, p Poll) error {
	headers := tx.Bucket(pollsBucket)
	serial, err := headers.NextSequence()
	if err != nil {
		return err
	}
	var c chunker
	if c.bucket, err = tx.Bucket(countersBucket).CreateBucket(key(serial)); err != nil {
		return err
	}
	for r := range p.Readings {
		if r.Node != c.node {
			c.endNode()
		}
		if !r.Unread && c.before == 0 {
			c.before = max(p.HostTime.Sub(r.At), 0)
		}
		c.node, c.ports = r.Node, appendPort(c.ports, &r.Port)
	}
	c.endNode()
	c.endChunk()
	// Dropping all else would not help: a span needs two polls, and a third while it is written.
	if c.bytes > h.written.limit/5 {
		return h.tooSmall()
	}
	header := AppendNumbers(AppendTime(AppendTime(nil, p.Time), p.HostTime), uint64(p.Interval), uint64(c.bytes))
	return cmp.Or(c.err, put(headers, key(serial), header))
}

// readFrames returns all in their order. Those that a clock since set back has left in the future get the time of that change, or else of the next.
func readFrames(tx *bolt.Tx) (frames []frame, err error) {
	all, err := readJumps(tx)
	if err != nil {
		return nil, err
	}
	err = tx.Bucket(pollsBucket).ForEach(func(k, sealed []byte) error {
		d := unseal(k, sealed)
		frames = append(frames, frame{number(k, 0), Poll{Time: d.Time(), HostTime: d.Time(), Interval: time.Duration(d.Uvarint())}, int64(d.Uvarint())})
		all.redatePoll(&frames[len(frames)-1].Poll)
		return d.Err()
	})
	for i := len(frames) - 2; i >= 0; i-- {
		frames[i].Time = earlier(frames[i].Time, frames[i+1].Time)
	}
	return frames, err
}

func dropFrames(tx *bolt.Tx, frames []frame) error {
	for _, f := range frames {
		if err := cmp.Or(tx.Bucket(pollsBucket).Delete(key(f.serial)), tx.Bucket(countersBucket).DeleteBucket(key(f.serial))); err != nil {
			return err
		}
	}
	return nil
}

// scan visits a frame's readings from a node on, until visit returns false.
func (f *frame) scan(tx *bolt.Tx, from mad.GUID, visit func(*Reading) bool) error {
	if f.Readings != nil {
		for r := range f.Readings {
			if r.Node >= from && !visit(r) {
				break
			}
		}
		return nil
	}
	var r Reading
	c := tx.Bucket(countersBucket).Bucket(key(f.serial)).Cursor()
	for k, sealed := c.Seek(key(uint64(from))); k != nil; k, sealed = c.Next() {
		chunk := unseal(k, sealed)
		for r.Node = 0; chunk.more(); {
			r.Node += mad.GUID(chunk.Uvarint())
			r.At = f.HostTime.Add(-time.Duration(chunk.Uvarint()) * time.Millisecond)
			for ports := (Decoder{rest: chunk.bytes()}); r.Node >= from && ports.more(); {
				if ports.port(&r.Port); ports.Err() != nil || !visit(&r) {
					return ports.Err()
				}
			}
		}
		if chunk.Err() != nil {
			return chunk.Err()
		}
	}
	return nil
}

// LastPoll returns the poll that was recorded last, with its memos.
func (h *History) LastPoll() (p Poll, found bool, err error) {
	var readings []Reading
	err = h.read(func(tx *bolt.Tx) error {
		frames, err := readFrames(tx)
		if err != nil || len(frames) == 0 {
			return err
		}
		byNode := map[mad.GUID]*Decoder{}
		err = memos.at(tx, endOfTime, func(node uint64, value []byte) error {
			byNode[mad.GUID(node)] = NewDecoder(bytes.Clone(value))
			return nil
		})
		last, memo := frames[len(frames)-1], unseal(memoKey, tx.Bucket(metaBucket).Get(memoKey))
		p, found = last.Poll, true
		p.Memo = bytes.Clone(memo.rest)
		return cmp.Or(err, memo.Err(), last.scan(tx, 0, func(r *Reading) bool {
			r.Memo = byNode[r.Node].bytes()
			readings = append(readings, *r)
			return true
		}))
	})
	p.Readings = func(yield func(*Reading) bool) {
		for i := range readings {
			if !yield(&readings[i]) {
				return
			}
		}
	}
	return p, found && err == nil, err
}
