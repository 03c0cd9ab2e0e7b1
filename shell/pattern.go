package shell

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"regexp/syntax"
)

// maxPatternSize bounds the patterns of one line with their repetitions written out. Any line without repetitions fits.
const maxPatternSize = maxLine

var errPatternTooLarge = fmt.Errorf("with its repetitions written out, the pattern is larger than the limit of %d parts for a line", maxPatternSize)

// compilePattern takes the pattern's size from room. It measures first, since compiling is what takes the memory.
func compilePattern(source string, room *int) (*regexp.Regexp, error) {
	parsed, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return nil, err
	}
	if *room -= patternSize(parsed); *room < 0 {
		return nil, errPatternTooLarge
	}
	return regexp.Compile(source)
}

func patternSize(re *syntax.Regexp) int {
	size := 1
	switch re.Op {
	case syntax.OpLiteral:
		size = len(re.Rune)
	case syntax.OpConcat, syntax.OpRepeat:
		size = 0
	}
	for _, sub := range re.Sub {
		size += patternSize(sub)
	}
	if re.Op == syntax.OpRepeat {
		size *= max(re.Min, re.Max, 1)
	}
	return size
}

// match gives up on a long line, such as a whole result in JSON, when ctx ends.
func match(ctx context.Context, pattern *regexp.Regexp, line []byte) bool {
	if len(line) <= maxLine {
		return pattern.Match(line)
	}
	return pattern.MatchReader(runesUntil{ctx, bytes.NewReader(line)})
}

type runesUntil struct {
	ctx  context.Context
	text *bytes.Reader
}

func (r runesUntil) ReadRune() (rune, int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, 0, err
	}
	return r.text.ReadRune()
}
