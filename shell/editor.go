package shell

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
)

// editor reads command lines at a terminal.
type editor struct {
	*engine
	console *Console
	session *Session
	screen  screen

	// search is the key that began a search of the history, or 0.
	search rune
	query  []rune
	// unsearched is the line as the search found it.
	unsearched lineState
	// overflowed marks a line that lost characters to the limit, and so must not run.
	overflowed bool
	// stored is how much text has gone into the library's history since that was last replaced.
	stored int
}

// readLine returns the next line. The caller passes it to accept.
func (e *editor) readLine(ctx context.Context) (string, error) {
	e.search, e.overflowed = 0, false
	for {
		if !e.console.keyboard.waiting() {
			e.draw()
		}
		key, err := e.console.keyOrNotice(ctx, e.session.notices.arrived)
		switch {
		case err != nil:
			return "", err
		case key == keyNotice:
			if text := e.session.notices.take(); text != "" {
				e.eraseLine()
				e.console.print(text)
			}
		case key == keyEnter && e.overflowed:
			e.leaveLine("")
			return "", errLineTooLong
		case key == keyEnter:
			e.leaveLine("")
			return string(e.line), nil
		case key == ctrlC:
			e.leaveLine("^C")
			return "", nil
		case key == ctrlZ:
			e.leaveLine("^Z")
			e.session.leaveConfiguration()
			return "", nil
		case key == ctrlD && len(e.line) == 0 && e.search == 0:
			e.leaveLine("exit")
			return "exit", nil
		case key == keyIgnored:
		case e.search != 0 && e.searchKey(key):
		default:
			e.editKey(ctx, key)
		}
	}
}

// accept also keeps the library's history, which holds the edits of recalled lines too, from outgrowing the session's.
func (e *editor) accept(entry string) {
	e.engine.accept(entry)
	e.charge(len(entry))
}

func (e *editor) charge(length int) {
	if e.stored += length; e.stored > maxHistoryBytes {
		e.stored = 0
		e.replaceHistory(e.session.history)
	}
}

func (e *editor) draw() {
	prompt := e.session.prompt()
	if e.search != 0 {
		name := map[rune]string{ctrlR: "reverse-i-search", ctrlS: "i-search"}[e.search]
		if !strings.Contains(strings.ToLower(string(e.line)), strings.ToLower(string(e.query))) {
			name = "failed " + name
		}
		prompt = fmt.Sprintf("(%s)`%s': ", name, string(e.query))
	}
	e.show(prompt, e.cursor)
}

func (e *editor) show(prompt string, cursor int) {
	columns, _ := e.console.size()
	text := []rune(prompt)
	e.console.pending = e.screen.draw(e.console.pending, append(text, e.line...), len(text)+cursor, columns)
}

func (e *editor) eraseLine() {
	columns, _ := e.console.size()
	e.console.pending = e.screen.draw(e.console.pending, nil, 0, columns)
}

// leaveLine shows the whole line and a mark, and goes on below it.
func (e *editor) leaveLine(mark string) {
	e.search = 0
	e.show(e.session.prompt(), len(e.line))
	e.console.print(mark + "\n")
	e.screen = screen{shown: e.screen.shown[:0]}
}

// searchKey reports whether the key belongs to the search. Any other ends it.
func (e *editor) searchKey(key rune) bool {
	switch {
	case key == ctrlR || key == ctrlS:
		e.search = key
	case key == keyBackspace || key == ctrlH:
		e.query = e.query[:max(len(e.query)-1, 0)]
	case key == ctrlG:
		// The library would go back only to the last match.
		e.search = 0
		e.accept("")
		e.set(e.unsearched.line, e.unsearched.cursor)
		return true
	case key >= ' ' && len(e.query) < defaultColumns:
		e.query = append(e.query, key)
	default:
		e.search = 0
		e.set(e.line, e.cursor)
		return false
	}
	e.press(key)
	return true
}

