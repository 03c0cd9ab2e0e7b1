package commands

import (
	"fmt"
	"math"
	"strconv"

	"isrsh/internal/emulator/hardware"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/shell"
)

func faultCommands() []*shell.Command {
	const maxPerSecond = 1e9
	with := func(arg shell.Arg) []shell.Arg { return append(directory(emulated).port(""), counterArg, arg) }
	rate := shell.Arg{Name: "RATE", Help: "How many each second, such as 0.5; 0 ends it", Parse: func(text string) (any, error) {
		rate, err := strconv.ParseFloat(text, 64)
		if err != nil || !(rate >= 0 && rate <= maxPerSecond) {
			return nil, fmt.Errorf("%.40q is no rate from 0 to %.0f a second", text, maxPerSecond)
		}
		return rate, nil
	}}
	return list(
		action("counter add "+portSyntax("")+" COUNTER N", "Add to a port's counter", onPortTraffic(func(c call, f *hardware.Network, e topology.End) error {
			return f.Count(e, c.counter(), uint64(c.number("N")))
		}), with(numberArg("N", "How many", 1, math.MaxInt/1024))...),
		action("errors set "+portSyntax("")+" COUNTER RATE", "Let a port count errors for as long as its link is up", onPortTraffic(func(c call, f *hardware.Network, e topology.End) error {
			return f.SetErrors(e, c.counter(), shell.Value[float64](c.Call, "RATE"))
		}), with(rate)...),
	)
}

func onPortTraffic(change func(call, *hardware.Network, topology.End) error) handler {
	return noticed(func(c call) (shell.Result, error) {
		return nil, c.Device.Emulator.ChangeTraffic(c.Device.Names(), func(f *hardware.Network, names *naming.Directory) error {
			end, err := c.port(names, "")
			if err != nil {
				return err
			}
			return atPort(names, end, change(c, f, end))
		})
	})
}
