package config

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"isrsh/internal/text/textfile"
)

// Every change writes the whole file. The TOML library would sort and quote all
// entries each time, so an entry keeps its line, and a file is those lines in a row.

// maxSize leaves room for headings and the revision's table in a file that can still be read.
const maxSize = textfile.ListLimit - 64<<10

var errTooLarge = fmt.Errorf("%s would be larger than the limit of %d MiB", currentFile, textfile.ListLimit>>20)

func storedLine(e Edit) string {
	if e.Decl.Index != nil {
		return tomlKey(e.Index) + " = " + tomlString(e.Value) + "\n"
	}
	_, key, _ := strings.Cut(e.Decl.Key, ".")
	if number, err := strconv.Atoi(e.Value); e.Decl.Value.Numeric && err == nil {
		return fmt.Sprintf("%s = %d\n", tomlKey(key), number)
	}
	return tomlKey(key) + " = " + tomlString(e.Value) + "\n"
}

func tomlKey(key string) string {
	bare := func(r rune) bool {
		return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '-' || r == '_'
	}
	if key != "" && strings.TrimLeftFunc(key, bare) == "" {
		return key
	}
	return tomlString(key)
}

// tomlString quotes text. Broken UTF-8 is replaced, since it could not be read again.
func tomlString(text string) string {
	quoted := append(make([]byte, 0, len(text)+8), '"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			quoted = append(quoted, '\\', byte(r))
		case r < ' ' || r == 0x7f:
			quoted = fmt.Appendf(quoted, `\u%04x`, r)
		default:
			quoted = utf8.AppendRune(quoted, r)
		}
	}
	return string(append(quoted, '"'))
}

func sectionOf(d *Decl) string {
	section, _, _ := strings.Cut(d.Key, ".")
	return section
}

// compareInFile orders settings by section. TOML wants a section's own keys before its tables.
func compareInFile(a, b *Decl) int {
	rank := func(d *Decl) int {
		if d.Index == nil {
			return 0
		}
		return 1
	}
	return cmp.Or(strings.Compare(sectionOf(a), sectionOf(b)), cmp.Compare(rank(a), rank(b)), strings.Compare(a.Key, b.Key))
}

// appendFile appends a whole file. About is the revision's table, or empty.
func (c Config) appendFile(file []byte, comment, about string) []byte {
	file = fmt.Appendf(slices.Grow(file, c.size), "# %s\nformat = %d\n", comment, fileFormat)
	set := slices.DeleteFunc(slices.Clone(declared), func(d *Decl) bool { return c.values[d] == nil })
	slices.SortFunc(set, compareInFile)
	for i, d := range set {
		if section := sectionOf(d); i == 0 || section != sectionOf(set[i-1]) {
			if section > "revision" {
				file, about = append(file, about...), ""
			}
			file = fmt.Appendf(file, "\n[%s]\n", section)
		}
		if d.Index != nil {
			file = fmt.Appendf(file, "[%s]\n", d.Key)
		}
		c.values[d].each(func(e *entry) bool {
			file = append(file, e.line...)
			return true
		})
	}
	return append(file, about...)
}

// appendFile appends the revision as it is stored, and refuses one that could not be read again.
func (r *Revision) appendFile(file []byte) ([]byte, error) {
	var confirmBy, trial string
	if r.Trial != nil {
		confirmBy, trial = "confirm-by = "+r.Trial.Deadline.Format(time.RFC3339Nano)+"\n", fmt.Sprintf("trial = %d\n", r.Trial.Revision)
	}
	when, err := r.Time.MarshalText()
	if err != nil {
		return nil, fmt.Errorf("cannot store the time of revision %d: %w", r.Number, err)
	}
	file = r.Config.appendFile(file, fileComment, fmt.Sprintf("\n[revision]\nauthor = %s\n%snumber = %d\nsummary = %s\ntime = %s\n%s",
		tomlString(r.Author), confirmBy, r.Number, tomlString(r.Summary), when, trial))
	if len(file) > textfile.ListLimit {
		return nil, errTooLarge
	}
	return file, nil
}
