package config

import (
	"bytes"
	"testing"
)

// FuzzBackup wants whatever is restored to be backed up and restored again unchanged.
func FuzzBackup(f *testing.F) {
	f.Add("format = 1\n" + backupEnd)
	f.Add("format\u00a0= 1\n[sm]\npriority = 9\n" + backupEnd)
	f.Fuzz(func(t *testing.T, text string) {
		c, err := ReadBackup("f", text)
		if err != nil {
			return
		}
		first, err := c.Backup()
		if err == nil {
			c, err = ReadBackup("f", string(first))
		}
		if err != nil {
			t.Fatal(err)
		}
		if second, err := c.Backup(); err != nil || !bytes.Equal(first, second) {
			t.Errorf("%s\nbecame\n%s\n%v", first, second, err)
		}
	})
}
