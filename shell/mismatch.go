package shell

import (
	"fmt"
	"slices"
	"strings"

	"isrsh/internal/spelling"
)

type mismatchKind int

const (
	unknownWord mismatchKind = iota
	unknownFlag
	ambiguous
	badValue
	incomplete
)

// mismatch is why words spell no command.
type mismatch struct {
	kind mismatchKind
	word word
	// threads are the readings that got as far as the word.
	threads  []thread
	meanings []string
	cause    error
}

// syntaxError points at a word of a line.
type syntaxError struct {
	message, line string
	at            word
	valid         []string
}

// shownAround is how much of a long line is shown on either side of the word.
const shownAround = 60

func (e *syntaxError) Error() string {
	line := strings.ReplaceAll(e.line, "\t", " ") + " "
	start, end := min(e.at.start, len(line)), min(e.at.end, len(line), e.at.start+shownAround)
	before, wrong := line[max(start-shownAround, 0):start], line[start:end]
	shown := strings.TrimRight(before+line[start:min(end+shownAround, len(line))], " ")
	text := fmt.Sprintf("%s\n  %s\n  %s%s", e.message, shown, strings.Repeat(" ", width(before)), strings.Repeat("^", max(width(wrong), 1)))
	if len(e.valid) > 0 {
		text += "\n" + wrap("  valid here: ", strings.Join(e.valid, ", "), defaultColumns)
	}
	return text
}

// explain turns a mismatch into words. Shown is the line with any secret hidden.
func (sh *Shell) explain(in *scope, miss *mismatch, words []word, line, shown string) error {
	e := &syntaxError{line: shown, at: miss.word}
	typed := fmt.Sprintf("%.40q", miss.word.text)
	hidden := len(shown) < miss.word.end || shown[miss.word.start:miss.word.end] != line[miss.word.start:miss.word.end]
	if hidden && miss.kind != incomplete {
		typed = "that"
	}
	for _, c := range choicesOf(miss.threads, miss.kind == unknownFlag) {
		e.valid = append(e.valid, c.word)
	}
	switch miss.kind {
	case incomplete:
		e.message = "the command is incomplete"
	case ambiguous:
		slices.Sort(miss.meanings)
		e.message, e.valid = typed+" is ambiguous", miss.meanings
	case badValue:
		if e.message = miss.cause.Error(); len(e.valid) == 1 {
			e.valid = nil
		}
	case unknownFlag:
		e.message = typed + " is no flag of this command"
	default:
		e.message = typed + " is not valid here"
		if miss.word.start == words[0].start {
			e.message = "unknown command " + typed
		}
		if hint := sh.hint(in, miss, words, e.valid, shown); hint != "" {
			e.message += "; " + hint
		}
	}
	return e
}

// hint names the nearest command: the same words in another mode, or else a respelling.
func (sh *Shell) hint(in *scope, miss *mismatch, words []word, valid []string, shown string) string {
	if home := sh.modeWith(in, words); home != nil {
		return directions(in, home, strings.TrimSpace(shown[:min(words[len(words)-1].end, len(shown))]))
	}
	// Other switches put the verb first.
	if last := len(words) - 1; last > 0 {
		if t, miss := in.match(append(slices.Clone(words[1:]), words[0])); miss == nil {
			return fmt.Sprintf("did you mean %q?", newCall(nil, t).spelt(true))
		}
	}
	nearest := spelling.Nearest(miss.word.text, valid)
	if nearest == "" {
		return ""
	}
	respelt := slices.Clone(words)
	respelt[slices.Index(words, miss.word)].text = nearest
	if t, miss := in.match(respelt); miss == nil {
		nearest = newCall(nil, t).spelt(true)
	}
	return fmt.Sprintf("did you mean %q?", nearest)
}

// modeWith returns a mode in which the words are a command or the start of
// one, best of all one under the current mode.
func (sh *Shell) modeWith(in *scope, words []word) (home *scope) {
	sh.root.walk(func(s *scope) {
		threads, miss := s.follow(words)
		if s == in || miss != nil {
			return
		}
		first := threads[0].taken
		for first.before != nil {
			first = first.before
		}
		// A stray letter or two is the start of something in nearly every mode.
		const telling = 4
		if len(words[0].text) < min(len(first.name), telling) {
			return
		}
		if home == nil || s.below(in) && !home.below(in) || in.below(s) && !home.below(in) {
			home = s
		}
	})
	return home
}

// directions says how to get from one mode to a command in another.
func directions(from, to *scope, command string) string {
	var steps, path []string
	for ; from != to && !to.below(from); from = from.parent {
		steps = append(steps, "exit")
	}
	for s := to; s != from; s = s.parent {
		if s.Sealed {
			steps = append(steps, s.Name)
		} else {
			path = append([]string{s.Name}, path...)
		}
	}
	steps = append(steps, strings.Join(append(path, command), " "))
	return `it belongs to another mode: give "` + strings.Join(steps, `", then "`) + `"`
}

// mask stands for a secret.
const mask = "****"

// conceal returns a line that does not parse without whatever may be a secret:
// all behind the first word that looks like a secret's keyword.
func (sh *Shell) conceal(line string, words []word) string {
	for i, w := range words[:len(words)-1] {
		near := func(keyword string) bool { return len(w.text) >= 3 && hasPrefixFold(keyword, w.text) }
		if !slices.ContainsFunc(sh.secretive, near) && spelling.Nearest(w.text, sh.secretive) == "" {
			continue
		}
		hidden := []byte(line)
		for _, later := range words[i+1:] {
			if later.text != "set" {
				copy(hidden[later.start:later.end], strings.Repeat("*", later.end-later.start))
			}
		}
		return string(hidden)
	}
	return line
}
