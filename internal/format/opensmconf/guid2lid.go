package opensmconf

import (
	"fmt"
	"io"

	"isrsh/internal/ib/mad"
)

// LIDRange is one record of guid2lid.
type LIDRange struct {
	Port        mad.GUID
	First, Last uint16
}

// writeLIDs puts a blank line behind each record, without which OpenSM loses the next.
func writeLIDs(w io.Writer, ranges []LIDRange) error {
	for _, r := range ranges {
		if _, err := fmt.Fprintf(w, "%v 0x%04x 0x%04x\n\n", r.Port, r.First, r.Last); err != nil {
			return err
		}
	}
	return nil
}
