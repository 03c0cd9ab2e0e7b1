package commands

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"isrsh/internal/config/settings"
	"isrsh/internal/emulator/hardware"
	"isrsh/internal/emulator/hostping"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/internal/inspect/explain"
	"isrsh/shell"
)

func rdmaPingCommands() []*shell.Command {
	const options = " [count COUNT] [size BYTES] [sl SL] [pkey PKEY]"
	args := []shell.Arg{numberArg("COUNT", "How many pings, by default 10", 1, 100_000), numberArg("BYTES", "The payload, by default 100", 1, 1<<20), levelArg, pkeyArg}
	host := func(name, what string) shell.Arg {
		return directory(emulated).node(name, what, (*topology.Node).IsHost)
	}
	return list(
		query("rdma-ping SOURCE DESTINATION"+options+" [via DEVICE DEVICE2]", "Ping between two emulated hosts by RDMA read and write, on each of their rails", pingHosts,
			append(args[:4:4], host("SOURCE", "The client"), host("DESTINATION", "The server"),
				shell.Arg{Name: "DEVICE", Help: "Of the client's adapters only this one, such as mlx5_1 or ib1"}, shell.Arg{Name: "DEVICE2", Help: "The same for the server"})...),
		query("rdma-ping all [nodes NODES] [rack RACK] [partition NAME]"+options, "Ping all pairs of emulated hosts, and group the failures by cause", pingAll,
			append(args[:4:4], host("NODES", "Only these, such as gpu[001-064]"), rackArg("RACK", "Only the hosts in a rack"), partitionArg)...),
	)
}

// pinging is one run of rdma-ping on the emulated fabric.
type pinging struct {
	call
	hostping.Options
	hardware *hardware.Network
	names    *naming.Directory
	// scanned is put off until a failure needs explaining.
	scanned func() (view.Fabric, error)
}

func (c call) pinging() (*pinging, error) {
	if c.Device.Emulator == nil {
		return nil, fmt.Errorf("the hosts of this fabric (%s) are not emulated by this switch; rdma-ping ADDRESS pings from this host, and isrsh clusterping between others",
			c.Device.FabricLabel())
	}
	p := &pinging{c, hostping.Options{Count: cmp.Or(c.number("COUNT"), 10), Size: cmp.Or(c.number("BYTES"), 100), SL: -1, PKey: uint16(c.number("PKEY"))},
		c.Device.Emulator.Hardware(), emulated(c.login), sync.OnceValues(c.scan)}
	p.NamesKey = settings.PathPolicyApplies(c.Device.Config.Config())
	if c.Has("SL") {
		p.SL = c.number("SL")
	}
	return p, nil
}

// why asks path explain. Where that finds no fault that stops unicast packets, the hosts' own experience has to do.
func (p *pinging) why(from, to topology.End, loss hardware.Loss, at topology.End) (cause, remedy string) {
	if loss == hardware.Spoiled {
		return fmt.Sprintf("errors on the link from %s spoil the packets", p.names.Link(at)), "reseat or replace that cable"
	}
	f, err := p.scanned()
	if err != nil {
		return string(loss), ""
	}
	ends := [2]topology.End{from, to}
	for i, end := range ends {
		var present bool
		if ends[i], present = f.ResolveGUID(p.names.Graph.Port(end).GUID); !present {
			why := p.Device.Emulator.WhyCutOff(f, p.names, end)
			return why.Cause, why.Remedy
		}
	}
	question := p.question(f, ends[0], ends[1])
	question.PKey = p.PKey
	if explanation, err := explain.Path(p.Context(), question); err == nil {
		if finding := explanation.UnicastFault(); finding != nil {
			return finding.Cause, finding.Remedy
		}
	}
	if loss == hostping.NoManager {
		return string(loss), question.Switch.StartManager()
	}
	return fmt.Sprintf("%s, at %s", loss, p.names.Port(at)), ""
}

type pingReport struct {
	Source      string `json:"source"`
	Destination string `json:"destination"`
	SL          uint8  `json:"sl"`
	PKey        string `json:"pkey"`
	MTU         int    `json:"mtu"`
	Size        int    `json:"size"`
	Sent        int    `json:"sent"`
	Received    int    `json:"received"`
	Retransmits int    `json:"retransmits"`
	// Microseconds has 0 for a ping that was lost.
	Microseconds []float64 `json:"modelled_microseconds"`
	Cause        string    `json:"cause"`
	Remedy       string    `json:"remedy"`
}

// ping fails only if it is interrupted; a ping that is lost has a cause.
func (p *pinging) ping(ends [2]topology.End) (pingReport, error) {
	var r hostping.Result
	if err := hostping.From(p.Context(), p.hardware, ends[0], ends[1:], p.Options, func(_ int, result *hostping.Result) { r = *result }); err != nil {
		return pingReport{}, err
	}
	report := pingReport{
		Source: explain.Host(p.names, ends[0]), Destination: explain.Host(p.names, ends[1]), SL: r.Path.SL, PKey: fmt.Sprintf("0x%04x", r.Path.PKey),
		Size: p.Size, Sent: p.Count, Received: r.Received, Retransmits: r.Retransmits, Microseconds: []float64{},
	}
	for _, took := range r.Times {
		report.MTU, report.Microseconds = r.Path.MTU.Value.Bytes(), append(report.Microseconds, float64(took)/float64(time.Microsecond))
	}
	if r.Loss != "" {
		report.Cause, report.Remedy = p.why(ends[0], ends[1], r.Loss, r.At)
	}
	return report, nil
}

func (r pingReport) WriteText(w io.Writer) {
	fmt.Fprintf(w, "RDMA PING %s from %s: %d bytes", r.Destination, r.Source, r.Size)
	if r.MTU > 0 && r.Source != r.Destination {
		fmt.Fprintf(w, ", SL %d, P_Key %s, MTU %d", r.SL, r.PKey, r.MTU)
	}
	fmt.Fprintln(w)
	sum, times := 0.0, slices.DeleteFunc(slices.Clone(r.Microseconds), func(took float64) bool { return took == 0 })
	for i, took := range r.Microseconds {
		if sum += took; took > 0 {
			fmt.Fprintf(w, "%d bytes from %s: seq=%d time=%.2f us\n", r.Size, r.Destination, i+1, took)
		} else if r.Received > 0 {
			fmt.Fprintf(w, "no reply from %s: seq=%d\n", r.Destination, i+1)
		}
	}
	fmt.Fprintf(w, "--- %s rdma-ping statistics ---\n%d pings sent, %d received, %.4g%% loss", r.Destination, r.Sent, r.Received, 100*float64(r.Sent-r.Received)/float64(r.Sent))
	if r.Retransmits > 0 && r.Received > 0 {
		fmt.Fprintf(w, ", %s sent again", count(r.Retransmits, "packet"))
	}
	if fmt.Fprintln(w); len(times) > 0 {
		fmt.Fprintf(w, "rtt min/avg/max = %.2f/%.2f/%.2f us (modelled)\n", slices.Min(times), sum/float64(len(times)), slices.Max(times))
	}
	if r.Cause != "" {
		fmt.Fprintln(w, "Cause:", r.Cause)
	}
	if r.Remedy != "" {
		fmt.Fprintln(w, "To mend it:", r.Remedy)
	}
}
