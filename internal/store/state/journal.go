package state

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"isrsh/internal/text/textfile"
)

const (
	journalFormat = 1
	// A journal that grows past this size moves aside, over the one before it.
	journalLimit = 2 << 20
	olderSuffix  = ".1"
)

type journalHeader struct {
	Format int `json:"format"`
}

// Journal is a log of bounded size with a JSON record on each line. The first
// line gives the format version.
type Journal[T any] struct {
	mu   sync.Mutex
	path string
	file *os.File // nil when nothing is stored
	size int64
	torn bool // the file ends within a line
}

// OpenJournal opens a log for appending, and returns the records it holds, oldest first.
func OpenJournal[T any](f *Folder, name string) (*Journal[T], []T, error) {
	if f == nil {
		return &Journal[T]{}, nil, nil
	}
	var records []T
	torn := false
	for _, part := range []string{name + olderSuffix, name} {
		content, err := f.Read(part)
		if err != nil {
			return nil, nil, err
		}
		if records, err = appendRecords(records, f.Path(part), content); err != nil {
			return nil, nil, err
		}
		torn = len(content) > 0 && !bytes.HasSuffix(content, []byte("\n"))
	}
	j := &Journal[T]{path: f.Path(name), torn: torn}
	if err := j.open(); err != nil {
		return nil, nil, errors.Join(err, j.Close())
	}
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

func (j *Journal[T]) open() error {
	if err := os.MkdirAll(filepath.Dir(j.path), folderMode); err != nil {
		return err
	}
	file, err := os.OpenFile(j.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, fileMode)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err != nil {
		return errors.Join(err, file.Close())
	}
	if j.file, j.size = file, info.Size(); j.size > 0 {
		return nil
	}
	j.torn = false
	return j.write(fmt.Appendf(nil, `{"format":%d}`, journalFormat))
}

func (j *Journal[T]) write(line []byte) error {
	if j.torn {
		line = append([]byte("\n"), line...)
	}
	n, err := j.file.Write(append(line, '\n'))
	j.size, j.torn = j.size+int64(n), err != nil
	return err
}

// Append adds a record. It survives the end of the process, but is not synced.
func (j *Journal[T]) Append(record T) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.file == nil {
		return nil
	}
	line, err := json.Marshal(record)
	if err != nil {
		return err
	}
	if j.size > journalLimit {
		if err := errors.Join(j.file.Close(), os.Rename(j.path, j.path+olderSuffix), j.open()); err != nil {
			return err
		}
	}
	return j.write(line)
}

// Close ends the journal; later records are dropped.
func (j *Journal[T]) Close() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.file == nil {
		return nil
	}
	file := j.file
	j.file = nil
	return file.Close()
}
