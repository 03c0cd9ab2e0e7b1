package shell

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"isrsh/internal/text/spelling"
)

// mask stands for a secret.
const mask = spelling.Mask

// errMaskTyped keeps a line from the history from making the mask the new secret.
var errMaskTyped = errors.New("the stars only stand for a secret; type the secret itself")

// pastedToken is the look of an API token, which no command takes.
var pastedToken = regexp.MustCompile(`isrsh_[A-Z2-7]{16}`)

// settingVerb stands before too many values to tell of a secret.
const settingVerb = "set"

// secretiveWords lists the last keyword or flag before each secret, and the
// keywords that occur only in commands that take one.
func secretiveWords(root *scope) []string {
	secretive, harmless := map[string]bool{}, map[string]bool{}
	var leading []string
	root.walk(func(s *scope) {
		for _, r := range s.rules {
			keywords, last := harmless, ""
			if r.takesSecret() {
				keywords = secretive
			}
			for _, word := range strings.FieldsFunc(r.Syntax, func(c rune) bool { return strings.ContainsRune(" []()|", c) }) {
				switch arg := r.argument(word); {
				case arg == nil && word != settingVerb:
					last = strings.ToLower(word)
					keywords[last] = true
				case arg != nil && arg.Secret:
					leading = append(leading, last)
				}
			}
			for _, f := range r.Flags {
				if f.Value != nil && f.Value.Secret {
					leading = append(leading, f.Short, f.Long)
				}
			}
		}
	})
	maps.DeleteFunc(secretive, func(word string, _ bool) bool { return harmless[word] })
	return slices.AppendSeq(leading, maps.Keys(secretive))
}

func (c *Command) takesSecret() bool {
	return slices.ContainsFunc(c.Args, func(a Arg) bool { return a.Secret })
}

// allTakeSecrets reports whether the words so far can only become a command that takes a secret.
func allTakeSecrets(threads []thread) bool {
	return len(threads) > 0 && !slices.ContainsFunc(threads, func(t thread) bool { return !t.rule.takesSecret() })
}

// veiled is a faulty line. Since nobody can tell where a secret in it ends, all is hidden from where one may start.
type veiled struct {
	line string
	// from is that offset, or the length of the line.
	from int
}

func (v veiled) String() string {
	if v.from < len(v.line) {
		return v.line[:v.from] + mask
	}
	return v.line
}

func (v veiled) hides(w word) bool { return w.start >= v.from && w.start < len(v.line) }

// quote names a word in a message.
func (v veiled) quote(w word) string {
	if v.hides(w) {
		return "that"
	}
	return fmt.Sprintf("%.40q", w.text)
}

// veil finds the first word that the grammar takes for a secret. Behind a
// mismatch, where the grammar knows nothing, it goes by the look of the words.
func (s *Session) veil(line string) veiled {
	words := split(line)
	threads, suspect := s.scope.threads(nil), false
	for _, w := range words {
		next, miss := advance(threads, w)
		isSecret := slices.ContainsFunc(next, func(t thread) bool { return t.taken.arg != nil && t.taken.arg.Secret })
		if miss != nil {
			isSecret = expectedSecret(threads) != nil || allTakeSecrets(threads) || suspect && !strings.EqualFold(w.text, settingVerb)
		}
		if isSecret || pastedToken.MatchString(w.text) {
			return veiled{line, w.start}
		}
		meanings := []string{w.text}
		if miss != nil {
			meanings = append(meanings, miss.meanings...)
		} else if taken := next[0].taken; taken.arg == nil {
			meanings[0] = taken.name
		}
		threads, suspect = next, suspect || slices.ContainsFunc(meanings, s.shell.looksSecretive)
	}
	return veiled{line, len(line)}
}

func (sh *Shell) looksSecretive(typed string) bool {
	const telling = 3
	cutShort := func(keyword string) bool { return len(typed) >= telling && hasPrefixFold(keyword, typed) }
	return slices.ContainsFunc(sh.secretive, cutShort) || spelling.Nearest(typed, sh.secretive) != ""
}

// expectedSecret returns a secret argument that may come next, if there is one.
func expectedSecret(threads []thread) *Arg {
	for _, o := range optionsOf(threads) {
		if arg := o.node.arg; arg != nil && arg.Secret {
			return arg
		}
	}
	return nil
}

// repeats reports whether a message shows the start of a secret, as it is or quoted.
func repeats(message, secret string) bool {
	const telling = 4
	quoted := strconv.Quote(secret)
	return slices.ContainsFunc([]string{secret, quoted[1 : len(quoted)-1]}, func(form string) bool {
		return form != "" && strings.Contains(strings.ToLower(message), strings.ToLower(form[:min(len(form), telling)]))
	})
}
