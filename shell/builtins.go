package shell

import (
	"fmt"
	"io"
	"slices"
	"strconv"
)

// navigation are the builtins that move the session.
var navigation = []*Command{
	{Syntax: "exit", Help: "Go up one mode; at the top, close the session", Rehearsed: true, Run: func(c *Call) (Result, error) {
		if s := c.Session; s.scope.parent == nil {
			s.closed = true
		} else {
			s.moveTo(s.scope.parent)
		}
		return nil, nil
	}},
	endCommand,
}

var endCommand = &Command{Syntax: "end", Help: "Close the session, from any mode; after configure terminal, only leave the configuration", Rehearsed: true, Run: func(c *Call) (Result, error) {
	s := c.Session
	visit := s.visit
	if visit == nil {
		s.closed = true
		return nil, nil
	}
	s.moveTo(visit.from)
	if visit.atEnd != nil {
		visit.atEnd(c)
	}
	return nil, nil
}}

const longestPage = 512

var builtins = slices.Concat(navigation, []*Command{
	{Syntax: "help [WORD...]", Help: "List this mode's commands and the editing keys, or search the commands of all modes", Args: []Arg{searchArg}, Run: help},
	{Syntax: "history", Help: "List the commands typed in this session", Run: func(c *Call) (Result, error) {
		return append(historyList{}, c.Session.history...), nil
	}},
	{
		Syntax: "terminal length LINES", Help: "Pause output after so many lines; 0 for never",
		Args: []Arg{{Name: "LINES", Help: fmt.Sprintf("0 to %d", longestPage), Parse: func(text string) (any, error) {
			lines, err := strconv.Atoi(text)
			if err != nil || lines < 0 || lines > longestPage {
				return nil, fmt.Errorf("%q is not a number from 0 to %d", text, longestPage)
			}
			return lines, nil
		}}},
		Run: func(c *Call) (Result, error) {
			c.Session.pageLength = Value[int](c, "LINES")
			return nil, nil
		},
	},
})

type historyList []string

func (h historyList) WriteText(w io.Writer) {
	for i, line := range h {
		fmt.Fprintf(w, "%4d  %s\n", i+1, line)
	}
}
