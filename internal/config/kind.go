package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"isrsh/internal/ib/mad"
)

// Kind is a type of value together with its range.
type Kind[T any] struct {
	// Placeholder stands for the value in a command's syntax, and Range says what is valid.
	Placeholder, Range string
	// Choices lists the valid values, if they are few.
	Choices []string
	Bounds
	Parse  func(text string) (T, error)
	Format func(value T) string
	// numeric values are stored as TOML integers.
	numeric bool
}

// Bounds are those of a number or of a text's length, for forms.
type Bounds struct{ Least, Most, Longest int }

// Shape returns the kind without its Go type.
func (k Kind[T]) Shape() Shape {
	return Shape{Placeholder: k.Placeholder, Range: k.Range, Choices: k.Choices, Bounds: k.Bounds, Numeric: k.numeric,
		Normalize: func(text string) (string, error) {
			value, err := k.Parse(text)
			if err != nil {
				return "", err
			}
			return k.Format(value), nil
		}}
}

// Shape is a Kind without its Go type, for code that handles all settings alike.
type Shape struct {
	Placeholder, Range string
	Choices            []string
	Bounds
	// Normalize checks a value and returns the one spelling under which it is stored.
	Normalize func(text string) (string, error)
	Numeric   bool
}

// Int is a whole number from least to most.
func Int(placeholder string, least, most int) Kind[int] {
	span := fmt.Sprintf("%d to %d", least, most)
	return Kind[int]{Placeholder: placeholder, Range: span, Bounds: Bounds{Least: least, Most: most}, Format: strconv.Itoa, numeric: true,
		Parse: func(text string) (int, error) {
			value, err := strconv.Atoi(text)
			if err != nil || value < least || value > most {
				return 0, fmt.Errorf("%q is not a number from %s", text, span)
			}
			return value, nil
		}}
}

// Unset is the value of an OptionalInt that has none.
const Unset = -1

// OptionalInt is a number that is not negative, or none, which the word "unset" brings back.
func OptionalInt(placeholder string, most int) Kind[int] {
	kind := Int(placeholder, 0, most)
	parse := kind.Parse
	kind.Range += ", or unset"
	kind.Parse = func(text string) (int, error) {
		if strings.EqualFold(text, "unset") {
			return Unset, nil
		}
		return parse(text)
	}
	kind.Format = func(value int) string {
		if value == Unset {
			return "unset"
		}
		return strconv.Itoa(value)
	}
	return kind
}

// OneOf is one of a few words, in any letter case.
func OneOf[T ~string](choices ...T) Kind[T] {
	var words []string
	for _, choice := range choices {
		words = append(words, string(choice))
	}
	span := strings.Join(words, ", ")
	return Kind[T]{Range: span, Choices: words, Format: func(value T) string { return string(value) },
		Parse: func(text string) (T, error) {
			if i := slices.IndexFunc(words, func(word string) bool { return strings.EqualFold(word, text) }); i >= 0 {
				return choices[i], nil
			}
			return "", fmt.Errorf("%q is none of %s", text, span)
		}}
}

// Toggle is enable or disable.
func Toggle() Kind[bool] {
	words := OneOf("enable", "disable")
	return Kind[bool]{Range: words.Range, Choices: words.Choices,
		Parse: func(text string) (bool, error) {
			word, err := words.Parse(text)
			return word == "enable", err
		},
		Format: func(on bool) string {
			if on {
				return "enable"
			}
			return "disable"
		}}
}

// Hex64 is a 64-bit key or prefix, in hex behind 0x or in decimal.
func Hex64(placeholder string) Kind[uint64] {
	const span = "0x and up to 16 hex digits"
	return Kind[uint64]{Placeholder: placeholder, Range: span,
		Format: func(value uint64) string { return mad.GUID(value).String() },
		Parse: func(text string) (uint64, error) {
			digits, base := text, 10
			if hex, found := strings.CutPrefix(strings.ToLower(text), "0x"); found {
				digits, base = hex, 16
			}
			value, err := strconv.ParseUint(digits, base, 64)
			if err != nil {
				// The text stays out of the message: it may be a mistyped secret.
				return 0, fmt.Errorf("that is no 64-bit number: give %s", span)
			}
			return value, nil
		}}
}

// GUID is a node's or port's GUID.
func GUID() Kind[mad.GUID] {
	return Kind[mad.GUID]{Placeholder: "GUID", Range: "0x and up to 16 hex digits", Parse: mad.ParseGUID, Format: mad.GUID.String}
}

// Text is printable text of 1 to most bytes that also passes check, if that is not nil.
func Text(placeholder string, most int, check func(string) error) Kind[string] {
	return Kind[string]{Placeholder: placeholder, Range: fmt.Sprintf("up to %d characters", most), Bounds: Bounds{Longest: most},
		Format: func(text string) string { return text },
		Parse: func(text string) (string, error) {
			switch {
			case strings.TrimSpace(text) == "":
				return "", fmt.Errorf("%s is empty", placeholder)
			case len(text) > most:
				return "", fmt.Errorf("%s is %d bytes long, and the limit is %d", placeholder, len(text), most)
			case !utf8.ValidString(text) || strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) }):
				return "", fmt.Errorf("%s holds a control character or is not UTF-8", placeholder)
			case check != nil:
				return text, check(text)
			default:
				return text, nil
			}
		}}
}
