package shell

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"isrsh/internal/text/spelling"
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
	message string
	line    veiled
	at      word
	valid   []string
}

func (e *syntaxError) Error() string { return e.fitted(defaultColumns) }

// complaint is an error as a console shows it.
func (c *Console) complaint(err error) string {
	text := err.Error()
	if faulty, isSyntax := errors.AsType[*syntaxError](err); isSyntax && text == faulty.Error() {
		columns, _ := c.size()
		text = faulty.fitted(min(columns, defaultColumns))
	}
	return printable("% " + text + "\n")
}

func (e *syntaxError) fitted(columns int) string {
	// Only a part of a long line is shown, since one that wraps loses its pointer.
	shownBefore, shownInAll := columns*5/8, columns-4
	line, start, end := e.line.String()+" ", e.at.start, e.at.end
	if e.line.hides(e.at) {
		start, end = e.line.from, e.line.from+len(mask)
	}
	start, end = min(start, len(line)), min(end, len(line))
	before := []rune(oneLine(line[:start]))
	slices.Reverse(before)
	before = clip(before, shownBefore)
	slices.Reverse(before)
	indent := width(string(before))
	wrong, rest := clip([]rune(oneLine(line[start:end])), shownInAll-indent), clip([]rune(oneLine(line[start:])), shownInAll-indent)
	text := fmt.Sprintf("%s\n  %s\n  %s%s", e.message, strings.TrimRight(string(before)+string(rest), " "),
		strings.Repeat(" ", indent), strings.Repeat("^", max(width(string(wrong)), 1)))
	if len(e.valid) > 0 {
		text += "\n" + wrap("  valid here: ", strings.Join(e.valid, ", "), columns)
	}
	return text
}

func clip(text []rune, columns int) []rune {
	for i, r := range text {
		if columns -= runeWidth(r); columns < 0 {
			return text[:i]
		}
	}
	return text
}

// explain turns a mismatch into words.
func (sh *Shell) explain(in *scope, miss *mismatch, words []word, line veiled) error {
	e := &syntaxError{line: line, at: miss.word}
	typed := line.quote(miss.word)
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
		if e.message = miss.cause.Error(); line.hides(miss.word) && repeats(e.message, miss.word.text) {
			e.message = "that is no valid value"
			if arg := expectedSecret(miss.threads); arg != nil {
				e.message = strings.TrimSuffix(fmt.Sprintf("that is no valid %s: %s", arg.Name, arg.Help), ": ")
			}
		}
		if len(e.valid) == 1 {
			e.valid = nil
		}
	case unknownFlag:
		e.message = typed + " is no flag of this command"
	default:
		e.message = typed + " is not valid here"
		if miss.word.start == words[0].start {
			e.message = "unknown command " + typed
		}
		if hint := sh.hint(in, miss, words, e.valid, line); hint != "" {
			e.message += "; " + hint
		}
	}
	return e
}

// hint names the nearest command: the same words in another mode, or else a respelling.
func (sh *Shell) hint(in *scope, miss *mismatch, words []word, valid []string, line veiled) string {
	if advice := sh.advice(words, miss.word); advice != "" {
		return advice
	}
	if home := sh.modeWith(in, words, miss.word); home != nil {
		line.line = line.line[:words[len(words)-1].end]
		return directions(in, home, strings.TrimSpace(line.String()))
	}
	if line.hides(miss.word) {
		return ""
	}
	if !miss.word.quoted && strings.Contains(miss.word.text, ";") {
		return "a semicolon parts commands only in -c and in an SSH command; here, give each a line"
	}
	// Other switches put the verb first.
	if last := len(words) - 1; last > 0 {
		if t, miss := in.match(append(slices.Clone(words[1:]), words[0])); miss == nil {
			return fmt.Sprintf("did you mean %q?", newCall(nil, t).spelt(true))
		}
	}
	nearest := spelling.Nearest(miss.word.text, valid)
	if nearest == "" {
		return sh.searchHint(in, miss.word, words)
	}
	respelt := slices.Clone(words)
	respelt[slices.Index(words, miss.word)].text = nearest
	if t, miss := in.match(respelt); miss == nil {
		nearest = newCall(nil, t).spelt(true)
	}
	return fmt.Sprintf("did you mean %q?", nearest)
}

// advice returns the entry of Hints that the words start with, the wrong one included. They may be cut short to two letters.
func (sh *Shell) advice(words []word, wrong word) string {
	for _, foreign := range slices.Sorted(maps.Keys(sh.root.Hints)) {
		keywords := strings.Fields(foreign)
		fits := func(keyword string, w word) bool { return len(w.text) > 1 && hasPrefixFold(keyword, w.text) }
		if len(words) >= len(keywords) && slices.Index(words, wrong) < len(keywords) && slices.EqualFunc(keywords, words[:len(keywords)], fits) {
			return sh.root.Hints[foreign]
		}
	}
	return ""
}

// searchHint points to a search that finds something for the first or second word of a line.
func (sh *Shell) searchHint(in *scope, wrong word, words []word) string {
	if slices.Index(words, wrong) > 1 || len(wrong.text) < telling || wrong.quoted || len(sh.search(in, wrong.text)) == 0 {
		return ""
	}
	return fmt.Sprintf("%.50q lists the commands that mention it", "help "+wrong.text)
}

// telling is how many letters say something. Fewer are the start of some word in nearly every mode.
const telling = 4

// modeWith returns a mode in which the words are a command or the start of
// one, best of all one under the current mode. A second spelling that takes the wrong word for a value does not count.
func (sh *Shell) modeWith(in *scope, words []word, wrong word) (home *scope) {
	sh.root.walk(func(s *scope) {
		threads, miss := s.follow(words)
		if s == in || miss != nil {
			return
		}
		first := threads[0].taken
		for first.before != nil {
			if first.word == wrong && first.arg != nil && threads[0].rule.Hidden {
				return
			}
			first = first.before
		}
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
	return "it belongs to another mode: give " + quoteSteps(way(from, to, command))
}

func quoteSteps(steps []string) string { return `"` + strings.Join(steps, `", then "`) + `"` }

// way lists the lines that give a command of one mode from another.
func way(from, to *scope, command string) []string {
	var steps, path []string
	for ; from != to && !to.below(from); from = from.parent {
		steps = append(steps, "exit")
	}
	var down []*scope
	for s := to; s != from; s = s.parent {
		down = append(down, s)
	}
	for _, s := range slices.Backward(down) {
		if path = append(path, s.Name); s.Sealed {
			steps, path = append(steps, strings.Join(path, " ")), nil
		}
	}
	return append(steps, strings.Join(append(path, command), " "))
}
