package commands

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"isrsh/internal/port/umad"
	"isrsh/internal/rdma/rping"
	"isrsh/shell"
)

func rdmaDeviceCommands() []*shell.Command {
	return list(
		query("rdma devices show", "Show this host's RDMA devices: ports, network interfaces and counters", showRDMADevices),
		query("rdma-ping ADDRESS [count COUNT] [size BYTES] [port NUMBER]", "Ping an rping server through this host's real RDMA device", pingAddress,
			shell.Arg{Name: "ADDRESS", Help: "The IP address or host name of a real rping server", Parse: parseRDMAAddress},
			numberArg("COUNT", "How many pings", 1, rping.MaxCount),
			numberArg("BYTES", "The size of a ping", 1, rping.MaxSize),
			numberArg("NUMBER", "The server's port", 1, 65535)),
	)
}

func showRDMADevices(call) (shell.Result, error) {
	ports := umad.Ports()
	if ports == nil {
		return nil, errors.New("this host has no RDMA device: /sys/class/infiniband lists none")
	}
	return show(ports, func(w io.Writer) {
		for _, p := range ports {
			fmt.Fprintf(w, "%s port %d\n", p.Device, p.Port)
			line := func(label, value string) { fmt.Fprintf(w, "    %-20s%s\n", label, cmp.Or(value, "none")) }
			line("link layer", p.LinkLayer)
			line("state", p.State+", "+p.PhysicalState)
			line("rate", p.Rate)
			if p.LID != 0 {
				line("LID", fmt.Sprint(p.LID))
			}
			line("network interfaces", strings.Join(p.Interfaces, " "))
			line("character devices", strings.Join(p.CharDevices, " "))
			line("counters", fmt.Sprint(len(p.Counters)))
			for _, name := range slices.Sorted(maps.Keys(p.Counters)) {
				fmt.Fprintf(w, "        %-35s %d\n", name, p.Counters[name])
			}
		}
	}), nil
}

var rdmaHostName = regexp.MustCompile(`^\w[\w.-]{0,252}$`)

func parseRDMAAddress(text string) (any, error) {
	if _, err := netip.ParseAddr(text); err != nil && (!rdmaHostName.MatchString(text) || strings.EqualFold(text, "all")) {
		return nil, fmt.Errorf("%.40q is no IP address or host name", text)
	}
	return text, nil
}

func pingAddress(c call) (shell.Result, error) {
	address := c.text("ADDRESS")
	if c.Device.Emulator != nil {
		if f, err := c.fabric(); err == nil {
			if _, err := f.ResolveHost(address); err == nil {
				return nil, fmt.Errorf("%s is a node of the emulated fabric, so give two nodes: rdma-ping SRC DST", address)
			}
		}
	}
	o, err := rping.Options{Address: address, Count: c.number("COUNT"), Size: c.number("BYTES"), Port: c.number("NUMBER")}.ForClient()
	if err != nil {
		return nil, err
	}
	measured, err := rping.Ping(c.Context(), o)
	if measured.Sent == 0 {
		return nil, err
	}
	return show(struct {
		Address string `json:"address"`
		Port    int    `json:"port"`
		Size    int    `json:"size"`
		rping.Result
	}{o.Address, o.Port, o.Size, measured}, func(w io.Writer) {
		rping.WriteHeading(w, o)
		for i, took := range measured.Times {
			rping.WriteReply(w, o, i+1, took)
		}
		measured.WriteSummary(w, o)
	}), err
}
