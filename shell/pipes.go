package shell

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
)

// pipes is what stands behind a command's first bar.
type pipes struct {
	// beforeJSON are the filters that stand before "| json", and filters all others.
	beforeJSON, filters []filter
	count, json, noMore bool
}

// filter passes lines by a pattern.
type filter struct {
	kind    string
	pattern *regexp.Regexp
	begun   bool
}

var (
	patternArg = &Arg{Name: "RE", Help: "A regular expression; start it with (?i) to ignore letter case"}
	pipeKinds  = []choice{
		{word: "begin", help: "Start at the first line that matches", arg: patternArg},
		{word: "count", help: "Count the lines"},
		{word: "exclude", help: "Leave out the lines that match", arg: patternArg},
		{word: "include", help: "Keep only the lines that match", arg: patternArg},
		{word: "json", help: "Show the result as JSON"},
		{word: "no-more", help: "Do not pause"},
	}
)

// cutPipes splits words into the command and the groups behind each bar. A group starts with its bar.
func cutPipes(words []word) (command []word, groups [][]word) {
	for end := len(words); ; {
		bar := end - 1
		for bar >= 0 && !words[bar].isPipe() {
			bar--
		}
		if bar < 0 {
			slices.Reverse(groups)
			return words[:end], groups
		}
		groups, end = append(groups, words[bar:end]), bar
	}
}

func pipeKind(group []word) (choice, bool) {
	i := slices.IndexFunc(pipeKinds, func(c choice) bool {
		return len(group) > 1 && group[1].text != "" && hasPrefixFold(c.word, group[1].text)
	})
	return pipeKinds[max(i, 0)], i >= 0
}

func pipeChoices(groups [][]word) (choices []choice) {
	group := groups[len(groups)-1]
	switch kind, known := pipeKind(group); {
	case !known:
		for _, c := range pipeKinds {
			choices = append(choices, choice{word: c.word, help: c.help})
		}
		return choices
	case kind.arg != nil && len(group) == 2:
		return []choice{{kind.arg.Name, kind.arg.Help, kind.arg}}
	default:
		return []choice{{word: "|", help: "Another filter"}, {word: enterKey}}
	}
}

func parsePipes(groups [][]word, line veiled) (p pipes, err error) {
	room := maxPatternSize
	for _, group := range groups {
		last := group[len(group)-1]
		kind, known := pipeKind(group)
		switch {
		case !known:
			e := &syntaxError{message: "a filter must follow the pipe", line: line, at: group[min(1, len(group)-1)]}
			for _, c := range pipeKinds {
				e.valid = append(e.valid, c.word)
			}
			return p, e
		case p.count && kind.word != "no-more":
			return p, &syntaxError{message: "count must be the last filter", line: line, at: group[1]}
		case kind.arg == nil && len(group) > 2:
			return p, &syntaxError{message: kind.word + " takes no argument", line: line, at: group[2]}
		case kind.arg == nil:
			if kind.word == "json" && !p.json {
				p.beforeJSON, p.filters = p.filters, nil
			}
			p.count, p.json, p.noMore = p.count || kind.word == "count", p.json || kind.word == "json", p.noMore || kind.word == "no-more"
			continue
		case len(group) == 2:
			return p, &syntaxError{message: kind.word + " needs a regular expression", line: line, at: word{start: last.end + 1, end: last.end + 1}}
		}
		// Unquoted words make one pattern, with the spaces between them.
		source := group[2].text
		for i, w := range group[3:] {
			source += strings.Repeat(" ", w.start-group[2+i].end) + w.text
		}
		pattern, err := compilePattern(source, &room)
		if err != nil {
			message := err.Error()
			if line.hides(last) && !errors.Is(err, errPatternTooLarge) {
				message = "that is no regular expression"
			}
			return p, &syntaxError{message: message, line: line, at: word{start: group[2].start, end: last.end}}
		}
		p.filters = append(p.filters, filter{kind: kind.word, pattern: pattern})
	}
	return p, nil
}

// anew returns the pipes as they were before any line.
func (p pipes) anew() pipes {
	p.filters = slices.Clone(p.filters)
	for i := range p.filters {
		p.filters[i].begun = false
	}
	return p
}

func (p *pipes) passes(ctx context.Context, line []byte) bool {
	for i := range p.filters {
		f := &p.filters[i]
		matches := f.begun || match(ctx, f.pattern, line)
		if f.begun = matches && f.kind == "begin"; matches == (f.kind == "exclude") {
			return false
		}
	}
	return true
}
