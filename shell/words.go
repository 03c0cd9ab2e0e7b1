package shell

import (
	"slices"
	"strings"
	"unicode"

	"isrsh/internal/text/spelling"
)

// maxLine is the longest command line, in bytes.
const maxLine = 4096

// word is one word of a line, without its quotes.
type word struct {
	text string
	// start and end are byte offsets into the line.
	start, end int
	// quoted words are never keywords or flags. An open one lacks its closing quote.
	quoted, open bool
}

func (w word) isPipe() bool { return w.text == "|" && !w.quoted }

func isSpace(b byte) bool { return b == ' ' || b == '\t' }

// split cuts a line into words. A quote opens only at the start of a word. In
// double quotes, a backslash keeps a quote or a backslash. Behind a
// filter's name, a bar inside a word is left to the regular expression.
func split(line string) []word {
	var words []word
	piped := false
	for i := 0; i < len(line); {
		w := word{start: i}
		switch {
		case isSpace(line[i]):
			i++
			continue
		case line[i] == '"' || line[i] == '\'':
			w.quoted = true
			w.text, i, w.open = unquote(line, i)
		case line[i] == '|':
			w.text, i, piped = "|", i+1, true
		default:
			inPattern := piped && !words[len(words)-1].isPipe()
			for i < len(line) && !isSpace(line[i]) && (inPattern || line[i] != '|') {
				i++
			}
			w.text = line[w.start:i]
		}
		w.end = i
		words = append(words, w)
	}
	return words
}

func unquote(line string, start int) (text string, end int, open bool) {
	var b strings.Builder
	quote := line[start]
	for i := start + 1; i < len(line); i++ {
		if line[i] == quote {
			return b.String(), i + 1, false
		}
		if quote == '"' && line[i] == '\\' && i+1 < len(line) && (line[i+1] == '"' || line[i+1] == '\\') {
			i++
		}
		b.WriteByte(line[i])
	}
	return b.String(), len(line), true
}

// splitCommands cuts a script at semicolons and line ends outside quotes, and leaves out comments.
func splitCommands(script string) []string {
	var commands []string
	for line := range strings.Lines(strings.ReplaceAll(script, "\r", "\n")) {
		line, start := strings.TrimSuffix(line, "\n"), 0
		for i := 0; i < len(line) && (i > start || !isComment(line[start:])); {
			switch atWord := i == start || isSpace(line[i-1]); {
			case atWord && (line[i] == '"' || line[i] == '\''):
				_, i, _ = unquote(line, i)
			case line[i] == ';':
				commands, start, i = append(commands, line[start:i]), i+1, i+1
			default:
				i++
			}
		}
		commands = append(commands, line[start:])
	}
	return slices.DeleteFunc(commands, isComment)
}

func isComment(line string) bool {
	line = strings.TrimSpace(line)
	return line == "" || line[0] == '#' || line[0] == '!'
}

// printable keeps text from steering a terminal: all that is not a visible
// character, a space, a tab or a line end becomes a question mark.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= ' ' && r <= '~' || r == '\n' || r == '\t' || unicode.IsGraphic(r) {
			return r
		}
		return '?'
	}, text)
}

// oneLine is printable for text whose columns are counted.
func oneLine(text string) string { return printable(flatten.Replace(text)) }

var flatten = strings.NewReplacer("\t", " ", "\n", "?")

// Quote returns text as one word of a command line.
func Quote(text string) string { return spelling.Quote(text) }
