package history

import (
	"bytes"
	"compress/flate"
	"fmt"
	"io"
	"time"

	bolt "go.etcd.io/bbolt"

	"isrsh/internal/ib/mad"
)

// tables has the linear forwarding table of each switch, deflated.
var tables = timeline{bucket: []byte("tables")}

// RecordTables stores the forwarding tables that are in force from a time on, by switch; none if they are unknown.
// They must not change afterwards.
func (h *History) RecordTables(t time.Time, bySwitch map[mad.GUID][]byte) {
	h.enqueue(ofTables, func(tx *bolt.Tx) error {
		var packed bytes.Buffer
		var deflater *flate.Writer
		packing := tables
		packing.pack = func(table []byte) []byte {
			if deflater == nil {
				deflater, _ = flate.NewWriter(nil, flate.BestSpeed)
			}
			packed.Reset()
			deflater.Reset(&packed)
			_, _ = deflater.Write(table) // a buffer takes all
			_ = deflater.Close()
			return packed.Bytes()
		}
		return packing.set(tx, &h.written, t, func(yield func(uint64, []byte) bool) {
			for guid, table := range bySwitch {
				if !yield(uint64(guid), table) {
					return
				}
			}
		})
	})
}

// TablesAt returns the forwarding tables as of the last poll before a time, if this switch was master then.
func (h *History) TablesAt(t time.Time) (bySwitch map[mad.GUID][]byte, found bool, err error) {
	bySwitch = map[mad.GUID][]byte{}
	err = h.read(func(tx *bolt.Tx) error {
		inflater := flate.NewReader(nil)
		return tables.at(tx, Span{To: t}.end(), func(guid uint64, packed []byte) error {
			err := inflater.(flate.Resetter).Reset(bytes.NewReader(packed), nil)
			if err == nil {
				bySwitch[mad.GUID(guid)], err = io.ReadAll(inflater)
			}
			if err != nil {
				return fmt.Errorf("%w: %w", errDamaged, err)
			}
			return nil
		})
	})
	return bySwitch, err == nil && len(bySwitch) > 0, err
}
