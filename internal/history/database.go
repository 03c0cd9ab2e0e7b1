package history

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"syscall"
	"time"

	bolt "go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"
	"golang.org/x/sys/unix"

	"isrsh/internal/event"
)

const (
	fileName = "history.db"
	format   = 1
	// markName is an empty file by which a history that is lost differs from one that never was.
	markName = "history.begun"
	// growBy is small, so that the file stays near what it holds.
	growBy = 64 << 10
)

var (
	metaBucket  = []byte("meta")
	formatKey   = []byte("format")
	lastLookKey = []byte("last look")

	errNewer   = errors.New("it was written by a newer isrsh, and is left alone")
	errMissing = fmt.Errorf("%w: it was removed or emptied while the switch was stopped", errDamaged)
	errGone    = errors.New("it was removed or replaced while in use")
)

type databaseFile struct {
	*os.File
	// mapped is how much of it bbolt has mapped at least.
	mapped int64
}

func (f databaseFile) size() int64 {
	info, err := f.Stat()
	if err != nil {
		return 0
	}
	return info.Size()
}

// guarded turns the panics and faults that a damaged file causes in bbolt into errors.
func guarded(work func() error) (err error) {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			if _, isFault := cause.(runtime.Error); isFault {
				cause = "a page is missing or makes no sense"
			}
			err = fmt.Errorf("%w: %v", errDamaged, cause)
		}
	}()
	return work()
}

func (h *History) openFile(path string, flags int, mode os.FileMode) (file *os.File, err error) {
	if h.options.Folder != nil {
		file, err = os.OpenFile(path, flags, mode)
	} else if descriptor, failed := unix.MemfdCreate(fileName, unix.MFD_CLOEXEC); failed != nil {
		err = failed
	} else {
		file = os.NewFile(uintptr(descriptor), fileName)
	}
	h.file.File = file
	return file, err
}

func (h *History) path() string {
	if h.options.Folder == nil {
		return fileName
	}
	return h.options.Folder.Path(fileName)
}

func (h *History) openAt(path string) (*bolt.DB, error) {
	h.file.mapped = h.maxBytes()
	db, err := bolt.Open(path, 0o600, &bolt.Options{
		Timeout: time.Second, OpenFile: h.openFile, InitialMmapSize: int(h.file.mapped), FreelistType: bolt.FreelistMapType, NoStatistics: true,
	})
	if err == nil {
		db.AllocSize = growBy
	}
	return db, err
}

// open makes the database if need be.
func (h *History) open() error {
	h.swapping.Lock()
	defer h.swapping.Unlock()
	isNew := !h.options.Folder.Has(fileName)
	if info, err := os.Stat(h.path()); h.options.Folder.Has(markName) && (isNew || err == nil && info.Size() == 0) {
		return errMissing
	}
	db, err := h.openAt(h.path())
	switch _, ofSystem := errors.AsType[syscall.Errno](err); {
	case err == nil:
	case isNew:
		h.options.Folder.Discard(fileName) // half of a header would count as damage
		return err
	case ofSystem && !errors.Is(err, syscall.EISDIR), errors.Is(err, bolterrors.ErrTimeout):
		return err
	default:
		return fmt.Errorf("%w: %w", errDamaged, err)
	}
	if err := h.prepare(db); err != nil {
		return errors.Join(err, db.Close())
	}
	if !h.options.Folder.Has(markName) {
		_ = h.options.Folder.Keep(markName, nil)
	}
	h.db, h.written = db, written{digests: map[string]map[uint64]uint64{}}
	return nil
}

// prepare checks the format of a database, or gives an empty one its buckets.
func (h *History) prepare(db *bolt.DB) error {
	isEmpty := false
	err := db.View(func(tx *bolt.Tx) error {
		if first, _ := tx.Cursor().First(); first == nil {
			isEmpty = true
			return nil
		}
		if tx.Size() > h.file.size() {
			return fmt.Errorf("%w: it is cut short", errDamaged)
		}
		version := 0
		if meta := tx.Bucket(metaBucket); meta != nil {
			version, _ = strconv.Atoi(string(meta.Get(formatKey)))
		}
		switch {
		case version > format:
			return fmt.Errorf("%w: it has format %d, and this one reads up to format %d", errNewer, version, format)
		case version < format:
			return fmt.Errorf("%w: it states no format", errDamaged)
		}
		return h.readBegin(tx)
	})
	if err != nil || !isEmpty {
		return err
	}
	return db.Update(func(tx *bolt.Tx) error {
		if err := createBuckets(tx); err != nil {
			return err
		}
		return cmp.Or(tx.Bucket(metaBucket).Put(formatKey, []byte(strconv.Itoa(format))), h.storeBegin(tx, h.storedBegin()))
	})
}

