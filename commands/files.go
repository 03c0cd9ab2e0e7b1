package commands

import (
	"io"

	"isrsh/internal/config"
	"isrsh/internal/store/files"
	"isrsh/internal/text/textfile"
	"isrsh/internal/update/ftp"
)

// writeFile writes the file that FILE names. At a terminal it asks before it replaces one.
func (c call) writeFile(fill func(io.Writer) error) error {
	name := c.text("FILE")
	if c.Files.Exists(name) {
		if err := c.Confirm(name + " exists and will be replaced."); err != nil {
			return err
		}
	}
	return c.replaceFile(name, fill)
}

// replaceFile writes a file, and keeps the one of its name if that is a backup.
func (c call) replaceFile(name string, fill func(io.Writer) error) error {
	var kept files.Kept
	err := c.Files.Write(name, func(w io.Writer) (err error) {
		if err = fill(w); err == nil {
			kept, err = c.Files.KeepCopy(name, ftp.Copies, config.IsBackup)
		}
		return err
	})
	if kept.Name != "" {
		c.Warnf("%s was a backup of the configuration, and is kept as %s", name, kept.Name)
	}
	if kept.Dropped != "" {
		c.Warnf(oldestDeleted, ftp.Copies, kept.Dropped)
	}
	return err
}

const oldestDeleted = "%d earlier copies are kept, so the oldest, which was %s, is deleted"

func (c call) warnOf(notes []textfile.Note) {
	for _, note := range notes {
		c.Warnf("%v", note)
	}
}

// readText returns the text of the small file that an argument names.
func (c call) readText(arg string) (text string, err error) {
	name := c.text(arg)
	err = c.Files.Read(name, func(r io.Reader) (err error) {
		text, err = textfile.Read(name, r, textfile.ListLimit)
		return err
	})
	return text, err
}
