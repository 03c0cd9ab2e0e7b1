package shell

import (
	"fmt"
	"slices"
	"strings"
)

// thread is one way of reading the words so far.
type thread struct {
	scope *scope
	rule  *rule
	at    *node
	used  uint32
	// pending is a flag whose value comes next.
	pending *Flag
	taken   *taken
}

// taken is a word that a thread has read, linked to the one before.
type taken struct {
	before *taken
	word   word
	// name is the keyword in full, the flag or the argument's name.
	name  string
	arg   *Arg
	value any
	// entered marks the last word of a mode's name.
	entered bool
}

// option is a word that a thread could take next, or its end.
type option struct {
	thread
	node *node
}

func (s *scope) threads(before *taken) []thread {
	threads := make([]thread, len(s.rules))
	for i, r := range s.rules {
		threads[i] = thread{scope: s, rule: r, at: r.start, taken: before}
	}
	return threads
}

// threadsFor leaves out the rules that cannot start with a word, which is nearly all.
func (s *scope) threadsFor(first word) (threads []thread) {
	for _, r := range s.rules {
		fits := false
		r.start.reach(0, func(n *node, _ uint32) { fits = fits || n.keyword == "" || hasPrefixFold(n.keyword, first.text) })
		if fits {
			threads = append(threads, thread{scope: s, rule: r, at: r.start})
		}
	}
	return threads
}

// optionsOf lists all that may come next, in the modes that the threads name too.
func optionsOf(threads []thread) []option {
	options := make([]option, 0, len(threads))
	for _, t := range threads {
		if t.pending != nil {
			options = append(options, option{t, &node{arg: t.pending.Value}})
			continue
		}
		t.at.reach(t.used, func(n *node, used uint32) {
			t.used = used
			options = append(options, option{t, n})
			if below := t.rule.enters; n.ends && below != nil && !below.Sealed {
				name := *t.taken
				name.entered = true
				// What steers the session makes no sense in a mode that is only visited.
				inside := slices.DeleteFunc(below.threads(&name), func(t thread) bool { return slices.Contains(navigation, t.rule.Command) })
				options = append(options, optionsOf(inside)...)
			}
		})
	}
	return options
}

func (o option) take(w word, value any) thread {
	t, record := o.thread, &taken{before: o.taken, word: w, name: o.node.keyword, arg: o.node.arg, value: value}
	switch t.taken = record; {
	case t.pending != nil:
		record.name, t.pending = t.pending.name(), nil
	case record.arg != nil:
		record.name, t.at = record.arg.Name, o.node.next[0]
	default:
		t.at = o.node.next[0]
	}
	return t
}

func (f *Flag) name() string {
	if f.Short != "" {
		return f.Short
	}
	return f.Long
}

func hasPrefixFold(text, prefix string) bool {
	return len(prefix) <= len(text) && strings.EqualFold(text[:len(prefix)], prefix)
}

// advance reads one more word. A keyword in full wins over all else; one cut
// short goes before an argument.
func advance(threads []thread, w word) ([]thread, *mismatch) {
	if next, isFlag := advanceFlag(threads, w); isFlag {
		if len(next) == 0 {
			return nil, &mismatch{kind: unknownFlag, word: w, threads: threads}
		}
		return next, nil
	}
	options := optionsOf(threads)
	keywords, meanings := advanceKeyword(options, w)
	if len(meanings) == 1 && len(meanings[0]) == len(w.text) {
		return keywords, nil
	}
	var values []thread
	var refusal error
	for _, o := range options {
		if o.node.arg != nil {
			value, err := o.node.arg.parse(w)
			if err == nil {
				values = append(values, o.take(w, value))
			} else if refusal == nil {
				refusal = err
			}
		}
	}
	switch {
	case len(meanings) == 1:
		return append(keywords, values...), nil
	case len(values) > 0:
		return values, nil
	case len(meanings) > 1:
		return nil, &mismatch{kind: ambiguous, word: w, threads: threads, meanings: meanings}
	case refusal != nil:
		return nil, &mismatch{kind: badValue, word: w, threads: threads, cause: refusal}
	default:
		return nil, &mismatch{kind: unknownWord, word: w, threads: threads}
	}
}

