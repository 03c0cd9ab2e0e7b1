package history

import (
	"bytes"
	"hash/crc32"
	"iter"
	"maps"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"
)

// timeline is a set of things that seldom change. It stores a version of a thing only when that differs from the
// last, under the thing's id and a serial number. Serial numbers keep the order if the clock is set back.
type timeline struct {
	bucket []byte
	// onlyLatest tells that earlier versions are dropped at once.
	onlyLatest bool
	// pack, if set, makes a changed value ready for the disk.
	pack func([]byte) []byte
}

type version struct {
	key        []byte
	id, digest uint64
	time       time.Time
	// value is empty if the thing went away. It is valid only within the transaction.
	value []byte
}

func digest(value []byte) uint64 {
	return uint64(crc32.Checksum(value, castagnoli))<<32 | uint64(crc32.ChecksumIEEE(value))
}

// each visits the versions of each thing, oldest first.
func (l timeline) each(tx *bolt.Tx, visit func([]version) error) error {
	var versions []version
	c := tx.Bucket(l.bucket).Cursor()
	for k, sealed := c.First(); ; k, sealed = c.Next() {
		if len(versions) > 0 && (k == nil || number(k, 0) != versions[0].id) {
			if err := visit(versions); err != nil {
				return err
			}
			versions = versions[:0]
		}
		if k == nil {
			return nil
		}
		d := unseal(k, sealed)
		v := version{key: k, id: number(k, 0), time: d.Time(), digest: d.Uvarint()}
		if d.Err() != nil {
			return d.Err()
		}
		v.value = d.rest
		versions = append(versions, v)
	}
}

// inForce returns the index of the version at a time, or -1.
func inForce(versions []version, t time.Time) int {
	for i, v := range slices.Backward(versions) {
		if !v.time.After(t) {
			return i
		}
	}
	return -1
}

// at visits the things as they were at a time, in the order of their ids.
func (l timeline) at(tx *bolt.Tx, t time.Time, visit func(id uint64, value []byte) error) error {
	return l.each(tx, func(versions []version) error {
		if i := inForce(versions, t); i >= 0 && len(versions[i].value) > 0 {
			return visit(versions[i].id, versions[i].value)
		}
		return nil
	})
}

// set makes the timeline hold just these things from a time on. It copies the values that it stores.
func (l timeline) set(tx *bolt.Tx, w *written, t time.Time, things iter.Seq2[uint64, []byte]) error {
	before, known := w.digests[string(l.bucket)]
	if !known {
		before = map[uint64]uint64{}
		err := l.each(tx, func(versions []version) error {
			if last := versions[len(versions)-1]; len(last.value) > 0 {
				before[last.id] = last.digest
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	now, changed := make(map[uint64]uint64, len(before)), map[uint64][]byte{}
	for id, value := range things {
		now[id] = digest(value)
		if was, had := before[id]; had && was == now[id] {
			continue
		}
		if l.pack != nil {
			value = l.pack(value)
		}
		changed[id] = append(AppendNumbers(AppendTime(nil, t), now[id]), value...)
	}
	for id := range before {
		if _, stays := now[id]; !stays {
			changed[id] = AppendNumbers(AppendTime(nil, t), 0)
		}
	}
	tx.OnCommit(func() { w.digests[string(l.bucket)] = now })
	return l.store(tx.Bucket(l.bucket), changed, now)
}

func (l timeline) store(b *bolt.Bucket, changed map[uint64][]byte, present map[uint64]uint64) (err error) {
	var serial uint64
	if len(changed) > 0 && !l.onlyLatest {
		serial, err = b.NextSequence()
	}
	// Within one transaction, bbolt takes quadratic time for keys that come out of order.
	for _, id := range slices.Sorted(maps.Keys(changed)) {
		if err != nil {
			break
		}
		if _, stays := present[id]; !stays && l.onlyLatest {
			err = b.Delete(key(id, serial))
		} else {
			err = put(b, key(id, serial), changed[id])
		}
	}
	return err
}

// prune drops the versions that were over before a time.
func (l timeline) prune(tx *bolt.Tx, horizon time.Time) error {
	var keys [][]byte
	err := l.each(tx, func(versions []version) error {
		kept := inForce(versions, horizon)
		if kept >= 0 && len(versions[kept].value) == 0 {
			kept++
		}
		for _, v := range versions[:max(kept, 0)] {
			keys = append(keys, bytes.Clone(v.key))
		}
		return nil
	})
	if err != nil {
		return err
	}
	return deleteAll(tx.Bucket(l.bucket), keys)
}

func deleteAll(b *bolt.Bucket, keys [][]byte) error {
	for _, k := range keys {
		if err := b.Delete(k); err != nil {
			return err
		}
	}
	return nil
}
