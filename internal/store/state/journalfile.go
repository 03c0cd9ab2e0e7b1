package state

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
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

// journalFile appends lines. After any failure it closes the file, and the next line starts from what is on the disk.
type journalFile struct {
	path string
	file *os.File
	size int64
	torn bool // the file ends within a line
}

func (j *journalFile) open() error {
	if err := os.MkdirAll(filepath.Dir(j.path), folderMode); err != nil {
		return err
	}
	file, err := os.OpenFile(j.path, os.O_RDWR|os.O_APPEND|os.O_CREATE, fileMode)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	if err != nil {
		return errors.Join(err, file.Close())
	}
	j.file, j.size, j.torn = file, info.Size(), false
	if j.size == 0 {
		return j.write(fmt.Appendf(nil, `{"format":%d}`, journalFormat))
	}
	var last [1]byte
	_, _ = file.ReadAt(last[:], j.size-1) // in doubt, an empty line does no harm
	j.torn = last[0] != '\n'
	return nil
}

func (j *journalFile) write(line []byte) error {
	if j.torn {
		line = append([]byte("\n"), line...)
	}
	n, err := j.file.Write(append(line, '\n'))
	if err != nil {
		// The line will be written again, so no part of it may stay. If one does, open sees that it is torn.
		_ = j.file.Truncate(j.size)
		return errors.Join(err, j.close())
	}
	j.size, j.torn = j.size+int64(n), false
	return nil
}

func (j *journalFile) append(line []byte) error {
	if j.file == nil {
		if err := j.open(); err != nil {
			return err
		}
	}
	if j.size > journalLimit {
		if err := j.rotate(); err != nil {
			return err
		}
	}
	return j.write(line)
}

func (j *journalFile) rotate() error {
	if err := j.close(); err != nil {
		return err
	}
	// Someone may have deleted the file to make room.
	if err := os.Rename(j.path, j.path+olderSuffix); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return j.open()
}

func (j *journalFile) close() error {
	file := j.file
	if j.file = nil; file == nil {
		return nil
	}
	return file.Close()
}
