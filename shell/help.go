package shell

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
)

// choice is one line of help: what may be typed, and what it does.
type choice struct {
	word, help string
	// arg is set if word is only a placeholder.
	arg *Arg
}

// enterKey stands in help for the end of the command.
const enterKey = "<Enter>"

// choicesOf lists what may follow: arguments, keywords, flags if asked for, and Enter.
func choicesOf(threads []thread, onlyFlags bool) []choice {
	var args, keywords, ending []choice
	options := optionsOf(threads)
	// Second spellings are listed only where no other word may follow.
	listHidden := !slices.ContainsFunc(options, func(o option) bool { return !o.rule.Hidden && !o.node.ends })
	for _, o := range options {
		switch n := o.node; {
		case o.rule.Hidden && o.atFirstWord(), onlyFlags:
		case n.ends:
			ending = []choice{{word: enterKey, help: o.rule.Help}}
		case n.arg != nil:
			if !slices.ContainsFunc(args, func(c choice) bool { return c.word == n.arg.Name }) {
				args = append(args, choice{n.arg.Name, n.arg.Help, n.arg})
			}
		case !o.rule.Hidden || listHidden:
			keywords = addKeyword(keywords, o)
		}
	}
	slices.SortStableFunc(keywords, func(a, b choice) int { return strings.Compare(strings.ToLower(a.word), strings.ToLower(b.word)) })
	if onlyFlags {
		return flagChoices(threads, false)
	}
	return slices.Concat(args, keywords, ending)
}

// addKeyword explains a keyword by its command, or by the mode's Words where it leads to several.
func addKeyword(keywords []choice, o option) []choice {
	keyword := o.node.keyword
	i := slices.IndexFunc(keywords, func(c choice) bool { return c.word == keyword })
	switch explained := o.scope.words[keyword]; {
	case i < 0 && explained != "" && strings.ContainsAny(o.rule.Syntax, "[|"):
		return append(keywords, choice{word: keyword, help: explained})
	case i < 0:
		return append(keywords, choice{word: keyword, help: o.rule.Help})
	case keywords[i].help != o.rule.Help:
		keywords[i].help = explained
	}
	return keywords
}

func flagChoices(threads []thread, long bool) (flags []choice) {
	for _, t := range threads {
		for _, f := range t.rule.Flags {
			name := f.name()
			if long && f.Long != "" {
				name = f.Long
			}
			if t.at != t.rule.start && t.pending == nil && !slices.ContainsFunc(flags, func(c choice) bool { return c.word == name }) {
				flags = append(flags, choice{word: name, help: f.Help})
			}
		}
	}
	return flags
}

// cursor is what stands before the cursor, cut into whole words and the one being typed.
type cursor struct {
	words   []word
	partial word
}

func cursorAt(before string) cursor {
	words := split(before)
	if last := len(words) - 1; last >= 0 && words[last].end == len(before) && !words[last].isPipe() {
		return cursor{words[:last], words[last]}
	}
	return cursor{words, word{start: len(before), end: len(before)}}
}

// choices lists what fits at the cursor.
func (s *Session) choices(before string) ([]choice, error) {
	at := cursorAt(before)
	var all []choice
	if command, piped := cutPipes(at.words); len(piped) > 0 {
		all = pipeChoices(piped)
	} else {
		threads, miss := s.scope.follow(command)
		if miss != nil {
			return nil, s.shell.explain(s.scope, miss, command, s.veil(before))
		}
		all = choicesOf(threads, false)
		place := len(all)
		if place > 0 && all[place-1].word == enterKey {
			place--
		}
		all = slices.Insert(all, place, flagChoices(threads, strings.HasPrefix(at.partial.text, "--"))...)
	}
	return slices.DeleteFunc(all, func(c choice) bool {
		return c.arg == nil && (at.partial.quoted || !hasPrefixFold(c.word, at.partial.text))
	}), nil
}

