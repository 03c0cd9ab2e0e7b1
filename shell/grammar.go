package shell

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// node is a point in a command's syntax. It takes a keyword or an argument,
// ends the command, or merely branches.
type node struct {
	keyword string
	arg     *Arg
	ends    bool
	// once is the bit of a group that may be passed a single time.
	once uint32
	next []*node
}

// maxGroups is how many bits once has.
const maxGroups = 32

// rule is a compiled command.
type rule struct {
	*Command
	start *node
	// enters is set for the rule that is a mode's name.
	enters *scope
	// builtin marks a command that every mode has.
	builtin bool
}

// syntaxParser builds nodes back to front: each part is made a function that
// takes what follows it and returns where it starts.
type syntaxParser struct {
	command *Command
	tokens  []string
	groups  int
}

type part func(follow *node) *node

var punctuation = strings.NewReplacer("[", " [ ", "]", " ] ", "(", " ( ", ")", " ) ")

func compile(c *Command) (*rule, error) {
	p := &syntaxParser{command: c}
	// Right inside parentheses a bar parts sequences; elsewhere it joins single words.
	var open []string
	for token := range strings.FieldsSeq(punctuation.Replace(c.Syntax)) {
		switch token {
		case "(", "[":
			open = append(open, token)
		case ")", "]":
			open = open[:max(len(open)-1, 0)]
		}
		if len(open) > 0 && open[len(open)-1] == "(" {
			token = strings.ReplaceAll(token, "|", " | ")
		}
		p.tokens = append(p.tokens, strings.Fields(token)...)
	}
	whole, err := p.sequence()
	switch {
	case err != nil:
	case len(p.tokens) > 0:
		err = fmt.Errorf("%q is out of place", p.peek())
	case strings.TrimSpace(c.Syntax) == "":
		err = errors.New("it is empty")
	case p.groups > maxGroups:
		err = fmt.Errorf("it has more than %d optional parts", maxGroups)
	}
	if err != nil {
		return nil, fmt.Errorf("syntax %q: %w", c.Syntax, err)
	}
	return &rule{Command: c, start: whole(&node{ends: true})}, nil
}

func (p *syntaxParser) peek() string {
	if len(p.tokens) == 0 {
		return ""
	}
	return p.tokens[0]
}

func (p *syntaxParser) take(token string) bool {
	found := p.peek() == token
	if found {
		p.tokens = p.tokens[1:]
	}
	return found
}

func (p *syntaxParser) sequence() (part, error) {
	var parts []part
	for !slices.Contains([]string{"", "]", ")", "|"}, p.peek()) {
		parse := p.words
		switch p.peek() {
		case "[":
			parse = p.options
		case "(":
			parse = p.alternatives
		}
		next, err := parse()
		if err != nil {
			return nil, err
		}
		parts = append(parts, next)
	}
	return func(follow *node) *node {
		for _, part := range slices.Backward(parts) {
			follow = part(follow)
		}
		return follow
	}, nil
}

func (c *Command) argument(name string) *Arg {
	if i := slices.IndexFunc(c.Args, func(a Arg) bool { return a.Name == name }); i >= 0 {
		return &c.Args[i]
	}
	return nil
}

func (p *syntaxParser) words() (part, error) {
	choices := strings.Split(p.peek(), "|")
	p.tokens = p.tokens[1:]
	return func(follow *node) *node {
		fork := &node{}
		for _, word := range choices {
			n := &node{arg: p.command.argument(word), next: []*node{follow}}
			if n.arg == nil {
				n.keyword = word
			} else if n.arg.repeats {
				n.next[0] = &node{next: []*node{n, follow}}
			}
			fork.next = append(fork.next, n)
		}
		return fork
	}, nil
}

func (p *syntaxParser) alternatives() (part, error) {
	var choices []part
	for p.take("("); ; {
		choice, err := p.sequence()
		if err != nil {
			return nil, err
		}
		if choices = append(choices, choice); !p.take("|") {
			break
		}
	}
	if !p.take(")") {
		return nil, fmt.Errorf("%q is missing", ")")
	}
	return func(follow *node) *node {
		fork := &node{}
		for _, choice := range choices {
			fork.next = append(fork.next, choice(follow))
		}
		return fork
	}, nil
}

// options reads one optional group, and with it the neighbours that may swap places with it.
func (p *syntaxParser) options() (part, error) {
	startsWithKeyword := func() bool { return p.peek() == "[" && len(p.tokens) > 1 && p.command.argument(p.tokens[1]) == nil }
	var groups []part
	var bits []uint32
	for more := true; more; {
		free := startsWithKeyword()
		p.take("[")
		bits = append(bits, 1<<p.groups)
		p.groups++
		group, err := p.sequence()
		if err != nil {
			return nil, err
		}
		if !p.take("]") {
			return nil, fmt.Errorf("%q is missing", "]")
		}
		groups, more = append(groups, group), free && startsWithKeyword()
	}
	return func(follow *node) *node {
		hub := &node{}
		for i, group := range groups {
			hub.next = append(hub.next, &node{once: bits[i], next: []*node{group(hub)}})
		}
		hub.next = append(hub.next, follow)
		return hub
	}, nil
}

// reach calls visit for each node that takes a word or ends the command and
// that can be reached from n without taking one. Used has the groups already passed.
func (n *node) reach(used uint32, visit func(n *node, used uint32)) {
	switch {
	case n.keyword != "" || n.arg != nil || n.ends:
		visit(n, used)
	case used&n.once == 0:
		for _, next := range n.next {
			next.reach(used|n.once, visit)
		}
	}
}
