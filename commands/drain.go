package commands

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/view"
	"isrsh/internal/inspect/drain"
	"isrsh/internal/inspect/pull"
	"isrsh/shell"
)

func drainCommands() []*shell.Command {
	panel := directory(discovered).port("")[0]
	ports := []shell.Arg{panel, nodeArg("NODE", "A node"), portsArg}
	switches := switchArg("NODES", "Switches such as spine[01-02], a board such as S1, or a chassis")
	return list(
		setting("port drain (PANEL|NODE PORTS)", "Move all routes off links between switches, before someone pulls them", drainPorts, ports...),
		setting("port undrain (PANEL|NODE PORTS)", "Let routes use drained links again", undrainPorts, ports...),
		setting("switch drain NODES [force]", "Move all routes between hosts off switches; with force also off one that has hosts", drainSwitches, switches).since(1),
		setting("switch undrain NODES", "Let routes use drained switches again", undrainSwitches, switches).since(1),
		query("pull check (PANEL|NODE [PORTS])", "Say whether cables, a board or a switch can be pulled now, whom that cuts off and what it costs", checkPull,
			panel, nodeArg("NODE", "A node; without PORTS also a hostlist, a board such as S1, or a chassis"), portsArg).since(1),
	)
}

// units looks up a hostlist that may also name Voltaire's boards and chassis.
func units(names *naming.Directory, text string) (nodes []int, absent []string, err error) {
	s, err := names.Select(text)
	for _, end := range s.Ends {
		nodes = append(nodes, end.Node)
	}
	for _, name := range s.Absent {
		if chips := names.Chips(name); chips != nil {
			nodes = append(nodes, chips...)
		} else {
			absent = append(absent, name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(nodes))), absent, err
}

func drainPorts(c call) (shell.Result, error) {
	f, err := c.fabric()
	if err != nil {
		return nil, err
	}
	ends, absent, err := c.portsOrAbsent(f)
	if err != nil {
		return nil, err
	}
	sockets := absent
	for _, end := range ends {
		sockets = append(sockets, settings.Socket{Node: f.Graph.Nodes[end.Node].GUID, Port: end.Port})
	}
	edits := make([]config.Edit, len(sockets))
	for i, socket := range sockets {
		if edits[i], err = settings.Drained.Set(socket, true); err != nil {
			return nil, err
		}
	}
	if c.repeats(edits) {
		return nil, c.change(edits...)
	}
	if err := drain.CheckLinks(f.Directory, c.config(), ends); err != nil {
		return nil, err
	}
	return nil, c.change(edits...)
}

func undrainPorts(c call) (shell.Result, error) {
	f, err := c.fabric()
	if err != nil {
		return nil, err
	}
	sockets, err := c.sockets(f)
	if err != nil {
		return nil, err
	}
	var edits []config.Edit
	whole := ""
	for _, socket := range sockets {
		if _, drained := settings.Drained.Get(c.config(), socket); drained {
			edits = append(edits, settings.Drained.Delete(socket))
		}
		if end, present := socket.In(f.Graph); present && settings.IsDrainedSwitch(c.config(), socket.Node) {
			whole = fmt.Sprintf("all of %s is drained, until utilities switch undrain %s", f.Name(end.Node), shell.Quote(f.Handle(end.Node)))
		}
	}
	if edits == nil {
		return nil, errors.New(cmp.Or(whole, "that link is not drained; routing show lists those that are"))
	}
	if whole != "" {
		c.Warnf("%s", whole)
	}
	return nil, c.change(edits...)
}

func drainSwitches(c call) (shell.Result, error) {
	f, err := c.fabric()
	if err != nil {
		return nil, err
	}
	nodes, absent, err := units(f.Directory, c.text("NODES"))
	if err != nil {
		return nil, err
	}
	var guids []mad.GUID
	for _, name := range absent {
		away, err := c.absentSwitches(f, name)
		if err != nil {
			return nil, err
		}
		guids = append(guids, away...)
	}
	for _, node := range nodes {
		guids = append(guids, f.Graph.Nodes[node].GUID)
	}
	guids = append(guids, c.drainedAway(f)...)
	how := settings.PlainDrain
	if c.Has("force") {
		how = settings.ForcedDrain
	}
	edits := make([]config.Edit, len(guids))
	for i, guid := range guids {
		if edits[i], err = settings.DrainedSwitches.Set(guid, how); err != nil {
			return nil, err
		}
	}
	if c.repeats(edits) {
		return nil, c.change(edits...)
	}
	if err := drain.CheckSwitches(f.Directory, c.config(), nodes, c.Has("force")); err != nil {
		return nil, fmt.Errorf("%w; nothing was drained", err)
	}
	for _, name := range absent {
		c.Warnf("%s is not in the fabric now; it is drained when it comes", name)
	}
	return nil, c.change(edits...)
}

// drainedAway returns, for a line of a file, the drained chips that NODES stands for while they are away, as of a board or a director.
func (c call) drainedAway(f view.Fabric) (guids []mad.GUID) {
	if c.draft == nil {
		return nil
	}
	known := c.known(f.Directory)
	nodes, _, _ := units(known, c.text("NODES")) // a successor makes the name ambiguous, and is then meant alone
	for _, node := range nodes {
		guid := known.Graph.Nodes[node].GUID
		if _, present := f.Graph.Find(guid); !present && settings.IsDrainedSwitch(c.draft.from, guid) {
			guids = append(guids, guid)
		}
	}
	return guids
}

// absentSwitches goes by a GUID, a given name, or what is known of nodes that are away.
func (c call) absentSwitches(f view.Fabric, name string) (guids []mad.GUID, err error) {
	known := c.known(f.Directory)
	nodes, _, _ := units(known, name) // what is ambiguous is refused below
	for _, node := range nodes {
		if !known.Graph.Nodes[node].IsSwitch() {
			return nil, fmt.Errorf("%s is no switch", name)
		}
		guids = append(guids, known.Graph.Nodes[node].GUID)
	}
	if guids != nil {
		return guids, nil
	}
	guid, err := c.guidOf(known, name)
	if err != nil {
		return nil, c.explainAbsence(f.Refuse([]string{name}))
	}
	return []mad.GUID{guid}, nil
}

// undrainSwitches looks also among the drained switches that are away, whose name a successor may have by now.
func undrainSwitches(c call) (shell.Result, error) {
	f, err := c.fabric()
	if err != nil {
		return nil, err
	}
	names, err := f.Expand(c.text("NODES"))
	if err != nil {
		return nil, err
	}
	known, drained := cmp.Or(emulated(c.login), f.Directory), drain.Switches(f.Directory, c.config(), c.Device.Events.Alarms())
	var edits []config.Edit
	for _, name := range names {
		nodes, _, err := units(f.Directory, name)
		if err != nil {
			return nil, err
		}
		away, _, _ := units(known, name) // a successor makes the name ambiguous here
		before := len(edits)
		for _, s := range drained {
			node, _ := f.Graph.Find(s.GUID)
			remembered, isKnown := known.Graph.Find(s.GUID)
			if s.Present && slices.Contains(nodes, node) || !s.Present && (s.IsCalled(name) || isKnown && slices.Contains(away, remembered)) {
				edits = append(edits, settings.DrainedSwitches.Delete(s.GUID))
			}
		}
		if len(edits) == before && nodes == nil && away == nil {
			return nil, fmt.Errorf("%w; %s", f.Refuse([]string{name}), listDrained(drained))
		}
	}
	if edits == nil {
		return nil, fmt.Errorf("%s is not drained; %s", c.text("NODES"), listDrained(drained))
	}
	return nil, c.change(edits...)
}

func listDrained(switches []drain.Switch) string {
	if len(switches) == 0 {
		return "no switch is drained as a whole"
	}
	const most = 8
	var words []string
	for _, s := range switches[:min(len(switches), most)] {
		words = append(words, s.String())
	}
	if len(switches) > most {
		words = append(words, "and more, which routing show lists")
	}
	return "drained are: " + strings.Join(words, "; ")
}

func checkPull(c call) (shell.Result, error) {
	f, err := c.scan()
	if err != nil {
		return nil, err
	}
	d := c.Device
	q := pull.Question{Client: d.Client, Fabric: f, Config: d.Config.Config(), Manager: d.Manager.Snapshot(), Live: d.IsLive()}
	q.Twin = d.Emulator != nil && d.Emulator.IsTwin()
	if c.Has("PANEL") || c.Has(portsArg.Name) {
		q.Ports, err = c.ports(f.Directory)
	} else {
		var absent []string
		if q.Nodes, absent, err = units(f.Directory, c.text("NODE")); absent != nil {
			err = f.Refuse(absent)
		}
	}
	if err != nil {
		return nil, c.explainAbsence(err)
	}
	answer, err := pull.Check(c.Context(), q)
	if err != nil {
		return nil, err
	}
	return answer, answer.Err()
}
