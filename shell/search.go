package shell

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode"

	"isrsh/internal/text/spelling"
)

var searchArg = Arg{Name: "WORD...", Help: "Words that the name or the help of a command must have", repeats: true}

func help(c *Call) (Result, error) {
	var terms []string
	for _, w := range c.own() {
		if w.arg != nil {
			terms = append(terms, w.word.text)
		}
	}
	if terms == nil {
		return c.scope.manual(), nil
	}
	sh, query := c.Session.shell, strings.Join(terms, " ")
	if found := sh.search(c.Session.scope, query); len(found) > 0 {
		return found, nil
	}
	if nearest := spelling.Nearest(query, sh.keywords()); nearest != "" {
		return nil, fmt.Errorf("no command mentions %.40q; did you mean %q?", query, "help "+nearest)
	}
	return nil, fmt.Errorf("no command mentions %.40q", query)
}

// hits is the result of a search.
type hits []hit

type hit struct {
	// The syntax stands behind the names of the modes that lead to it.
	manualEntry
	// After has the commands that must be given first.
	After []string `json:"after,omitempty"`
	// byName is set if the help was not needed for the match.
	byName bool
}

// search finds the commands of all modes that have each word of a query, as they are given from one mode.
func (sh *Shell) search(from *scope, query string) hits {
	terms := searchWords(query)
	if len(terms) == 0 {
		return nil
	}
	matching := map[manualEntry]bool{}
	sh.root.walk(func(s *scope) {
		for _, r := range s.rules {
			if !r.Hidden && mentions(s.path(r)+r.Syntax+" "+r.Help, terms) {
				matching[manualEntry{r.Syntax, r.Help}] = true
			}
		}
	})
	// A command that works in several modes is listed once, by the shortest way.
	nearest := map[manualEntry]hit{}
	sh.root.walk(func(s *scope) {
		for _, r := range s.rules {
			own := manualEntry{r.Syntax, r.Help}
			if !matching[own] {
				continue
			}
			steps := way(from, s, r.Syntax)
			last := len(steps) - 1
			h := hit{manualEntry{steps[last], r.Help}, steps[:last], mentions(s.path(r)+r.Syntax, terms)}
			best, known := nearest[own]
			if !known || cmp.Or(len(h.After)-len(best.After), len(h.Syntax)-len(best.Syntax)) < 0 {
				nearest[own] = h
			}
		}
	})
	return slices.SortedFunc(maps.Values(nearest), compareHits)
}

func compareHits(a, b hit) int {
	if order := cmp.Or(len(a.After)-len(b.After), slices.Compare(a.After, b.After)); order != 0 {
		return order
	}
	switch {
	case a.byName == b.byName:
		return cmp.Or(cmp.Compare(a.Syntax, b.Syntax), cmp.Compare(a.Help, b.Help))
	case a.byName:
		return -1
	default:
		return 1
	}
}

// searchWords drops underscores, so that "pkey" finds P_Key, and the s of a plural.
func searchWords(text string) []string {
	words := strings.FieldsFunc(strings.ToLower(strings.ReplaceAll(text, "_", "")), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for i, word := range words {
		if len(word) >= telling {
			words[i] = strings.TrimSuffix(word, "s")
		}
	}
	return words
}

// mentions reports whether text has all terms. A short one must be a whole word, or "ha" would find "change".
func mentions(text string, terms []string) bool {
	words := searchWords(text)
	for _, term := range terms {
		has := func(word string) bool { return word == term || len(term) >= telling && strings.Contains(word, term) }
		if !slices.ContainsFunc(words, has) {
			return false
		}
	}
	return true
}

// keywords lists the words of all commands' names.
func (sh *Shell) keywords() (words []string) {
	sh.root.walk(func(s *scope) {
		for _, r := range s.rules {
			if !r.Hidden {
				words = append(words, strings.FieldsFunc(r.Syntax, func(c rune) bool { return !unicode.IsLower(c) && !unicode.IsDigit(c) })...)
			}
		}
	})
	slices.Sort(words)
	return slices.Compact(words)
}

func (found hits) WriteText(w io.Writer) {
	var after []string
	for _, h := range found {
		if !slices.Equal(h.After, after) {
			after = h.After
			fmt.Fprintf(w, "After %s:\n", quoteSteps(after))
		}
		h.writeText(w)
	}
}