// advanceKeyword reads w as a keyword, and lists those that it may stand for.
func advanceKeyword(options []option, w word) (next []thread, meanings []string) {
	if w.quoted {
		return nil, nil
	}
	newest := 0
	for _, o := range options {
		newest = max(newest, o.rule.Generation)
	}
	for generation := 0; generation <= newest && len(meanings) != 1; generation++ {
		meanings = meaningsOf(options, w, generation)
	}
	for _, o := range options {
		if containsFold(meanings, o.node.keyword) {
			next = append(next, o.take(w, nil))
		}
	}
	return next, meanings
}

// meaningsOf lists the keywords up to a generation that w may stand for. A keyword in full is of every generation.
// A hidden spelling never makes a visible one ambiguous, nor does "end": "en" is "enable" to every administrator.
func meaningsOf(options []option, w word, generation int) (meanings []string) {
	for _, eligible := range []func(option) bool{
		func(o option) bool { return len(o.node.keyword) == len(w.text) },
		func(o option) bool {
			return o.rule.Generation <= generation && !o.rule.Hidden && o.rule.Command != endCommand
		},
		func(o option) bool { return o.rule.Generation <= generation && !o.rule.Hidden },
		func(o option) bool { return o.rule.Generation <= generation && !o.atFirstWord() },
	} {
		for _, o := range options {
			keyword := o.node.keyword
			if hasPrefixFold(keyword, w.text) && eligible(o) && !containsFold(meanings, keyword) {
				meanings = append(meanings, keyword)
			}
		}
		if len(meanings) > 0 {
			break
		}
	}
	return meanings
}

func containsFold(words []string, word string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return strings.EqualFold(w, word) })
}

func (t thread) atFirstWord() bool { return t.taken == nil || t.taken.entered }

func (a *Arg) parse(w word) (value any, err error) {
	defer func() {
		if fault := recover(); fault != nil {
			err = fmt.Errorf("internal error in reading %s: %v", a.Name, fault)
		}
	}()
	switch {
	case a.Secret && w.text == mask && !w.quoted:
		return nil, errMaskTyped
	case a.Parse == nil:
		return w.text, nil
	default:
		return a.Parse(w.text)
	}
}

// advanceFlag reads w as a flag if it looks like one and the command has any.
func advanceFlag(threads []thread, w word) (next []thread, isFlag bool) {
	if w.quoted || len(w.text) < 2 || w.text[0] != '-' {
		return nil, false
	}
	for _, t := range threads {
		if t.at == t.rule.start || t.pending != nil {
			continue
		}
		isFlag = isFlag || len(t.rule.Flags) > 0
		if i := slices.IndexFunc(t.rule.Flags, func(f Flag) bool { return w.text == f.Short || w.text == f.Long }); i >= 0 {
			flag := &t.rule.Flags[i]
			if t.taken = (&taken{before: t.taken, word: w, name: flag.name()}); flag.Value != nil {
				t.pending = flag
			}
			next = append(next, t)
		}
	}
	return next, isFlag
}

// follow reads words from the start of a mode.
func (s *scope) follow(words []word) ([]thread, *mismatch) {
	if len(words) == 0 {
		return s.threads(nil), nil
	}
	threads := s.threadsFor(words[0])
	for i, w := range words {
		next, miss := advance(threads, w)
		if miss != nil {
			if i == 0 {
				miss.threads = s.threads(nil) // any of them may be suggested
			}
			return nil, miss
		}
		threads = next
	}
	return threads, nil
}

// match finds the command that words spell.
func (s *scope) match(words []word) (thread, *mismatch) {
	threads, miss := s.follow(words)
	if miss != nil {
		return thread{}, miss
	}
	for _, o := range optionsOf(threads) {
		if o.node.ends {
			return o.thread, nil
		}
	}
	end := words[len(words)-1].end + 1
	return thread{}, &mismatch{kind: incomplete, word: word{start: end, end: end}, threads: threads}
}
