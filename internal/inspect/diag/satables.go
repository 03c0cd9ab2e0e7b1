package diag

import (
	"fmt"
	"slices"
	"strings"

	"isrsh/internal/ib/mad"
)

// tableDump shows a record that is a block of one of a node's tables.
func tableDump(record mad.Record) dump {
	d := dump{width: tableWidth}
	var body strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&body, "\t\t"+format+"\n", args...) }
	switch r := record.(type) {
	case *mad.LFTRecord:
		d.heading, d.fields, d.content = "LFT Record dump:\n", []Field{{"LID", r.LID}, {"Block", r.Block}}, []Field{{"LFT", r.Ports}}
		line("LFT:\n\t\tLID\tPort Number")
		for i, port := range r.Ports {
			line("%d\t%d", int(r.Block)*len(r.Ports)+i, port)
		}
		body.WriteString("\n")
	case *mad.MFTRecord:
		d.heading, d.fields = "MFT Record dump:\n", []Field{{"LID", r.LID}, {"Position", r.Position}, {"Block", r.Block}}
		d.content = []Field{{"MFT", r.Masks}}
		line("MFT:\n\t\tMLID\tPort Mask")
		for i, mask := range r.Masks {
			line("0x%04x\t0x%04x", mad.FirstMulticastLID+int(r.Block)*len(r.Masks)+i, mask)
		}
		body.WriteString("\n")
	case *mad.PKeyRecord:
		d.heading, d.fields = "PKeyTableRecord dump:\n", []Field{{"LID", r.LID}, {"Port", r.Port}, {"Block", r.Block}}
		d.content = []Field{{"PKeys", r.Keys}}
		line("PKey Table:")
		for keys := range slices.Chunk(r.Keys[:], 8) {
			line("%s", strings.TrimSpace(cells(keys, "0x%04x ")))
		}
		body.WriteString("\n")
	case *mad.SLToVLRecord:
		d.heading, d.fields = "SL2VLTableRecord dump:\n", []Field{{"LID", r.LID}, {"InPort", r.InPort}, {"OutPort", r.OutPort}}
		d.content = []Field{{"VL", r.Lanes}}
		line("SL: 0| 1| 2| 3| 4| 5| 6| 7| 8| 9|10|11|12|13|14|15|\n\t\tVL:%s", cells(r.Lanes[:], "%2d|"))
	case *mad.ArbitrationRecord:
		d.heading, d.fields = "VLArbTableRecord dump:\n", []Field{{"LID", r.LID}, {"Port", r.Port}, {"Block", r.Block}}
		d.content = []Field{{"Weights", r.Weights}}
		for row := range slices.Chunk(r.Weights[:], 16) {
			var lanes, weights []uint8
			for _, entry := range row {
				lanes, weights = append(lanes, entry.VL), append(weights, entry.Weight)
			}
			line("VL    :%s\n\t\tWeight:%s", cells(lanes, "%2d|"), cells(weights, "%2d|"))
		}
	case *mad.GUIDInfoRecord:
		d.heading, d.fields = "GUIDInfo Record dump:\n", []Field{{"LID", r.LID}, {"Block", r.Block}}
		for i, guid := range r.GUIDs {
			d.fields = append(d.fields, Field{fmt.Sprintf("GUID %d", i), guid})
		}
	}
	d.body = body.String()
	return d
}

func cells[T any](values []T, format string) string {
	var text []byte
	for _, value := range values {
		text = fmt.Appendf(text, format, value)
	}
	return string(text)
}