// helpAt returns the answer to a question mark.
func (s *Session) helpAt(before string, columns int) (string, error) {
	choices, err := s.choices(before)
	if err != nil {
		return "", err
	}
	if len(choices) == 0 {
		return "", fmt.Errorf("nothing here starts with %s", s.veil(before).quote(cursorAt(before).partial))
	}
	if strings.TrimSpace(before) == "" && s.scope.Groups != nil {
		return s.scope.overview(choices, columns), nil
	}
	return listChoices(choices, columns), nil
}

func listChoices(choices []choice, columns int) string {
	widest := 0
	for _, c := range choices {
		widest = max(widest, len(c.word))
	}
	var text strings.Builder
	for _, c := range choices {
		text.WriteString(wrap(fmt.Sprintf("  %-*s  ", widest, c.word), c.help, columns) + "\n")
	}
	return text.String()
}

// completions lists the words that Tab may put at the cursor.
func (s *Session) completions(before string) (words []string) {
	// A fault in listing values must not take the switch from everyone else.
	defer func() {
		if recover() != nil {
			words = nil
		}
	}()
	choices, _ := s.choices(before)
	prefix := cursorAt(before).partial.text
	for _, c := range choices {
		switch {
		case c.arg != nil && c.arg.Values != nil:
			for _, value := range s.values(c.arg, prefix) {
				if hasPrefixFold(value, prefix) && value == oneLine(value) {
					words = append(words, value)
				}
			}
		case c.arg == nil && c.word != enterKey && (c.word[0] != '-' || prefix != ""):
			words = append(words, c.word)
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// wrap fills lines with text behind a label, and indents them to match.
func wrap(label, text string, columns int) string {
	indent := len(label)
	if columns-indent < narrowest {
		return strings.TrimRight(label+text, " ")
	}
	filled, column := label, indent
	for i, w := range strings.Fields(text) {
		switch {
		case i == 0:
		case column+1+width(w) >= columns:
			filled, column = filled+"\n"+strings.Repeat(" ", indent), indent
		default:
			filled, column = filled+" ", column+1
		}
		filled, column = filled+w, column+width(w)
	}
	return strings.TrimRight(filled, " ")
}

// manual is the result of the help command.
type manual []manualEntry

type manualEntry struct {
	Syntax string `json:"syntax"`
	Help   string `json:"help"`
}

func (s *scope) manual() (m manual) {
	for _, r := range s.rules {
		if !r.Hidden {
			m = append(m, manualEntry{r.Syntax, r.Help})
		}
	}
	slices.SortStableFunc(m, func(a, b manualEntry) int { return cmp.Compare(a.Syntax, b.Syntax) })
	return m
}

func (entry manualEntry) writeText(w io.Writer) {
	const syntaxColumns = 28
	syntax := entry.Syntax
	if len(syntax) > syntaxColumns {
		fmt.Fprintf(w, "  %s\n", syntax)
		syntax = ""
	}
	fmt.Fprintln(w, wrap(fmt.Sprintf("  %-*s  ", syntaxColumns, syntax), entry.Help, defaultColumns))
}

func (m manual) WriteText(w io.Writer) {
	for _, entry := range m {
		entry.writeText(w)
	}
	fmt.Fprint(w, `
Keywords may be cut short. A mode's name with a command behind it runs that
command there. Behind a command: | include RE, exclude RE, begin RE, count,
json, no-more.

  ?        what may follow        Tab       complete the word
  Up Down  history                Ctrl-R    search the history
  Ctrl-C   cancel                 Ctrl-Z    leave configuration mode
  Ctrl-A E B F, Alt-B F  move     Ctrl-U K W Y  cut and paste
`)
}

// values offers nothing if the application's function panics, which would otherwise end every session.
func (s *Session) values(arg *Arg, prefix string) []string {
	defer func() { _ = recover() }()
	return arg.Values(s, prefix)
}
