package state

import (
	"os"
	"path/filepath"
	"strings"
)

// memoInfix has the version of the format.
const memoInfix = ".memo1."

// Memo is a few words about a file, held in the name of an empty file beside it.
// A full disk mostly still takes that. One goroutine at a time may use it.
type Memo struct{ prefix, text string }

// OpenMemo returns the memo of a file.
func (f *Folder) OpenMemo(name string) *Memo {
	m := &Memo{prefix: f.Path(name) + memoInfix}
	entries, _ := os.ReadDir(filepath.Dir(m.prefix)) // no folder, no memo
	for _, entry := range entries {
		if text, found := strings.CutPrefix(entry.Name(), filepath.Base(m.prefix)); found {
			m.text = text
		}
	}
	return m
}

// Text is "" if there is no memo.
func (m *Memo) Text() string { return m.text }

// Set replaces the words as far as the disk allows. With "" it removes the memo.
func (m *Memo) Set(text string) {
	var err error
	switch {
	case text == m.text:
	case text == "":
		err = os.Remove(m.prefix + m.text)
	case m.text == "" || os.Rename(m.prefix+m.text, m.prefix+text) != nil:
		if err = os.WriteFile(m.prefix+text, nil, fileMode); err == nil && m.text != "" {
			_ = os.Remove(m.prefix + m.text) // most likely it is gone already
		}
	}
	if err == nil {
		m.text = text
	}
}
