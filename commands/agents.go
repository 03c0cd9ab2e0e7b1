package commands

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"isrsh/internal/emulator/hardware"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
	"isrsh/shell"
	"isrsh/sm"
)

// refusable are the attributes that an agent can be made to refuse, by smpquery's names.
var refusable = map[string]mad.Attr{
	"nodedesc": mad.AttrNodeDescription, "nodeinfo": mad.AttrNodeInfo, "switchinfo": mad.AttrSwitchInfo, "guidinfo": mad.AttrGUIDInfo,
	"portinfo": mad.AttrPortInfo, "pkeys": mad.AttrPKeyTable, "sl2vl": mad.AttrSLToVL, "vlarb": mad.AttrVLArbitration,
	"lft": mad.AttrLinearTable, "mft": mad.AttrMulticastTable,
}

var emulatedNodes = directory(emulated).node("NODES", "A node, a range such as node[001-064], or all", anyNode)

func agentCommands() []*shell.Command {
	const maxDelayMS, maxBuffer, maxLoss = 10_000, 64, 50
	attributes := slices.Sorted(maps.Keys(refusable))
	return list(
		action("agent delay NODES MILLISECONDS", "Let nodes answer management datagrams late", onAgents(func(c call, fault *hardware.AgentFault) {
			fault.Delay = time.Duration(c.number("MILLISECONDS")) * time.Millisecond
		}), emulatedNodes, numberArg("MILLISECONDS", "How late", 0, maxDelayMS)).since(1),
		action("agent buffer NODES COUNT", "Let nodes drop the SMPs that come while so many are unanswered, as a small VL15 buffer does", onAgents(func(c call, fault *hardware.AgentFault) {
			fault.Buffer = c.number("COUNT")
		}), emulatedNodes, numberArg("COUNT", "How many fit, or 0 for any number", 0, maxBuffer)).since(1),
		action("agent refuse NODES "+strings.Join(attributes, "|")+" [PORT]", "Let nodes answer an attribute with an error; portinfo also for one port", refuse(attributes),
			emulatedNodes, portArg("PORT", 0)).since(1),
		action("agent reset NODES", "Make nodes' agents sound again", onAgents(func(_ call, fault *hardware.AgentFault) {
			*fault = hardware.AgentFault{}
		}), emulatedNodes).since(1),
		query("agent show", "List the agents that fall short, and the loss of datagrams", showAgents).since(1),
		action("loss set PERCENT [seed SEED]", "Lose a share of all management datagrams, each way", setLoss,
			numberArg("PERCENT", "How many of a hundred", 0, maxLoss), numberArg("SEED", "Which ones", 0, math.MaxInt32)).since(1),
	)
}

// namedNodes resolves NODES, where "all" stands for those that are wanted, unless a node is called so.
func (c call) namedNodes(names *naming.Directory, wanted func(*topology.Node) bool) (nodes []int, err error) {
	ends, err := names.ResolveAll(c.text("NODES"))
	for _, end := range ends {
		nodes = append(nodes, end.Node)
	}
	if err == nil || !strings.EqualFold(c.text("NODES"), "all") {
		return nodes, err
	}
	for node := range names.Graph.Nodes {
		if wanted(&names.Graph.Nodes[node]) {
			nodes = append(nodes, node)
		}
	}
	return nodes, nil
}

// onAgents asks for no sweep, as a real agent's fault sends no trap; only a reset has the manager look again.
func onAgents(change func(call, *hardware.AgentFault)) handler {
	return func(c call) (shell.Result, error) {
		apply := func() error {
			return c.Device.Emulator.Change(c.Device.Names(), false, func(f *hardware.Network, names *naming.Directory) error {
				nodes, err := c.namedNodes(names, anyNode)
				if err != nil {
					return err
				}
				for _, node := range nodes {
					f.ChangeAgent(node, func(fault *hardware.AgentFault) { change(c, fault) })
				}
				return nil
			})
		}
		if c.Has("reset") {
			return nil, c.settle(sm.Rediscover, apply)
		}
		return nil, apply()
	}
}

func refuse(attributes []string) handler {
	return func(c call) (shell.Result, error) {
		refusal := hardware.Refusal{Attr: refusable[c.Choice(attributes...)], Port: hardware.AnyPort}
		if c.Has("PORT") {
			if refusal.Attr != mad.AttrPortInfo {
				return nil, errors.New("only portinfo can be refused for one port")
			}
			var err error
			if refusal.Port, err = c.refusedPort(); err != nil {
				return nil, err
			}
		}
		return onAgents(func(_ call, fault *hardware.AgentFault) {
			if !slices.Contains(fault.Refused, refusal) {
				fault.Refused = append(fault.Refused, refusal)
			}
		})(c)
	}
}

// refusedPort returns the number of PORT, which must be the same on all NODES.
func (c call) refusedPort() (number int, err error) {
	label, is := c.label("PORT")
	if !is {
		return c.number("PORT"), nil
	}
	names := emulated(c.login)
	nodes, err := c.namedNodes(names, (*topology.Node).IsSwitch)
	for i, node := range nodes {
		end, err := names.ResolveLabel(node, label)
		if err != nil {
			return 0, err
		}
		if i > 0 && int(end.Port) != number {
			return 0, fmt.Errorf("%s is not the same port on all of these: name one switch", label)
		}
		number = int(end.Port)
	}
	return number, err
}

func setLoss(c call) (shell.Result, error) {
	return nil, c.Device.Emulator.Change(c.Device.Names(), false, func(f *hardware.Network, _ *naming.Directory) error {
		f.SetLoss(c.number("PERCENT"), uint64(c.number("SEED")))
		return nil
	})
}

type faultyAgent struct {
	Node    string   `json:"node"`
	DelayMS int64    `json:"delay_ms"`
	Buffer  int      `json:"buffer"`
	Refused []string `json:"refused"`
}

func showAgents(c call) (shell.Result, error) {
	faults, names, agents := c.Device.Emulator.Hardware().Faults(), emulated(c.login), []faultyAgent{}
	for _, node := range slices.Sorted(maps.Keys(faults.Agents)) {
		fault := faults.Agents[node]
		agent := faultyAgent{names.Formal().Name(node), fault.Delay.Milliseconds(), fault.Buffer, []string{}}
		for _, refusal := range fault.Refused {
			agent.Refused = append(agent.Refused, refusalText(refusal))
		}
		agents = append(agents, agent)
	}
	return show(map[string]any{"loss_percent": faults.LossPercent, "agents": agents}, func(w io.Writer) {
		fmt.Fprintf(w, "Management datagrams lost each way: %d%%\n", faults.LossPercent)
		table(agents, "Node\tDelay (ms)\tBuffer\tRefuses", "All agents are sound.", func(a faultyAgent) []any {
			var buffer any = a.Buffer
			if a.Buffer == 0 {
				buffer = "any"
			}
			return []any{a.Node, a.DelayMS, buffer, strings.Join(a.Refused, ", ")}
		}).WriteText(w)
	}), nil
}

func refusalText(refusal hardware.Refusal) (text string) {
	for name, attr := range refusable {
		if attr == refusal.Attr {
			text = name
		}
	}
	if refusal.Port != hardware.AnyPort {
		text += fmt.Sprintf(" %d", refusal.Port)
	}
	return text
}
