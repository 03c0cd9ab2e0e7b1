package history

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
	"golang.org/x/sys/unix"

	"isrsh/internal/event"
)

const (
	// recentPolls are kept as they are.
	recentPolls = 360
	// fewestPolls is as far as they are thinned to save room, before the oldest days go.
	fewestPolls = 32
	// shortestUseful lets the morning's report see the night.
	shortestUseful = 24 * time.Hour
	// maxInMemory bounds a history without a state folder.
	maxInMemory = 128 << 20
	// diskReserve is left to the configuration and the logs.
	diskReserve = 64 << 20
)

// stepAt returns how far apart the polls of an age are kept.
func stepAt(age time.Duration) time.Duration {
	switch {
	case age < 3*time.Hour:
		return time.Minute
	case age < 36*time.Hour:
		return 5 * time.Minute
	case age < 7*24*time.Hour:
		return time.Hour
	default:
		return 6 * time.Hour
	}
}

// overdue returns the frames that their age makes needless. The first of each step stays, and the last before a pause.
func overdue(frames []frame, hostNow time.Time) (needless []frame) {
	for i := 1; i < len(frames)-recentPolls; i++ {
		step := stepAt(hostNow.Sub(frames[i].HostTime))
		period := frames[i].Time.Truncate(step)
		if period.Equal(frames[i-1].Time.Truncate(step)) && frames[i+1].Time.Before(period.Add(2*step)) {
			needless = append(needless, frames[i])
		}
	}
	return needless
}

// leastMissed returns some frames whose neighbours are closest together for their age.
func leastMissed(frames []frame) (chosen []frame) {
	frames, now := slices.Clone(frames), frames[len(frames)-1].Time
	for range 1 + len(frames)/32 {
		loss := func(i int) float64 {
			return frames[i+1].Time.Sub(frames[i-1].Time).Seconds() / (now.Sub(frames[i].Time) + time.Second).Seconds()
		}
		best := 1
		for i := 2; i < len(frames)-1; i++ {
			if loss(i) < loss(best) {
				best = i
			}
		}
		chosen, frames = append(chosen, frames[best]), slices.Delete(frames, best, best+1)
	}
	return chosen
}

func (h *History) maxBytes() int64 {
	if h.options.Folder == nil {
		return min(h.options.Limits().Bytes, maxInMemory)
	}
	return h.options.Limits().Bytes
}

// roomOnDisk returns how far the file may grow.
func (h *History) roomOnDisk() int64 {
	var disk unix.Statfs_t
	if h.options.Folder == nil || unix.Fstatfs(int(h.file.Fd()), &disk) != nil || disk.Blocks == 0 {
		return h.written.limit
	}
	return max(int64(disk.Bavail)*disk.Bsize-min(diskReserve, int64(disk.Blocks)*disk.Bsize/20), 0)
}

var errDiskFull = errors.New("the disk is nearly full, and the rest is left to the configuration and the logs")

// updateWithinLimits runs a transaction, and drops what is too old or takes its room.
func (h *History) updateWithinLimits(apply func(*bolt.Tx) error) error {
	if err := h.expire(); err != nil {
		return err
	}
	if h.options.Now().Sub(h.storedBegin()) > shortestUseful {
		h.options.Events.Clear(event.HistoryShort, subject.Key, "the history holds a day again")
	}
	limit := h.maxBytes()
	h.written.limit = limit
	usable := limit - limit/8 // dropping needs pages too
	if h.file.size() > limit {
		if err := h.shrink(usable - limit/8); err != nil {
			return err
		}
	}
	for {
		onDisk := h.file.size() + h.roomOnDisk()
		h.db.MaxSize = int(min(usable, onDisk))
		err := h.db.Update(func(tx *bolt.Tx) error {
			defer h.releasePages(tx)
			return apply(tx)
		})
		h.db.MaxSize = 0
		if !errors.Is(err, bolterrors.ErrMaxSizeReached) {
			return err
		}
		if onDisk < usable {
			return errDiskFull
		}
		if err := h.makeRoom(); err != nil {
			return err
		}
	}
}

