package shell

import (
	"maps"
	"slices"
)

// Shell is a compiled tree of modes. It never changes, so all sessions share it.
type Shell struct {
	root *scope
	// secretive has the keywords and flags behind which a secret may stand.
	secretive []string
}

// scope is a compiled mode.
type scope struct {
	*Mode
	parent   *scope
	children []*scope
	rules    []*rule
	words    map[string]string
}

// New compiles a tree. It refuses one in which two commands take the same words.
func New(root *Mode) (*Shell, error) {
	top, err := newScope(root, nil)
	if err != nil {
		return nil, err
	}
	return &Shell{top, secretiveWords(top)}, nil
}

func newScope(mode *Mode, parent *scope) (*scope, error) {
	s := &scope{Mode: mode, parent: parent, words: map[string]string{"terminal": "Settings of this terminal"}}
	if parent != nil {
		maps.Copy(s.words, parent.words)
	}
	maps.Copy(s.words, mode.Words)
	for _, command := range slices.Concat(mode.Commands, builtins) {
		r, err := compile(command)
		if err != nil {
			return nil, err
		}
		r.builtin = slices.Contains(builtins, command)
		s.rules = append(s.rules, r)
	}
	for _, below := range mode.Modes {
		r, err := compile(&Command{Syntax: below.Name, Help: below.Help, Generation: below.Generation})
		if err == nil {
			r.enters, err = newScope(below, s)
		}
		if err != nil {
			return nil, err
		}
		s.rules, s.children = append(s.rules, r), append(s.children, r.enters)
	}
	return s, s.checkAmbiguity()
}

func (s *scope) walk(visit func(*scope)) {
	visit(s)
	for _, child := range s.children {
		child.walk(visit)
	}
}

// below reports whether s lies under other in the tree.
func (s *scope) below(other *scope) bool {
	return s.parent != nil && (s.parent == other || s.parent.below(other))
}

// path returns the names of the modes that lead to one of its rules, each with a space behind it. A builtin needs none.
func (s *scope) path(r *rule) (names string) {
	for ; s.parent != nil && !s.Sealed && !r.builtin; s = s.parent {
		names = s.Name + " " + names
	}
	return names
}

// Builtins returns the commands that every mode has, for a manual to list.
func Builtins() []*Command { return slices.Clone(builtins) }
