package textfile

import (
	"strings"
	"testing"
)

// FuzzRead wants text without CR or NUL, and the same lines from Read as from a Scanner.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{"a\r\nb\rc\u00a0d", "\xff\xfea\x00\n\x00", "\xef\xbb\xbfa", packed("a\n\nb")} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		text, err := Read("f", strings.NewReader(raw), 1<<20)
		if err != nil {
			return
		}
		if strings.ContainsAny(text, "\r\x00") {
			t.Errorf("got %q", text)
		}
		scanner := NewScanner("f", strings.NewReader(raw))
		for number, line := range Lines(text) {
			if !scanner.Scan() {
				t.Fatalf("the scanner ends before line %d: %v", number, scanner.Err())
			}
			if n, l := scanner.Line(); n != number || l != line {
				t.Fatalf("the scanner has %d %q for %d %q", n, l, number, line)
			}
		}
	})
}