// expire drops what is older than the limit in days. Polls must be that old by the host's clock too, so that a wrong date loses nothing.
func (h *History) expire() error {
	now, days := h.options.Now(), h.options.Limits().Days
	horizon, begin := now.AddDate(0, 0, -days), h.storedBegin()
	if now.Before(begin) { // the host's clock was set back
		return h.db.Update(func(tx *bolt.Tx) error { return h.storeBegin(tx, now) })
	}
	if !horizon.After(begin) || horizon.Sub(h.written.prunedTo).Abs() < time.Hour {
		return nil
	}
	h.written.prunedTo = horizon
	return h.db.Update(func(tx *bolt.Tx) error {
		frames, err := readFrames(tx)
		if err != nil {
			return err
		}
		hostHorizon := time.Now().AddDate(0, 0, -days)
		if i := slices.IndexFunc(frames, func(f frame) bool { return f.HostTime.After(hostHorizon) }); i == 0 {
			return nil
		} else if i > 0 {
			horizon = earlier(horizon, frames[i].Time)
		}
		return h.dropBefore(tx, frames, horizon)
	})
}

// dropBefore keeps the last frame before the horizon, from which a span that starts there is counted.
func (h *History) dropBefore(tx *bolt.Tx, frames []frame, horizon time.Time) error {
	old := 0
	for old+1 < len(frames) && !frames[old+1].Time.After(horizon) {
		old++
	}
	err := dropFrames(tx, frames[:old])
	for _, l := range []timeline{nodes, tables, findings} {
		err = cmp.Or(err, l.prune(tx, horizon))
	}
	for _, b := range []*bolt.Bucket{tx.Bucket(eventsBucket), tx.Bucket(gapsBucket)} {
		var keys [][]byte
		c := b.Cursor()
		for k, _ := c.First(); k != nil && number(k, 0) < timeOrder(horizon); k, _ = c.Next() {
			keys = append(keys, bytes.Clone(k))
		}
		err = cmp.Or(err, deleteAll(b, keys))
	}
	return cmp.Or(err, h.storeBegin(tx, later(horizon, h.storedBegin())))
}

func (h *History) tooSmall() error {
	return fmt.Errorf("this fabric does not fit in %d MiB; see config pm retention size", h.written.limit>>20)
}

// makeRoom thins the polls while they take most of the room, and otherwise drops the oldest of all.
func (h *History) makeRoom() error {
	return h.db.Update(func(tx *bolt.Tx) error {
		frames, err := readFrames(tx)
		if err != nil {
			return err
		}
		var size int64
		for _, f := range frames {
			size += f.bytes
		}
		if len(frames) > fewestPolls && size > h.written.limit/4 {
			return dropFrames(tx, leastMissed(frames))
		}
		begin, now := h.storedBegin(), h.options.Now()
		if now.Sub(begin) < time.Second {
			return h.tooSmall()
		}
		horizon := begin.Add(max(now.Sub(begin)/8, time.Second/2))
		if now.Sub(horizon) < shortestUseful {
			tx.OnCommit(func() {
				h.options.Events.Raise(event.HistoryShort, subject, fmt.Sprintf("the history holds less than a day, since it may take only %d MiB; see config pm retention size", h.written.limit>>20))
			})
		}
		return h.dropBefore(tx, frames, horizon)
	})
}

// shrink follows a lowered limit. A bbolt file never gets smaller, so what is to stay is copied.
func (h *History) shrink(size int64) error {
	for {
		var used int64
		err := h.db.View(func(tx *bolt.Tx) error {
			return tx.ForEach(func(_ []byte, b *bolt.Bucket) error {
				stats := b.Stats()
				used += int64(stats.BranchAlloc + stats.LeafAlloc)
				return nil
			})
		})
		if err == nil && used <= size {
			return h.compact()
		}
		if err == nil {
			err = h.makeRoom()
		}
		if err != nil {
			return err
		}
	}
}

func (h *History) compact() error {
	h.swapping.Lock()
	defer h.swapping.Unlock()
	old, oldFile, draft := h.db, h.file, h.path()+".new"
	h.options.Folder.Discard(fileName + ".new")
	fresh, err := h.openAt(draft)
	if err == nil {
		const transactionBytes = 16 << 20
		if err = bolt.Compact(fresh, old, transactionBytes); err == nil && h.options.Folder != nil {
			err = os.Rename(draft, h.path())
		}
		if err == nil {
			h.db = fresh
			return old.Close()
		}
		_ = fresh.Close() // the first error tells more
	}
	h.file = oldFile
	h.options.Folder.Discard(fileName + ".new")
	return err
}
