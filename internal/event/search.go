package event

import (
	"slices"
	"strings"
	"unicode"
)

// Mentions reports whether the message holds a name as whole words, in any letter case.
func (e *Event) Mentions(name string) bool {
	return strings.ContainsFunc(name, unicode.IsLetter) && strings.Contains(strings.ToLower(" "+e.Message+" "), strings.ToLower(" "+name+" "))
}

// Search finds nodes in events by their names, which is all that is left of one that has gone from the fabric.
type Search struct {
	// byWord has the names by their first word in lower case.
	byWord map[string][]string
}

// NewSearch prepares to look for names, of which there may be thousands.
func NewSearch(names ...string) Search {
	s := Search{map[string][]string{}}
	for _, name := range names {
		if words := wordsOf(name); strings.ContainsFunc(name, unicode.IsLetter) {
			s.byWord[words[0]] = append(s.byWord[words[0]], name)
		}
	}
	return s
}

func wordsOf(text string) []string {
	words := strings.Fields(strings.ToLower(text))
	for i, word := range words {
		words[i] = strings.TrimRight(word, ",:;")
	}
	return words
}

// In returns the names that an event tells of, perhaps more than once.
func (s Search) In(e *Event) (found []string) {
	words := wordsOf(e.Message + " ; " + e.Source + " ; " + e.CutOff)
	for i, word := range words {
		for _, name := range s.byWord[word] {
			if wanted := wordsOf(name); slices.Equal(wanted, words[i:min(i+len(wanted), len(words))]) {
				found = append(found, name)
			}
		}
		// A switch is also in "MF0;edge-a:MQM8700/U1" and "core1/L01/U1", and a host in "gpu001.example.org".
		word = word[strings.IndexByte(word, ';')+1:]
		if end := strings.IndexAny(word, ":/."); end > 0 {
			for _, name := range s.byWord[word[:end]] {
				if strings.EqualFold(name, word[:end]) {
					found = append(found, name)
				}
			}
		}
	}
	return found
}

// LastLinkDown returns the latest event about the link of a named node, or the switch that it hung on, if that says it went down.
func (l *Log) LastLinkDown(name string) (Event, bool) {
	search := NewSearch(name)
	for _, e := range slices.Backward(l.Events()) {
		ofLink, ofLeaf := e.Kind == LinkDown || e.Kind == LinkUp, e.CutOff != "" && (e.Kind == NodeDown || e.Kind == NodeUp)
		if (ofLink || ofLeaf) && search.In(&e) != nil {
			return e, e.Kind == LinkDown || e.Kind == NodeDown
		}
	}
	return Event{}, false
}
