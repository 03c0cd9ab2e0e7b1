package history

import (
	"time"

	bolt "go.etcd.io/bbolt"
)

var beginKey = []byte("begin")

func (h *History) storedBegin() time.Time {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.begin
}

func (h *History) setBegin(t time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.begin = t
}

func (h *History) storeBegin(tx *bolt.Tx, begin time.Time) error {
	tx.OnCommit(func() { h.setBegin(begin) })
	return writeTime(tx, beginKey, begin)
}

func (h *History) readBegin(tx *bolt.Tx) error {
	begin, err := readTime(tx, beginKey)
	if err == nil {
		h.setBegin(begin)
	}
	return err
}
