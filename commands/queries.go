package commands

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"isrsh/internal/ib/mad"
	"isrsh/internal/inspect/diag"
	"isrsh/shell"
)

func queryCommands() (commands []*shell.Command) {
	address, port := nodeArg("ADDRESS", "A node"), portArg("PORT", 0)
	onward := shell.Arg{Name: "ROUTE", Help: "With -c, the directed route onward, such as 0,1,4", Parse: func(text string) (any, error) {
		if !strings.Contains(text, ",") {
			return nil, fmt.Errorf("%.40q is neither a port number nor a directed route", text)
		}
		return mad.ParsePath(text)
	}}
	flags := withAddressFlags(shell.Flag{Short: "-c", Long: "--combined", Help: "Go to a LID, and from there by a directed route"})
	for _, operation := range diag.Operations {
		for i, name := range operation.Names {
			d := query("smpquery "+name+" ADDRESS [ROUTE] [PORT]", operation.Help, ask(operation.Run), address, onward, port).flags(flags...)
			d.Hidden = i > 0
			commands = append(commands, d.Command)
		}
	}
	return append(commands, list(
		query("madstat N ADDRESS", "Show a node's NodeInfo", ask(diag.MadstatNode), address).from(attested),
		query("madstat P ADDRESS [PORT]", "Show a port's PortInfo", ask(diag.MadstatPort), address, port).from(attested),
		query("sminfo [ADDRESS]", "Ask a subnet manager, by default the master, about itself", managerInfo, address).flags(addressFlags...),
	)...)
}

// ask makes a handler of a utility that asks one node.
func ask(utility func(context.Context, diag.Query) (diag.Result, error)) handler {
	return func(c call) (shell.Result, error) {
		to, err := c.target("ADDRESS")
		if err != nil {
			return nil, err
		}
		q := diag.Query{Client: c.Device.Client, Route: to.route, Port: int(to.port), Names: c.Device.Names()}
		if label, is := c.label("PORT"); is {
			if c.Has("ROUTE") {
				return nil, errors.New("behind a route onward, give the port's number")
			}
			port, err := c.labelledPort(label)
			if err != nil {
				return nil, err
			}
			q.Port = int(port)
		} else if c.Has("PORT") {
			q.Port = c.number("PORT")
		}
		if c.Has("ROUTE") {
			if q.Route, err = c.onward(q.Route, shell.Value[mad.Path](c.Call, "ROUTE")); err != nil {
				return nil, err
			}
		}
		return utility(c.Context(), q)
	}
}

// onward makes a mixed route.
func (c call) onward(route mad.Route, path mad.Path) (mad.Route, error) {
	if route.LID == 0 {
		return route, errors.New("a route onward must start from a LID")
	}
	var own mad.PortInfo
	err := c.Device.Client.Get(c.Context(), mad.Route{}, mad.AttrPortInfo, 0, &own)
	return mad.Route{LID: route.LID, Path: path, ReturnLID: own.LID}, err
}

func managerInfo(c call) (shell.Result, error) {
	to, err := c.target("ADDRESS")
	if err == nil && !c.Has("ADDRESS") {
		to.route.LID, err = diag.MasterLID(c.Context(), c.Device.Client)
	}
	if err != nil {
		return nil, err
	}
	return diag.SMInfo(c.Context(), c.Device.Client, to.route)
}
