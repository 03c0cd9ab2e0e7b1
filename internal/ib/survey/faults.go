package survey

import (
	"slices"

	"isrsh/internal/ib/mad"
)

// Loss is a part of a source that is missing or cannot be read.
type Loss struct {
	// Text is a sentence without a full stop.
	Text string `json:"text"`
	// Cabling tells that the real fabric may have nodes or links that the twin lacks.
	Cabling bool `json:"cabling,omitzero"`
}

// LacksCabling reports whether one of the losses is of nodes or links.
func (s *Survey) LacksCabling() bool {
	return slices.ContainsFunc(s.Losses, func(l Loss) bool { return l.Cabling })
}

// Timeout is a question that a tool asked in vain.
type Timeout struct {
	// Route is the directed route from where the tool ran.
	Route string   `json:"route"`
	Attr  mad.Attr `json:"attribute"`
	// At is the port by which the route leaves its last switch. It is zero if the source does not tell where the tool ran.
	At Port `json:"at,omitzero"`
}

// Report is an error that ibdiagnet found.
type Report struct {
	// At has no node for the whole fabric, and no number for a whole node.
	At Port `json:"at,omitzero"`
	// Stage and Event are ibdiagnet's names for the check and for the error.
	Stage   string `json:"stage"`
	Event   string `json:"event,omitzero"`
	Summary string `json:"summary"`
}
