package state

import (
	"bytes"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"isrsh/internal/text/textfile"
)

// maxBacklog is how many bytes of a journal wait in memory for a disk that takes none.
const maxBacklog = journalLimit

// Journal is a log of bounded size with a JSON record on each line. The first
// line gives the format version. What the disk refuses is written once it works again.
type Journal[T any] struct {
	folder *Folder // nil when nothing is stored
	name   string

	mu     sync.Mutex
	file   journalFile
	closed bool
	// failed is set for as long as records go to the backlog.
	failed       error
	backlog      []waitingLine
	backlogBytes int
	// The memo tells the next start of all three: what earlier runs lost, what the backlog had no room for, and the backlog.
	earlier, lost Gap
	memo          *Memo
	onGap         func(Gap)
}

type waitingLine struct {
	line []byte
	at   time.Time
}

// OpenJournal opens a log for appending, and returns the records it holds, oldest first. Only a newer format fails it.
func OpenJournal[T any](f *Folder, name string) (*Journal[T], []T, error) {
	if f == nil {
		return &Journal[T]{}, nil, nil
	}
	var records []T
	for _, part := range []string{name + olderSuffix, name} {
		content, err := f.Read(part)
		_ = f.SetAside(part, err, "the log lacks its entries") // no error of Read is about a format
		if records, err = appendRecords(records, f.Path(part), content); err != nil {
			return nil, nil, err
		}
	}
	j := &Journal[T]{folder: f, name: name, file: journalFile{path: f.Path(name)}, memo: f.OpenMemo(name), onGap: func(Gap) {}}
	j.earlier = parseGap(j.memo.Text())
	f.Retry(name, j.file.open(), nil)
	return j, records, nil
}

// appendRecords passes over a line that a crash tore: a log must not keep a switch from starting.
func appendRecords[T any](records []T, path string, content []byte) ([]T, error) {
	first, rest, _ := bytes.Cut(content, []byte("\n"))
	var header journalHeader
	if json.Unmarshal(first, &header) == nil && header.Format > journalFormat {
		return nil, textfile.Note{File: path, Line: 1, Text: fmt.Sprintf(
			"format %d was written by a newer isrsh; this one reads up to format %d", header.Format, journalFormat)}
	}
	for line := range bytes.Lines(rest) {
		var record T
		if json.Unmarshal(line, &record) == nil {
			records = append(records, record)
		}
	}
	return records, nil
}

// LostEarlier is how many records the runs before this one could not store.
func (j *Journal[T]) LostEarlier() int {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.earlier.Count
}

// OnGap has mark called, under no lock, for what earlier runs could not store, and later whenever the disk works again.
func (j *Journal[T]) OnGap(mark func(Gap)) {
	j.mu.Lock()
	j.onGap = mark
	earlier := j.earlier
	j.mu.Unlock()
	if earlier.Count > 0 {
		mark(earlier)
		j.folder.Retry(j.name, j.catchUp(), j.catchUp)
	}
}

// Append adds a record. It survives the end of the process, but is not synced.
// After an error the record waits in memory, and the folder's watcher knows.
func (j *Journal[T]) Append(record T) error {
	if j.folder == nil {
		return nil
	}
	line, err := json.Marshal(record)
	if err != nil {
		return err
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.closed {
		return nil
	}
	if j.failed == nil {
		if j.failed = j.file.append(line); j.failed == nil {
			return nil
		}
		j.folder.Retry(j.name, j.failed, j.catchUp)
	}
	j.backlog, j.backlogBytes = append(j.backlog, waitingLine{line, time.Now()}), j.backlogBytes+len(line)
	for j.backlogBytes > maxBacklog {
		at := j.backlog[0].at
		j.lost = j.lost.join(Gap{From: at, To: at, Count: 1})
		j.shift()
	}
	j.updateMemo()
	return j.failed
}

func (j *Journal[T]) shift() {
	j.backlogBytes -= len(j.backlog[0].line)
	j.backlog[0], j.backlog = waitingLine{}, j.backlog[1:]
}

func (j *Journal[T]) waiting() Gap {
	if len(j.backlog) == 0 {
		return Gap{}
	}
	return Gap{From: j.backlog[0].at, To: j.backlog[len(j.backlog)-1].at, Count: len(j.backlog), Late: true}
}

func (j *Journal[T]) updateMemo() { j.memo.Set(j.earlier.join(j.lost).join(j.waiting()).memo()) }

func (j *Journal[T]) writeBacklog() error {
	defer j.updateMemo()
	for ; len(j.backlog) > 0; j.shift() {
		if err := j.file.append(j.backlog[0].line); err != nil {
			return err
		}
	}
	j.backlog, j.failed = nil, nil
	return nil
}

// catchUp writes the backlog, and has the gap marked.
func (j *Journal[T]) catchUp() error {
	gap, mark, err := j.resume()
	if err != nil {
		return err
	}
	if gap.Count > 0 {
		mark(gap)
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if !j.closed {
		j.updateMemo()
	}
	return nil
}

func (j *Journal[T]) resume() (gap Gap, mark func(Gap), err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	switch gap = j.waiting(); {
	case j.closed:
		return Gap{}, nil, j.failed
	case gap.Count == 0:
		// The mark of an earlier gap may wait in another journal.
		err = j.folder.probe(j.name, 1)
	}
	if err == nil {
		err = j.writeBacklog()
	}
	if err != nil {
		return Gap{}, nil, err
	}
	if j.lost.Count > 0 {
		gap = j.earlier.join(j.lost) // the earlier gap's mark was the first to be lost
	}
	j.earlier, j.lost = Gap{}, Gap{}
	return gap, j.onGap, nil
}

// Close ends the journal; later records are dropped. The folder's Close reports a backlog that is left.
func (j *Journal[T]) Close() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.folder == nil || j.closed {
		return nil
	}
	if j.closed = true; len(j.backlog) > 0 {
		j.failed = j.writeBacklog()
	}
	return j.file.close()
}
