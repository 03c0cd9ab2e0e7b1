package shell

import (
	"fmt"
	"slices"
	"strings"
)

// reading is how far one rule has come in a sequence of words.
type reading struct {
	rule *rule
	at   *node
	used uint32
}

// checkAmbiguity fails if two commands take the same words, or one hides a mode.
// Only a second spelling may start with the name of a mode.
func (s *scope) checkAmbiguity() error {
	readings := make([]reading, len(s.rules))
	for i, r := range s.rules {
		readings[i] = reading{r, r.start, 0}
	}
	_, byWord := readOn(readings)
	for _, child := range s.children {
		_, further := readOn(byWord[strings.ToLower(child.Name)])
		for _, hiding := range further {
			i := slices.IndexFunc(hiding, func(r reading) bool { return !r.rule.Hidden || child.takes(r.rule) })
			if i >= 0 && !child.Sealed {
				return fmt.Errorf("%q is ambiguous: it starts with the name of a mode", hiding[i].rule.Syntax)
			}
		}
	}
	return findClash(readings, "")
}

// takes reports whether a rule that starts with the mode's name may spell one of the mode's commands too.
func (s *scope) takes(outer *rule) bool {
	_, byWord := readOn([]reading{{outer, outer.start, 0}})
	readings := byWord[strings.ToLower(s.Name)]
	for _, r := range s.rules {
		readings = append(readings, reading{r, r.start, 0})
	}
	return findClash(readings, "") != nil
}

// readOn returns the rules that may end here, and the readings after each next word, with "*" for an argument.
func readOn(readings []reading) (ending []*rule, byWord map[string][]reading) {
	byWord = map[string][]reading{}
	for _, r := range readings {
		r.at.reach(r.used, func(n *node, used uint32) {
			word := strings.ToLower(n.keyword)
			if n.arg != nil {
				word = "*"
			}
			if !n.ends {
				byWord[word] = append(byWord[word], reading{r.rule, n.next[0], used})
			} else if !slices.Contains(ending, r.rule) {
				ending = append(ending, r.rule)
			}
		})
	}
	return ending, byWord
}

// findClash follows words only while several rules take them, since the orders of a rule's own options are too many to list.
func findClash(readings []reading, before string) error {
	if !slices.ContainsFunc(readings, func(r reading) bool { return r.rule != readings[0].rule }) {
		return nil
	}
	ending, byWord := readOn(readings)
	if len(ending) > 1 {
		return fmt.Errorf("%q and %q are ambiguous: both take %q", ending[0].Syntax, ending[1].Syntax, strings.TrimSpace(before))
	}
	for word, further := range byWord {
		if err := findClash(further, before+" "+word); err != nil {
			return err
		}
	}
	return nil
}