func (e *editor) editKey(ctx context.Context, key rune) {
	if leavesEntry := key == ctrlP || key == ctrlN || key == ctrlR || key == ctrlS; leavesEntry && len(e.line) > 2*defaultColumns {
		e.charge(len(e.line) / 4)
	}
	switch key {
	case keyTab:
		if e.console.turn.take(ctx) == nil {
			e.complete()
		}
	case ctrlL:
		e.console.print("\x1b[H\x1b[2J")
		e.screen = screen{}
	case ctrlR, ctrlS:
		e.search, e.query, e.unsearched = key, nil, e.lineState
		e.press(key)
	case ctrlW:
		e.kill(e.wordStart(unicode.IsSpace), e.cursor)
	case keyKillWordBack:
		e.kill(e.wordStart(partsWords), e.cursor)
	case keyKillWord:
		e.kill(e.cursor, e.wordEnd())
	case ctrlK:
		e.kill(e.cursor, len(e.line))
	case ctrlD, keyDelete:
		e.remove(e.cursor, min(e.cursor+1, len(e.line)))
	case keyWordBack:
		e.set(e.line, e.wordStart(partsWords))
	case keyWordForward:
		e.set(e.line, e.wordEnd())
	case ctrlA, ctrlB, ctrlE, ctrlF, ctrlH, ctrlN, ctrlP, ctrlT, ctrlU, ctrlY, keyBackspace:
		before := e.lineState
		if e.press(key); len(e.line) > maxLine {
			e.set(before.line, before.cursor)
		}
	default:
		if key == '?' && !e.overflowed && !takesQuestionMark(e.beforeCursor()) {
			e.help(ctx)
		} else if key >= ' ' {
			e.insert(string(key) + e.console.keyboard.plainRun())
		}
	}
	e.overflowed = e.overflowed && len(e.line) > 0
}

func (e *editor) beforeCursor() string { return string(e.line[:e.cursor]) }

func (e *editor) wordStart(separates func(rune) bool) int {
	start := e.cursor
	for start > 0 && separates(e.line[start-1]) {
		start--
	}
	for start > 0 && !separates(e.line[start-1]) {
		start--
	}
	return start
}

func (e *editor) wordEnd() int {
	end := e.cursor
	for end < len(e.line) && partsWords(e.line[end]) {
		end++
	}
	for end < len(e.line) && !partsWords(e.line[end]) {
		end++
	}
	return end
}

func partsWords(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) }

func (e *editor) insert(text string) {
	added := []rune(text)
	if room := maxLine - len(e.line); len(added) > room {
		added, e.overflowed = added[:room], true
	}
	if len(added) > 0 {
		e.set(slices.Insert(slices.Clone(e.line), e.cursor, added...), e.cursor+len(added))
	}
}

func (e *editor) help(ctx context.Context) {
	if e.console.turn.take(ctx) != nil {
		return // the next key tells why
	}
	columns, _ := e.console.size()
	help, err := e.session.helpAt(e.beforeCursor(), columns)
	if e.leaveLine("?"); err != nil {
		help = e.console.complaint(err)
	}
	_, _ = io.WriteString(e.console.paged(ctx, e.session.pageLength), help) // a failure shows at the next key
}

// complete extends the word at the cursor as far as it is clear, or else lists what it may become.
func (e *editor) complete() {
	before := e.beforeCursor()
	words, partial := e.session.completions(before), cursorAt(before).partial
	if len(words) == 0 {
		e.console.print("\a")
		return
	}
	common := []rune(words[0])
	for _, w := range words {
		for !hasPrefixFold(w, string(common)) {
			common = common[:len(common)-1]
		}
	}
	completed := string(common)
	if isFlag := strings.HasPrefix(completed, "-") && !strings.Contains(completed, " "); !isFlag && completed != "|" {
		completed = Quote(completed)
	}
	switch finished := len(words) == 1 && !strings.HasSuffix(words[0], "/"); {
	case finished && (e.cursor == len(e.line) || e.line[e.cursor] != ' '):
		completed += " "
	case finished:
	case len(string(common)) > len(partial.text):
		completed = strings.TrimSuffix(completed, `"`)
	default:
		e.leaveLine("")
		columns, _ := e.console.size()
		writeColumns(e.console, words, columns)
		return
	}
	if head := []rune(before[:partial.start] + completed); len(head)+len(e.line)-e.cursor <= maxLine {
		e.set(append(head, e.line[e.cursor:]...), len(head))
	}
}

// writeColumns lists words as ls does, but only a few rows of them.
func writeColumns(w io.Writer, words []string, columns int) {
	const maxRows = 12
	widest := 0
	for _, word := range words {
		widest = max(widest, width(word)+2)
	}
	across := max((columns-1)/widest, 1)
	shown := words[:min(len(words), across*maxRows)]
	for row := range slices.Chunk(shown, across) {
		var line strings.Builder
		for _, word := range row {
			line.WriteString(word + strings.Repeat(" ", widest-width(word)))
		}
		fmt.Fprintln(w, strings.TrimRight(line.String(), " "))
	}
	if len(shown) < len(words) {
		fmt.Fprintf(w, "and %d more; type more of the word\n", len(words)-len(shown))
	}
}
