package shell

import (
	"fmt"
	"unicode"

	eastasian "golang.org/x/text/width"
)

const (
	defaultColumns, defaultRows = 80, 24
	// A terminal that claims fewer columns than this does not know its size.
	narrowest = 20
)

// runeWidth is not the library's, which takes emoji and full-width punctuation for narrow.
func runeWidth(r rune) int {
	if r <= '~' {
		return 1
	}
	switch kind := eastasian.LookupRune(r).Kind(); {
	case unicode.In(r, unicode.Mn, unicode.Me):
		return 0
	case kind == eastasian.EastAsianWide || kind == eastasian.EastAsianFullwidth:
		return 2
	default:
		return 1
	}
}

func width(text string) (columns int) {
	for _, r := range text {
		columns += runeWidth(r)
	}
	return columns
}

// screen is the prompt and line as the terminal shows them. It draws only what
// changed, so typing at the end of a line sends nothing but the characters.
type screen struct {
	shown  []rune
	cursor int
}

// locate returns where the i-th rune stands. Behind the last one of a full
// row, the column equals the width: terminals wrap only when more comes.
func locate(text []rune, i, columns int) (row, column int) {
	for j, r := range text[:min(i+1, len(text))] {
		if column+runeWidth(r) > columns {
			row, column = row+1, 0
		}
		if j < i {
			column += runeWidth(r)
		}
	}
	return row, column
}

// draw appends to out what brings the terminal to a new text and cursor.
func (s *screen) draw(out []byte, text []rune, cursor, columns int) []byte {
	same := 0
	for same < min(len(text), len(s.shown)) && text[same] == s.shown[same] {
		same++
	}
	atEnds := s.cursor == len(s.shown) && cursor == len(text)
	switch {
	case atEnds && same == len(s.shown):
		out = append(out, string(text[same:])...)
	case atEnds && same == len(text) && same == len(s.shown)-1 && s.lastIsPlain(columns):
		out = append(out, "\b \b"...)
	case same == len(text) && same == len(s.shown) && cursor < len(text):
		out = move(out, text, s.cursor, cursor, columns)
	default:
		// Starting a character early keeps clear of the place behind a full row.
		from := max(same-1, 0)
		for from > 0 && runeWidth(text[from]) == 0 {
			from-- // an accent is drawn with its letter
		}
		out = append(move(out, s.shown, s.cursor, from, columns), "\x1b[J"...)
		out = move(append(out, string(text[from:])...), text, len(text), cursor, columns)
	}
	s.shown, s.cursor = append(s.shown[:0], text...), cursor
	return out
}

// lastIsPlain reports whether backspace, space, backspace would erase the last character.
func (s *screen) lastIsPlain(columns int) bool {
	last := len(s.shown) - 1
	_, column := locate(s.shown, last, columns)
	return runeWidth(s.shown[last]) == 1 && column > 0 && column < columns-1
}

func move(out []byte, text []rune, from, to, columns int) []byte {
	if from == to {
		return out
	}
	fromRow, _ := locate(text, from, columns)
	row, column := locate(text, to, columns)
	out = append(out, '\r')
	switch {
	case row < fromRow:
		out = fmt.Appendf(out, "\x1b[%dA", fromRow-row)
	case row > fromRow:
		out = fmt.Appendf(out, "\x1b[%dB", row-fromRow)
	}
	if column > 0 {
		out = fmt.Appendf(out, "\x1b[%dC", column)
	}
	return out
}
