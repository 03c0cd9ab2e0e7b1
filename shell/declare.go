// Package shell is a modal command shell in the style of network equipment.
// Commands are declared once; parsing, help and completion follow from that.
// It knows nothing of what the commands do, and runs over any reader and
// writer, any number of times at once.
package shell

import "io"

// Mode is a set of commands with a prompt of its own.
type Mode struct {
	// Name is the word or words that enter the mode from its parent.
	Name, Help string
	// Prompt follows the session's name, as "(config)# " does.
	Prompt string
	// Sealed modes cannot be given a command behind their name.
	Sealed bool
	// Configures marks the mode that Ctrl-Z leaves, with all below it.
	Configures bool
	// Generation is that of the mode's name, as for a Command.
	Generation int
	// Enter, if set, may refuse entry, also for a single command.
	Enter func(*Call) error

	Commands []*Command
	Modes    []*Mode
	// Words explains the keywords that lead on to several commands, here and in the modes below.
	Words map[string]string
	// Groups shortens the answer to a question mark on an empty line: the keywords under each title are only named.
	Groups map[string][]string
	// Hints, in the top mode, has advice for words that start a command of other shells but none of this one.
	Hints map[string]string
}

// Command is one command. Its Syntax is made of
//
//	keyword    matched in any letter case, by any unique prefix
//	NAME       one of Args
//	a|b        either word
//	(a B|c)    either sequence
//	[a B]      optional; neighbours that start with a keyword may come in any order
type Command struct {
	Syntax, Help string
	Args         []Arg
	Flags        []Flag
	// Hidden commands are second spellings, left out of help and completion.
	Hidden bool
	// Rehearsed commands run even in a batch that is only checked, since they
	// change nothing but the session.
	Rehearsed bool
	// Generation counts the releases before the command was added. A keyword cut short
	// keeps the one meaning that it had among the commands of an earlier generation.
	Generation int
	// Tag is for the application.
	Tag any
	// Run may return both a result and an error, as a check that found a fault does.
	Run func(*Call) (Result, error)
}

// Arg is a typed argument.
type Arg struct {
	Name, Help string
	// Parse may be nil for plain text. It must need nothing but the text.
	Parse func(text string) (any, error)
	// Values, if set, lists what Tab offers for a word that starts with prefix.
	Values func(s *Session, prefix string) []string
	// Secret values stay out of history, echoes and errors.
	Secret bool
	// repeats lets the argument be given any number of times.
	repeats bool
}

// Flag is an option in the style of Unix tools. It may stand anywhere behind a
// command's first word, and its letter case counts.
type Flag struct {
	// Short and Long include their dashes. Calls know the flag by Short, if it has one.
	Short, Long, Help string
	// Value is nil for a flag that takes none.
	Value *Arg
}

// Result is what a command has to show. As JSON it is whatever encoding/json makes of it.
type Result interface{ WriteText(w io.Writer) }