func createBuckets(tx *bolt.Tx) error {
	for _, name := range [][]byte{metaBucket, eventsBucket, gapsBucket, pollsBucket, countersBucket, memos.bucket, nodes.bucket, tables.bucket, findings.bucket} {
		if _, err := tx.CreateBucketIfNotExists(name); err != nil {
			return err
		}
	}
	return nil
}

func writeTime(tx *bolt.Tx, name []byte, t time.Time) error {
	return put(tx.Bucket(metaBucket), name, AppendTime(nil, t))
}

// readTime returns the zero time for one that was never written.
func readTime(tx *bolt.Tx, name []byte) (time.Time, error) {
	sealed := tx.Bucket(metaBucket).Get(name)
	if sealed == nil {
		return time.Time{}, nil
	}
	d := unseal(name, sealed)
	return d.Time(), d.Err()
}

// attempt does the writer's work on an open database, and on a new one if that turns out to be damaged.
func (h *History) attempt(work func() error) error {
	try := func() error {
		if h.db == nil {
			if err := h.open(); err != nil {
				return err
			}
		}
		if err := h.checkFile(); err != nil {
			return err
		}
		return work()
	}
	err := guarded(try)
	if !errors.Is(err, errDamaged) && !errors.Is(err, errGone) {
		return err
	}
	h.setAside(err)
	return guarded(try)
}

// checkFile notices a file that is no longer the folder's, to which writing would succeed in vain.
func (h *History) checkFile() error {
	if h.options.Folder == nil {
		return nil
	}
	held, err := h.file.Stat()
	if named, missing := os.Stat(h.path()); err == nil && (os.IsNotExist(missing) || missing == nil && !os.SameFile(held, named)) {
		return errGone
	}
	return err
}

var subject = event.Subject{Key: "history", Source: "history"}

func (h *History) setAside(damage error) {
	h.swapping.Lock()
	if h.db != nil {
		go h.db.Close() // a transaction that panicked may still hold its locks
	}
	h.db = nil
	h.swapping.Unlock()
	h.setBegin(h.options.Now())
	h.options.Folder.Discard(markName)
	fate := "lost"
	if h.options.Folder.Has(fileName) {
		fate = h.options.Folder.MoveAside(fileName)
	}
	message := fmt.Sprintf("%s is %s, and the history starts anew: %v", fileName, fate, damage)
	h.options.Events.Raise(event.HistoryLost, subject, message)
	h.options.Events.Restate(event.HistoryLost, subject, false, message)
}

// report makes the alarm follow the outcome of a write.
func (h *History) report(err error) {
	if errno, is := errors.AsType[syscall.Errno](err); is {
		err = errno
	}
	h.mu.Lock()
	h.fault = err
	h.mu.Unlock()
	if err == nil {
		h.options.Events.Clear(event.HistoryStopped, subject.Key, "the history is being stored again")
		return
	}
	h.options.Events.Raise(event.HistoryStopped, subject, fmt.Sprintf("nothing is being stored in %s: %v; the switch runs on, and keeps trying", fileName, err))
}

// read runs a query on all that has been recorded. It does not run it while there is no database.
func (h *History) read(query func(*bolt.Tx) error) error {
	h.flush()
	h.swapping.RLock()
	db := h.db
	err := h.Fault()
	if db != nil {
		err = guarded(func() error {
			return db.View(func(tx *bolt.Tx) error {
				defer h.releasePages(tx)
				return query(tx)
			})
		})
	}
	h.swapping.RUnlock()
	if db != nil && errors.Is(err, errDamaged) {
		h.enqueue(repairing, func(tx *bolt.Tx) error {
			if tx.DB() == db {
				return err
			}
			return nil
		})
		h.flush()
	}
	if err != nil {
		return fmt.Errorf("the history cannot be read: %w", err)
	}
	return nil
}

// releasePages hands the mapped file back to the page cache, or the process would seem to grow with it.
// The size that a damaged file states may reach beyond the mapping, where this would wipe other memory.
func (h *History) releasePages(tx *bolt.Tx) {
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, tx.DB().Info().Data, uintptr(min(tx.Size(), h.file.mapped)), unix.MADV_DONTNEED)
}
