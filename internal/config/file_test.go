package config

import (
	"errors"
	"os"
	"testing"
	"time"

	"isrsh/internal/text/textfile"
)

const storedFile = "# " + fileComment + `
format = 1

[demo]
level = 5
secret = "0xffffffffffffffff"
title = "007"
[demo.slots]
2 = "0x000000000000000a"

[revision]
author = "ann"
number = 1
summary = "first"
time = 2007-03-04T12:00:00Z
`

func TestStoredFile(t *testing.T) {
	const words = "level=5 title=007 secret=0xffffffffffffffff slots.2=0x000000000000000a"
	folder := newFolder(t)
	s, err := Open(folder, func() time.Time { return time.Date(2007, 3, 4, 12, 0, 0, 5, time.UTC) })
	must(t, err)
	_, err = s.Commit(Proposal{Author: "ann", Summary: "first", Edits: edits(words)})
	if got, _ := folder.Read(currentFile); string(got) != storedFile {
		t.Errorf("got %v and\n%s", err, got)
	}
	expect(t, start(t, folder), 1, words)
}

func TestAnySummaryCanBeReadAgain(t *testing.T) {
	folder := newFolder(t)
	_, err := start(t, folder).Commit(Proposal{Author: "j\xf6rg", Summary: "a\x00\r\n\"", Edits: edits(`notes.a."b=x`)})
	must(t, err)
	expect(t, start(t, folder), 1, `notes.a."b=x`)
}

var damagedFiles = map[string]string{
	"format = 2\n[future]":                                    ":1: format 2 was written by a newer isrsh",
	"[demo]\nlevel = 5":                                       ":1: the format version is missing",
	"format = 1\n[demo]\nlevel =":                             ":3: ",
	"format = 1\n[demo]\nlevel = 5\nlevel = 6":                ":4: ",
	"format = 1\nlevel = 5":                                   ":2: unknown key level",
	"format = 1\n\n[dmeo]":                                    ":3: unknown key dmeo",
	"format = 1\n\ndmeo.level = 1":                            ":3: unknown key dmeo",
	"format = 1\n[demo]\n\ndepth = 5":                         ":4: unknown key demo.depth",
	"format = 1\n[demo]\nlevel = 16":                          `:3: demo.level: "16" is not a number`,
	"format = 1\n[demo]\nsecret = -1":                         ":3: demo.secret: that is no 64-bit number",
	"format = 1\n[demo]\ntitle = [1, 2]":                      ":3: demo.title: the value is of the wrong type",
	"format = 1\n[demo]\ntitle = 1.10":                        ":3: demo.title: the value is of the wrong type",
	"format = 1\n[demo]\nslots = 1":                           ":3: demo.slots has a value of the wrong type",
	"format = 1\n[demo.slots]\n1 = '0xa'\n2 = 'b'":            `:4: demo.slots: "b" is no GUID`,
	"format = 1\n[demo.slots]\n01 = '0xa'\n1 = '0xb'":         ":4: demo.slots: entry 1 is given twice",
	"format = 1\n[revision]\nnumber = 9223372036854775807":    ":3: unknown key revision.number, or a value",
	"format = 1\n[revision]\nnumber = 2\ntrial = 2":           ":4: a trial needs both",
	"format = 1\n[revision]\nconfirm-by=2007-03-04T12:00:00Z": ":2: a trial needs both",
}

func TestDamagedFileIsReportedAndLeftAlone(t *testing.T) {
	folder := newFolder(t)
	for file, want := range damagedFiles {
		must(t, os.WriteFile(folder.Path(currentFile), []byte(file), 0o600))
		s, err := Open(folder, time.Now)
		expectError(t, err, folder.Path(currentFile)+want)
		if got, _ := folder.Read(currentFile); s != nil || string(got) != file {
			t.Errorf("%q was opened, or became %q", file, got)
		}
	}
}

func FuzzFile(f *testing.F) {
	f.Add(storedFile)
	for file := range damagedFiles {
		f.Add(file)
	}
	folder := newFolder(f)
	f.Fuzz(func(t *testing.T, file string) {
		must(t, os.WriteFile(folder.Path(currentFile), []byte(file), 0o600))
		r, err := readRevision(folder, currentFile)
		if err != nil {
			if note, ok := errors.AsType[textfile.Note](err); !ok || note.File != folder.Path(currentFile) {
				t.Fatalf("%v names no file", err)
			}
			return
		}
		must(t, writeRevision(folder, "again", r))
		again, err := readRevision(folder, "again")
		if err != nil || again.Number != r.Number || len(Diff(r.Config, again.Config)) > 0 {
			t.Fatalf("%+v reads back as %+v, %v", r, again, err)
		}
	})
}
