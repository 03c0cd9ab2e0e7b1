package partition

import (
	"strings"

	"isrsh/internal/text/textfile"
)

// piece is the head of a definition, or that part of its body which is on one line.
type piece struct {
	text string
	line int
	// end is the colon that ends a head, or else 0.
	end    byte
	inBody bool
}

// split cuts a file into pieces. A colon counts only in a head, since MGIDs are full of them.
func split(text string) (pieces []piece) {
	var head strings.Builder
	inBody, headLine := false, 0
	for number, line := range textfile.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		for line = strings.TrimSpace(line); line != ""; line = strings.TrimSpace(line) {
			if inBody {
				body, rest, closed := strings.Cut(line, ";")
				pieces, line, inBody = append(pieces, piece{text: body, line: number, inBody: true}), rest, !closed
				continue
			}
			if head.Len() == 0 {
				headLine = number
			}
			at := strings.IndexAny(line, ":;")
			if at < 0 {
				head.WriteString(line + "\n")
				break
			}
			head.WriteString(line[:at])
			if inBody = line[at] == ':'; inBody {
				pieces = append(pieces, piece{text: head.String(), line: headLine, end: ':'})
			} else if head.Len() > 0 {
				pieces = append(pieces, piece{text: head.String(), line: headLine})
			}
			head.Reset()
			line = line[at+1:]
		}
	}
	if head.Len() > 0 {
		pieces = append(pieces, piece{text: strings.TrimSpace(head.String()), line: headLine})
	}
	return pieces
}

// field is NAME or NAME=VALUE.
type field struct{ name, value string }

// fields leaves out the empty fields of a body. The first of a head stays, as the place of the name.
func (p piece) fields() (fields []field) {
	for text := range strings.SplitSeq(p.text, ",") {
		name, value, _ := strings.Cut(text, "=")
		if f := (field{strings.TrimSpace(name), strings.TrimSpace(value)}); f != (field{}) || !p.inBody && fields == nil {
			fields = append(fields, f)
		}
	}
	return fields
}
