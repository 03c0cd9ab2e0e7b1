package view

import (
	"fmt"

	"isrsh/internal/text/spelling"
)

// Gaps says what the scan behind a view could not see.
func (f Fabric) Gaps() (gaps []string) {
	s := f.Subnet
	if f.Graph.Census().Links == 0 {
		gaps = append(gaps, "this switch has no link, and sees only itself")
	}
	if len(s.Silent) > 0 {
		gaps = append(gaps, fmt.Sprintf("no answer comes over %s, the first at %s", spelling.Count(len(s.Silent), "link"), f.Port(s.Silent[0])))
	}
	if len(s.Barred) > 0 {
		gaps = append(gaps, fmt.Sprintf("the manager leaves out what lies behind %s, the first at %s", spelling.Count(len(s.Barred), "link"), f.Port(s.Barred[0].From)))
	}
	if len(s.Duplicates) > 0 {
		gaps = append(gaps, fmt.Sprintf("left out for a GUID that another has too: %s", spelling.Count(len(s.Duplicates), "node")))
	}
	if len(s.Unread) > 0 {
		gaps = append(gaps, fmt.Sprintf("%s could not be read, and may be out of date, the first at %s", spelling.Count(len(s.Unread), "attribute"), f.Port(s.Unread[0].End)))
	}
	return gaps
}
