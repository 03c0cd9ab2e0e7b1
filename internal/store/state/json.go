package state

import (
	"encoding/json"
	"fmt"
)

// ReadJSON reads a file that is an object with the member "format". It is for data too bulky for TOML.
func (f *Folder) ReadJSON(name string, newestFormat int, value any) (found bool, err error) {
	content, err := f.Read(name)
	if content == nil {
		return false, err
	}
	var header journalHeader
	if err = json.Unmarshal(content, &header); header.Format > newestFormat {
		return false, newerError{fmt.Errorf("%s: format %d was written by a newer isrsh; this one reads up to format %d", f.Path(name), header.Format, newestFormat)}
	}
	if err == nil {
		err = json.Unmarshal(content, value)
	}
	if err != nil {
		return false, fmt.Errorf("%s is damaged: %w", f.Path(name), err)
	}
	return true, nil
}

// KeepJSON is Keep for what ReadJSON reads.
func (f *Folder) KeepJSON(name string, value any) error {
	if f == nil {
		return nil
	}
	content, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return f.Keep(name, content)
}
