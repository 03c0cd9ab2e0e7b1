package state

import (
	"bytes"
	"strings"
	"testing"
)

// FuzzJournal wants no damage to hide the sound line after it, and only a newer format to be refused.
func FuzzJournal(f *testing.F) {
	f.Add([]byte("{\"format\":1}\n{\"N\":1}\n{\"N\""))
	f.Add([]byte(`{"format":2}`))
	f.Fuzz(func(t *testing.T, content []byte) {
		records, err := appendRecords[struct{ N int }](nil, "f", append(bytes.Clone(content), "\n{\"N\":7}\n"...))
		if err != nil && !strings.Contains(err.Error(), "newer isrsh") || err == nil && (len(records) == 0 || records[len(records)-1].N != 7) {
			t.Errorf("got %v, %v", records, err)
		}
	})
}
