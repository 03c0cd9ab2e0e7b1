package commands

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strconv"

	"isrsh/internal/emulator/hardware"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/internal/inspect/explain"
	"isrsh/shell"
)

var (
	levelArg = numberArg("SL", "A service level", 0, 15)
	pkeyArg  = shell.Arg{Name: "PKEY", Help: "A P_Key, such as 0x8012; by default one that both have", Parse: func(text string) (any, error) {
		key, err := strconv.ParseUint(text, 0, 16)
		if err != nil || key&^mad.FullMember == 0 {
			return nil, fmt.Errorf("%.40q is no P_Key from 0x0001 to 0x7fff, with or without the bit 0x8000", text)
		}
		return int(key), nil
	}}
	gbpsArg = shell.Arg{Name: "GBPS", Help: "The most that a flow wants, in Gb/s; by default all it can get", Parse: func(text string) (any, error) {
		gbps, err := strconv.ParseFloat(text, 64)
		if err != nil || !(gbps >= 0.000001 && gbps <= 10000) {
			return nil, fmt.Errorf("%.40q is no rate from 0.000001 to 10000 Gb/s", text)
		}
		return gbps, nil
	}}
	mtuArg = shell.Arg{Name: "MTU", Help: "256, 512, 1024, 2048 or 4096 bytes; by default the most that the path takes", Parse: func(text string) (any, error) {
		for mtu := mad.MTU(1); mtu <= mad.MTU4096; mtu++ {
			if text == strconv.Itoa(mtu.Bytes()) {
				return mtu, nil
			}
		}
		return nil, fmt.Errorf("%.40q is none of 256, 512, 1024, 2048 and 4096", text)
	}}
)

func trafficCommands() []*shell.Command {
	const options = " [sl SL] [pkey PKEY] [mtu MTU]"
	host := func(name, what string) shell.Arg {
		return directory(emulated).node(name, what, (*topology.Node).IsHost)
	}
	args := []shell.Arg{host("SOURCE", "The sender, or a range of them"), host("DESTINATION", "The receiver"), levelArg, pkeyArg, mtuArg, gbpsArg}
	return list(
		action("traffic add SOURCE DESTINATION"+options+" [gbps GBPS]", "Start a flow, or one on each rail of hosts with several adapters", addFlows, args...),
		action("traffic pattern shift [DISTANCE]"+options+" [gbps GBPS]", "Let each host send to the one so many further, by default half way round", startPattern,
			append(args[2:], numberArg("DISTANCE", "In the order of the hosts' names", 1, topology.MaxNodes))...),
		action("traffic pattern random|all-to-all"+options+" [gbps GBPS]", "Let each host send to one other at random, or to all", startPattern, args[2:]...),
		action("traffic send SOURCE DESTINATION BYTES"+options, "Send so many bytes, once", sendOnce,
			append(args[:5:5], numberArg("BYTES", "How many", 1, math.MaxInt32))...),
		query("traffic show [NODES]", "Show each flow's modelled rate, or where it is lost", showTraffic, host("NODES", "Only the flows from or to these")),
		action("traffic clear", "Stop all flows", func(c call) (shell.Result, error) {
			return nil, c.Device.Emulator.ChangeTraffic(c.Device.Names(), func(f *hardware.Network, _ *naming.Directory) error {
				f.ClearFlows()
				return nil
			})
		}),
	)
}

func (c call) flow(from, to topology.End) hardware.Flow {
	return hardware.Flow{
		From: from, To: to, SL: uint8(c.number("SL")), PKey: uint16(c.number("PKEY")),
		MTU: shell.Value[mad.MTU](c.Call, "MTU"), Mbps: 1000 * shell.Value[float64](c.Call, "GBPS"),
	}
}

// onFlows passes the flows from SOURCE to DESTINATION to change.
func (c call) onFlows(change func(*hardware.Network, *naming.Directory, []hardware.Flow) error) error {
	return c.Device.Emulator.ChangeTraffic(c.Device.Names(), func(f *hardware.Network, names *naming.Directory) error {
		sources, err := names.ResolveAll(c.text("SOURCE"))
		if err != nil {
			return err
		}
		destination, err := names.ResolveHost(c.text("DESTINATION"))
		if err != nil {
			return err
		}
		var flows []hardware.Flow
		for _, pair := range railsTo(names, sources, destination) {
			from, to := pair[0], pair[1]
			if from == to || names.Graph.Nodes[from.Node].IsSwitch() || names.Graph.Nodes[to.Node].IsSwitch() {
				return errors.New("a flow runs between two ports of hosts")
			}
			flows = append(flows, c.flow(from, to))
		}
		return change(f, names, flows)
	})
}

