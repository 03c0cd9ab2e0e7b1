package shell

import (
	"unicode"
	"unicode/utf8"
)

// A key is a character, a control character, or one of these.
const (
	keyWordBack rune = -1 - iota
	keyWordForward
	keyKillWord
	keyKillWordBack
	keyDelete
	keyIgnored
	// keyNotice stands for a notice that waits to be shown.
	keyNotice
)

// The control characters with a meaning of their own here.
const (
	ctrlA, ctrlB, ctrlC, ctrlD, ctrlE, ctrlF, ctrlG, ctrlH = 1, 2, 3, 4, 5, 6, 7, 8
	ctrlK, ctrlL, ctrlN, ctrlP, ctrlR, ctrlS, ctrlT        = 11, 12, 14, 16, 18, 19, 20
	ctrlU, ctrlW, ctrlY, ctrlZ                             = 21, 23, 25, 26

	keyTab       = '\t'
	keyEnter     = '\r'
	keyEscape    = 0x1b
	keyBackspace = 0x7f
)

// escapes has what follows the escape character in the sequences of common terminals.
var escapes = map[string]rune{
	"[A": ctrlP, "[B": ctrlN, "[C": ctrlF, "[D": ctrlB, "OA": ctrlP, "OB": ctrlN, "OC": ctrlF, "OD": ctrlB,
	"[H": ctrlA, "OH": ctrlA, "[1~": ctrlA, "[7~": ctrlA, "[F": ctrlE, "OF": ctrlE, "[4~": ctrlE, "[8~": ctrlE,
	"[1;5D": keyWordBack, "[1;3D": keyWordBack, "b": keyWordBack, "[1;5C": keyWordForward, "[1;3C": keyWordForward, "f": keyWordForward,
	"[3~": keyDelete, "d": keyKillWord, "\x7f": keyKillWordBack,
}

// decodeKey returns the first key of input and its length, which is 0 if the key has not wholly arrived.
func decodeKey(input []byte) (key rune, length int) {
	if !utf8.FullRune(input) {
		return 0, 0
	}
	switch key, length = utf8.DecodeRune(input); {
	case key == '\n':
		return keyEnter, 1
	case key == keyEscape:
		return decodeEscape(input)
	case key == 0, key == utf8.RuneError, key >= utf8.RuneSelf && !unicode.IsGraphic(key):
		return keyIgnored, length
	default:
		return key, length
	}
}

func decodeEscape(input []byte) (key rune, length int) {
	const longest = 16
	for i := 1; i < len(input); i++ {
		// A control character, such as Enter, is never part of a sequence.
		if input[i] < ' ' {
			return keyIgnored, i
		}
		sequence := string(input[1 : i+1])
		if key, known := escapes[sequence]; known {
			return key, i + 1
		}
		// The Linux console starts its function keys with two brackets.
		introduces := sequence == "[" || sequence == "O" || sequence == "[["
		if !introduces && (i == 1 || input[i] >= '@' || i == longest) {
			return keyIgnored, i + 1
		}
	}
	return 0, 0
}
