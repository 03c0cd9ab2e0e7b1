package commands

import (
	"context"
	"encoding"
	"fmt"
	"path"
	"strconv"

	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/shell"
)

func numberArg(name, help string, least, most int) shell.Arg {
	return shell.Arg{Name: name, Help: fmt.Sprintf("%s, %d to %d", help, least, most), Parse: func(text string) (any, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < least || n > most {
			return nil, fmt.Errorf("%.40q is not a number from %d to %d", text, least, most)
		}
		return n, nil
	}}
}

// typedArg is an argument whose type reads itself from text.
func typedArg[T any, P interface {
	*T
	encoding.TextUnmarshaler
}](name, help string, values ...string) shell.Arg {
	return shell.Arg{Name: name, Help: help, Values: func(*shell.Session, string) []string { return values },
		Parse: func(text string) (any, error) {
			var value T
			err := P(&value).UnmarshalText([]byte(text))
			return value, err
		}}
}

func fileArg(help string) shell.Arg {
	return shell.Arg{Name: "FILE", Help: help, Values: func(s *shell.Session, prefix string) []string {
		folder, _ := path.Split(prefix)
		names, _ := s.Data.(*login).Files.List(folder + ".")
		for i := range names {
			names[i] = folder + names[i]
		}
		return names
	}}
}

var folderArg = shell.Arg{Name: "DIR", Help: "The folder to write", Values: fileArg("").Values}

// directory finds the names that Tab offers; it returns nil if there are none.
type directory func(*login) *naming.Directory

// discovered has the nodes that can be reached.
func discovered(l *login) *naming.Directory {
	f, _ := l.Device.RecentView(context.Background())
	return f.Directory
}

func (find directory) values(list func(*naming.Directory) []string) func(*shell.Session, string) []string {
	return func(s *shell.Session, _ string) []string {
		if names := find(s.Data.(*login)); names != nil {
			return list(names)
		}
		return nil
	}
}

func anyNode(*topology.Node) bool { return true }

const nodeForms = "a name, a description, a LID or a 0x GUID"

func (find directory) node(name, what string, wanted func(*topology.Node) bool) shell.Arg {
	return shell.Arg{Name: name, Help: what + ": " + nodeForms,
		Values: find.values(func(names *naming.Directory) []string { return names.Handles(wanted) })}
}

func nodeArg(name, what string) shell.Arg { return directory(discovered).node(name, what, anyNode) }

func switchArg(name, what string) shell.Arg {
	return directory(discovered).node(name, what, (*topology.Node).IsSwitch)
}

// portSyntax names a port in one of two ways. Suffix tells two ports of a command apart.
func portSyntax(suffix string) string {
	return fmt.Sprintf("(PANEL%[1]s|NODE%[1]s PORT%[1]s)", suffix)
}

func (find directory) port(suffix string) []shell.Arg {
	return []shell.Arg{
		{Name: "PANEL" + suffix, Help: "A port by its front-panel label, such as L3/P14", Values: find.values((*naming.Directory).Panels),
			Parse: func(text string) (any, error) {
				if !naming.IsPanel(text) {
					return nil, fmt.Errorf("%.40q is no front-panel label such as L3/P14", text)
				}
				return text, nil
			}},
		find.node("NODE"+suffix, "A node", anyNode),
		portArg("PORT"+suffix, 1),
	}
}

// port returns the port that portSyntax names.
func (c call) port(names *naming.Directory, suffix string) (topology.End, error) {
	if c.Has("PANEL" + suffix) {
		return names.ResolvePanel(c.text("PANEL" + suffix))
	}
	end, err := names.Resolve(c.text("NODE" + suffix))
	if err != nil {
		return end, err
	}
	return c.portOf(names, end.Node, "PORT"+suffix)
}

// portArg is a port's number, or as a string its front label.
func portArg(name string, least int) shell.Arg {
	arg := numberArg(name, "The chip's port number", least, topology.MaxPorts)
	parseNumber := arg.Parse
	arg.Help, arg.Parse = arg.Help+", or a front label such as 1/12/2", func(text string) (any, error) {
		if naming.IsLabel(text) {
			return text, nil
		}
		return parseNumber(text)
	}
	return arg
}

// label returns an argument made by portArg, if it is a front label.
func (c call) label(arg string) (string, bool) {
	label, is := shell.Value[any](c.Call, arg).(string)
	return label, is
}

// portOf returns the port of a node that an argument made by portArg names.
func (c call) portOf(names *naming.Directory, node int, arg string) (topology.End, error) {
	if label, is := c.label(arg); is {
		return names.ResolveLabel(node, label)
	}
	return names.CheckPort(node, c.number(arg))
}

// labelledPort returns the number of the port with a label on the node at ADDRESS.
func (c call) labelledPort(label string) (uint8, error) {
	f, err := c.fabric()
	if err != nil {
		return 0, err
	}
	end, err := c.resolve(f, c.text("ADDRESS"))
	if err == nil {
		end, err = f.ResolveLabel(end.Node, label)
	}
	return end.Port, err
}
