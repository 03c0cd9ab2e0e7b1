package pathpolicy

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"isrsh/internal/text/spelling"
)

// The most bytes of a name, of a description, and of an entry as one word of a command line.
const (
	maxName = 64
	maxUse  = 256
	maxText = 3800
)

// Field is one "key: value" of a group, a level or a rule.
type Field struct{ Key, Value string }

// Fields are those of one entry.
type Fields []Field

// FieldError tells which of an entry's fields is wrong.
type FieldError struct {
	Index int
	error
}

// ParseField reads "key: value".
func ParseField(text string) (Field, error) {
	key, value, found := strings.Cut(text, ":")
	if !found {
		return Field{}, fmt.Errorf("%.40q is not of the form key: value", strings.TrimSpace(text))
	}
	return Field{strings.TrimSpace(key), strings.TrimSpace(value)}, nil
}

// none is the text of an entry without fields.
const none = "none"

// ParseFields reads what String wrote.
func ParseFields(text string) (fields Fields, err error) {
	if text == none {
		return nil, nil
	}
	for _, part := range SplitUnquoted(text, ';') {
		field, err := ParseField(part)
		if err != nil {
			return nil, err
		}
		fields = append(fields, field)
	}
	return fields, nil
}

// Fits refuses an entry whose text would not fit a command line.
func Fits(entry fmt.Stringer) error {
	if size := len(spelling.Quote(entry.String())); size > maxText {
		return fmt.Errorf("the entry is %d bytes long on one line, and the limit is %d", size, maxText)
	}
	return nil
}

var quotedWord = regexp.MustCompile(`"[\w./-]+"`)

// String puts the fields on one line, between semicolons.
func (fields Fields) String() string {
	var parts []string
	for _, f := range fields {
		items := SplitUnquoted(f.Value, ',')
		for i, item := range items {
			if bare := strings.TrimSpace(item); quotedWord.FindString(bare) == bare {
				items[i] = strings.ReplaceAll(item, `"`, "")
			}
		}
		parts = append(parts, f.Key+": "+strings.Join(items, ","))
	}
	if parts == nil {
		return none
	}
	return strings.Join(parts, "; ")
}

// with adds a field unless its value is empty.
func (fields Fields) with(key, value string) Fields {
	if value == "" {
		return fields
	}
	return append(fields, Field{key, value})
}

// SplitUnquoted cuts text at each separator that is not between a pair of double quotes.
func SplitUnquoted(text string, separator byte) (parts []string) {
	start := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '"':
			i += strings.IndexByte(text[i+1:], '"') + 1
		case separator:
			parts, start = append(parts, text[start:i]), i+1
		}
	}
	return append(parts, text[start:])
}

// quoted spells texts so that OpenSM keeps their spaces, and sees no keyword in them.
func quoted(texts ...string) string {
	if len(texts) == 0 || texts[0] == "" {
		return ""
	}
	return `"` + strings.Join(texts, `", "`) + `"`
}

// ParseName reads the name of a group, a level or a partition.
func ParseName(text string) (string, error) {
	name := strings.TrimSpace(strings.ReplaceAll(text, `"`, ""))
	switch {
	case name == "":
		return "", errors.New("a name is missing")
	case len(name) > maxName:
		return "", fmt.Errorf("a name is %d bytes long, and the limit is %d", len(name), maxName)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsGraphic(r) }):
		return "", fmt.Errorf("the name %q holds a control character or is not UTF-8", name)
	default:
		return name, nil
	}
}

// ParseEntryName reads the name that a group or a level is given.
func ParseEntryName(text string) (string, error) {
	name, err := ParseName(text)
	if strings.Contains(name, "#") {
		return "", fmt.Errorf("the name %q holds a #", name)
	}
	return name, err
}

// readers say how to read each field that an entry may have.
type readers map[string]func(value string) error

// once are the fields that take no list, and so cannot be repeated.
var once = []string{"use", "sl", "mtu-limit", "rate-limit", "packet-life", "qos-level-name"}

func (r readers) read(entry string, fields Fields) error {
	seen := map[string]bool{}
	for i, f := range fields {
		var err error
		switch read := r[f.Key]; {
		case read == nil:
			err = fmt.Errorf("a %s has no field %.40q; it has %s", entry, f.Key, strings.Join(slices.Sorted(maps.Keys(r)), ", "))
		case seen[f.Key] && slices.Contains(once, f.Key):
			err = fmt.Errorf("%s is given twice", f.Key)
		default:
			err = read(f.Value)
		}
		if err != nil {
			return FieldError{i, err}
		}
		seen[f.Key] = true
	}
	return nil
}

// useInto reads a description. That is only a remark, so what cannot be kept of it is dropped.
func useInto(use *string) func(string) error {
	return func(value string) error {
		value = strings.Join(strings.FieldsFunc(strings.ToValidUTF8(value, "?"), func(r rune) bool { return r == '"' || unicode.IsSpace(r) || !unicode.IsGraphic(r) }), " ")
		*use = strings.TrimSpace(strings.ToValidUTF8(value[:min(len(value), maxUse)], ""))
		return nil
	}
}

func (k numbers) listInto(list *Ranges) func(string) error {
	return func(value string) (err error) {
		*list, err = k.appendList(*list, value)
		return err
	}
}

func numberInto[T ~uint8 | ~int](k numbers, number *T) func(string) error {
	return func(value string) error {
		n, err := k.parse(value)
		*number = T(n)
		return err
	}
}

func textsInto(list *[]string, parse func(string) (string, error)) func(string) error {
	return func(value string) error {
		for _, item := range SplitUnquoted(value, ',') {
			text, err := parse(item)
			if err != nil {
				return err
			}
			*list = append(*list, text)
		}
		return nil
	}
}
