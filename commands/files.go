package commands

import (
	"io"

	"isrsh/internal/text/textfile"
)

// writeFile writes the file that FILE names. At a terminal it asks before it replaces one.
func (c call) writeFile(fill func(io.Writer) error) error {
	name := c.text("FILE")
	if c.Files.Exists(name) {
		if err := c.Confirm(name + " exists and will be replaced."); err != nil {
			return err
		}
	}
	return c.Files.Write(name, fill)
}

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
