package event

import (
	"slices"
	"strings"
	"unicode"
)

// Mentions reports whether the message holds a name as whole words, in any
// letter case. That is how a node is found once it has left the fabric.
func (e *Event) Mentions(name string) bool {
	return strings.ContainsFunc(name, unicode.IsLetter) && strings.Contains(strings.ToLower(" "+e.Message+" "), strings.ToLower(" "+name+" "))
}

// LastLinkDown returns the latest event about the link of a named node, if that says it went down.
func (l *Log) LastLinkDown(name string) (Event, bool) {
	for _, e := range slices.Backward(l.Events()) {
		if (e.Kind == LinkDown || e.Kind == LinkUp) && e.Mentions(name) {
			return e, e.Kind == LinkDown
		}
	}
	return Event{}, false
}
