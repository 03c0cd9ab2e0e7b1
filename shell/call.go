package shell

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Call is one run of a command.
type Call struct {
	Session *Session
	Command *Command

	ctx   context.Context
	scope *scope
	taken []*taken
	out   *output
	pipes pipes
}

func newCall(s *Session, t thread) *Call {
	c := &Call{Session: s, Command: t.rule.Command, scope: t.scope}
	for w := t.taken; w != nil; w = w.before {
		c.taken = append(c.taken, w)
	}
	slices.Reverse(c.taken)
	return c
}

// Context ends when the user interrupts the command or the connection fails.
func (c *Call) Context() context.Context { return c.ctx }

// own returns the words behind the names of any modes.
func (c *Call) own() []*taken {
	for i, w := range slices.Backward(c.taken) {
		if w.entered {
			return c.taken[i+1:]
		}
	}
	return c.taken
}

// Has reports whether a keyword, a flag or an argument of that name was given.
func (c *Call) Has(name string) bool {
	return slices.ContainsFunc(c.own(), func(w *taken) bool { return w.name == name })
}

// Choice returns the last of the given keywords that was typed, or "".
func (c *Call) Choice(keywords ...string) string {
	for _, w := range slices.Backward(c.own()) {
		if w.arg == nil && slices.Contains(keywords, w.name) {
			return w.name
		}
	}
	return ""
}

// Value returns an argument or a flag's value as its Parse made it, or the zero value if it was not given.
func Value[T any](c *Call, name string) (value T) {
	for _, w := range c.own() {
		if w.name == name && w.arg != nil {
			value = w.value.(T)
		}
	}
	return value
}

// String returns the command with its keywords in full and its secrets hidden,
// behind the names of the modes that lead to it.
func (c *Call) String() string {
	text := c.spelt(false)
	for s := c.scope; s.parent != nil && !s.Sealed; s = s.parent {
		text = s.Name + " " + text
	}
	return text
}

func (c *Call) spelt(withModes bool) string {
	words := c.own()
	if withModes {
		words = c.taken
	}
	spelt := make([]string, len(words))
	for i, w := range words {
		switch {
		case w.arg == nil:
			spelt[i] = w.name
		case w.arg.Secret:
			spelt[i] = mask
		default:
			spelt[i] = Quote(w.word.text)
		}
	}
	return strings.Join(spelt, " ")
}

// conceal returns the line as it was typed, but for its secrets.
func (c *Call) conceal(line string) string {
	for _, w := range slices.Backward(c.taken) {
		if w.arg != nil && w.arg.Secret {
			line = line[:w.word.start] + mask + line[w.word.end:]
		}
	}
	return line
}

// Warnf tells the user of something that does not stop the command.
func (c *Call) Warnf(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); c.out.warned != nil {
		c.out.warned(warning)
	} else {
		c.out.warn("warning: " + warning)
	}
}

// Warner is a Result that carries warnings. The shell gives them before it shows the result.
type Warner interface{ Warnings() []string }

// Show writes a result while the command goes on: through its pipes, but past the pager.
func (c *Call) Show(result Result) error {
	p := c.pipes
	p.noMore = true
	return c.out.show(c, result, p)
}

// Interactive reports whether someone is there to answer a question.
func (c *Call) Interactive() bool { return c.out.console != nil }

// Checking reports whether the batch is only being checked.
func (c *Call) Checking() bool { return c.out.checking }

// ErrNoTerminal is the answer to a question in a batch.
var ErrNoTerminal = errors.New("a batch asks no questions")

// Ask asks for a line of text.
func (c *Call) Ask(prompt string) (string, error) {
	if !c.Interactive() {
		return "", ErrNoTerminal
	}
	answer, err := c.out.console.Ask(c.ctx, prompt)
	return answer, unanswered(err)
}

// Secret asks for text that is not echoed.
func (c *Call) Secret(prompt string) (string, error) {
	if !c.Interactive() {
		return "", ErrNoTerminal
	}
	answer, err := c.out.console.AskSecret(c.ctx, prompt)
	return answer, unanswered(err)
}

// ErrDeclined is what Confirm returns when the user says no.
var ErrDeclined = errors.New("nothing was changed")

// Confirm says what is about to happen and asks whether to go on. A batch goes on unasked.
func (c *Call) Confirm(consequence string) error {
	if !c.Interactive() {
		return nil
	}
	c.out.warn(consequence)
	answer, err := c.out.console.Ask(c.ctx, "Go on? [y/N] ")
	if answer = strings.TrimSpace(answer); err == nil && (answer == "" || !hasPrefixFold("yes", answer)) {
		return ErrDeclined
	}
	return unanswered(err)
}
