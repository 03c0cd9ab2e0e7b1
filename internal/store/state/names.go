package state

import (
	"errors"
	"io/fs"
	"os"
)

// List returns the names in a subfolder, or none if there is no such folder.
func (f *Folder) List(subfolder string) (names []string, err error) {
	if f == nil {
		return nil, nil
	}
	entries, err := os.ReadDir(f.Path(subfolder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err
}

// Rename gives a file that Write has stored another name in its subfolder. A power cut may take that back, until the next Write there.
func (f *Folder) Rename(from, to string) error {
	if f == nil {
		return nil
	}
	return os.Rename(f.Path(from), f.Path(to))
}