// railsTo pairs the adapters of each sending host with those of the receiver.
func railsTo(names *naming.Directory, sources, destination []topology.End) (pairs [][2]topology.End) {
	for len(sources) > 0 {
		host, count := names.HostName(sources[0].Node), 1
		for host != "" && count < len(sources) && names.HostName(sources[count].Node) == host {
			count++
		}
		pairs, sources = append(pairs, names.Pairs(sources[:count], destination)...), sources[count:]
	}
	return pairs
}

func addFlows(c call) (shell.Result, error) {
	return nil, c.onFlows(func(f *hardware.Network, _ *naming.Directory, flows []hardware.Flow) error {
		return f.AddFlows(flows...)
	})
}

func sendOnce(c call) (shell.Result, error) {
	return nil, c.onFlows(func(f *hardware.Network, names *naming.Directory, flows []hardware.Flow) error {
		for _, flow := range flows {
			if status := f.Transfer(flow, uint64(c.number("BYTES"))); status.Loss != "" {
				return fmt.Errorf("lost at %s: %s", names.Port(status.LostAt), status.Loss)
			}
		}
		return nil
	})
}

func startPattern(c call) (shell.Result, error) {
	return nil, c.Device.Emulator.ChangeTraffic(c.Device.Names(), func(f *hardware.Network, names *naming.Directory) error {
		hosts := names.HostsByName()
		n, distance := len(hosts), c.number("DISTANCE")
		switch {
		case n < 2:
			return errors.New("the fabric has no two hosts")
		case c.Has("all-to-all") && n*(n-1) > hardware.MaxFlows:
			return fmt.Errorf("%d hosts make %d flows, and the limit is %d", n, n*(n-1), hardware.MaxFlows)
		case distance >= n:
			return fmt.Errorf("with %d hosts the distance is 1 to %d", n, n-1)
		case c.Has("random"):
			// A shuffled ring gives each host one to send to and one to hear from, the same each time.
			rand.New(rand.NewPCG(1, 1)).Shuffle(n, func(i, j int) { hosts[i], hosts[j] = hosts[j], hosts[i] })
			distance = 1
		case distance == 0:
			distance = n / 2
		}
		first, last := distance, distance
		if c.Has("all-to-all") {
			first, last = 1, n-1
		}
		var flows []hardware.Flow
		for i, from := range hosts {
			for step := first; step <= last; step++ {
				flows = append(flows, c.flow(from, hosts[(i+step)%n]))
			}
		}
		return f.AddFlows(flows...)
	})
}

func showTraffic(c call) (shell.Result, error) {
	type row struct {
		Source      string  `json:"source"`
		Destination string  `json:"destination"`
		SL          uint8   `json:"sl"`
		VL          uint8   `json:"vl"`
		PKey        string  `json:"pkey"`
		Gbps        float64 `json:"modelled_gbps"`
		Lost        string  `json:"lost,omitempty"`
	}
	var rows []row
	total, lost := 0.0, 0
	flows, names := c.Device.Emulator.Hardware().Flows(), emulated(c.login)
	only, err := c.narrow(names, c.text("NODES"))
	if err != nil {
		return nil, err
	}
	for _, flow := range flows {
		if !only.has(flow.From.Node) && !only.has(flow.To.Node) {
			continue
		}
		r := row{explain.Host(names, flow.From), explain.Host(names, flow.To), flow.SL, flow.VL, fmt.Sprintf("0x%04x", flow.Key), math.Round(flow.DeliveredMbps*1000) / 1e6, ""}
		if total += r.Gbps; flow.Loss != "" {
			r.Lost, lost = fmt.Sprintf("at %s: %s", names.Port(flow.LostAt), flow.Loss), lost+1
		}
		rows = append(rows, r)
	}
	listing := table(rows, "Source\tDestination\tSL\tVL\tP_Key\tGb/s\tLost", "No traffic"+only.of()+" is running.", func(r row) []any {
		if r.Lost != "" {
			return []any{r.Source, r.Destination, r.SL, "-", r.PKey, "0.000", r.Lost}
		}
		return []any{r.Source, r.Destination, r.SL, r.VL, r.PKey, fmt.Sprintf("%.3f", r.Gbps)}
	})
	return show(listing, func(w io.Writer) {
		if listing.WriteText(w); len(rows) > 0 {
			fmt.Fprintf(w, "%s, %d lost, %.3f Gb/s in all. Rates are modelled.\n", count(len(rows), "flow"), lost, total)
		}
	}), only.absent
}
