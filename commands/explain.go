package commands

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"isrsh/internal/config/settings"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/pathpolicy"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/internal/inspect/diag"
	"isrsh/internal/inspect/explain"
	"isrsh/internal/manager/pathqos"
	"isrsh/shell"
)

func explainCommands() []*shell.Command {
	return list(query("path explain SOURCE DESTINATION [sl SL] [pkey PKEY] [service-id ID] [qos-class CLASS]", "Follow a path both ways, and say why it fails or is slow", explainPaths,
		nodeArg("SOURCE", "One end"), nodeArg("DESTINATION", "The other end"), levelArg, pkeyArg, serviceArg, numberArg("CLASS", "The QoS class that the source states", 0, pathpolicy.MaxClass)))
}

var serviceArg = shell.Arg{Name: "ID", Help: "The service ID that the source asks for, such as 0x10603db for Lustre",
	Parse: func(text string) (any, error) { return pathpolicy.ParseServiceID(text) }}

// railVerdict is the verdict on one pair of two hosts' adapters.
type railVerdict struct {
	From    string        `json:"from"`
	To      string        `json:"to"`
	Verdict explain.Check `json:"verdict"`
	word    string
}

// explainPaths follows every rail between hosts of several adapters, since one sound rail says nothing of the others. It shows the worst.
func explainPaths(c call) (shell.Result, error) {
	f, err := c.scan()
	if err != nil {
		return nil, err
	}
	names := cmp.Or(emulated(c.login), f.Directory)
	pairs := c.rails(f, names)
	if pairs == nil {
		explanation, err := c.explainPath(f, c.text("SOURCE"), c.text("DESTINATION"))
		if err != nil {
			return nil, err
		}
		return explanation, explanation.Err()
	}
	var all struct {
		*explain.Explanation
		Pairs []railVerdict `json:"pairs"`
	}
	worst := -1
	for _, pair := range pairs {
		e, err := c.explainRail(f, names, pair)
		if err != nil {
			return nil, err
		}
		harm := 0
		if e.Err() != nil {
			harm = 2
		} else if e.Verdict.Fault != nil {
			harm = 1
		}
		if harm > worst {
			all.Explanation, worst = e, harm
		}
		all.Pairs = append(all.Pairs, railVerdict{explain.Host(names, pair[0]), explain.Host(names, pair[1]), e.Verdict, []string{"ok", "slow", "fails"}[harm]})
	}
	return show(all, func(w io.Writer) {
		table(all.Pairs, "From\tTo\tPath", "", func(r railVerdict) []any {
			if r.Verdict.Fault != nil {
				return []any{r.From, r.To, r.word + ": " + r.Verdict.Fault.Cause}
			}
			return []any{r.From, r.To, r.word}
		}).WriteText(w)
		fmt.Fprintf(w, "\nThe %s of these in full:\n", map[bool]string{true: "first", false: "worst"}[worst == 0])
		all.WriteText(w)
	}), all.Err()
}

// rails pairs the adapters of SOURCE and DESTINATION in names. It returns nil unless one of them is a host of several.
func (c call) rails(f view.Fabric, names *naming.Directory) [][2]topology.End {
	var sides [2][]topology.End
	for i, text := range []string{c.text("SOURCE"), c.text("DESTINATION")} {
		sides[i], _ = names.ResolveHost(text) // the caller's own look-up says what is wrong
		// Only the fabric knows the LIDs of now.
		if end, err := f.Resolve(text); err == nil && len(sides[i]) < 2 {
			if known, found := names.ResolveGUID(f.Graph.EndPort(end).GUID); found {
				sides[i] = []topology.End{known}
			}
		}
	}
	c.warnOfLostAdapters(names, narrowedTo(names, slices.Concat(sides[:]...)...).nodes)
	if sides[0] == nil || sides[1] == nil || len(sides[0])+len(sides[1]) == 2 {
		return nil
	}
	return names.Pairs(sides[0], sides[1])
}

func (c call) explainRail(f view.Fabric, names *naming.Directory, pair [2]topology.End) (*explain.Explanation, error) {
	for i, end := range pair {
		var present bool
		if pair[i], present = f.ResolveGUID(names.Graph.EndPort(end).GUID); present {
			continue
		}
		if c.Device.Emulator == nil {
			return nil, fmt.Errorf("%s has no GUID", names.Port(end))
		}
		return explain.Absent(c.Device.Emulator.WhyCutOff(f, names, end)), nil
	}
	return c.explainBetween(f, pair)
}

// explainPath takes the SL and the like from the command.
func (c call) explainPath(f view.Fabric, source, destination string) (*explain.Explanation, error) {
	var ends [2]topology.End
	for i, name := range []string{source, destination} {
		// A host of several adapters gets here only if the other end is unknown.
		found, err := f.ResolveHost(name)
		if err == nil {
			ends[i] = found[0]
			continue
		}
		if explanation := c.explainAbsent(f, name); explanation != nil {
			return explanation, nil
		}
		return nil, err
	}
	return c.explainBetween(f, ends)
}

func (c call) explainBetween(f view.Fabric, ends [2]topology.End) (*explain.Explanation, error) {
	if ends[0] == ends[1] {
		return nil, fmt.Errorf("both ends are %s", f.Port(ends[0]))
	}
	question := c.question(f, ends[0], ends[1])
	question.Query = pathpolicy.Query{Service: shell.Value[uint64](c.Call, "ID"), HasService: c.Has("ID"), Class: uint16(c.number("CLASS")), HasClass: c.Has("CLASS")}
	return explain.Path(c.Context(), question)
}

func (c call) question(f view.Fabric, from, to topology.End) explain.Question {
	question := explain.Question{
		Fabric: f, SA: diag.SA{Client: c.Device.Client}, From: from, To: to, SL: -1, PKey: uint16(c.number("PKEY")),
		Switch: explain.Switch{Config: c.Device.Config.Config(), Manages: c.manages(), Observes: c.Device.Observes(), Emulates: c.Device.Emulator != nil},
	}
	if e := c.Device.Emulator; e != nil && e.IsTwin() {
		question.Twin = e.Survey()
	}
	// Without the key a tenant's SL and groups stay hidden; another master may not share it.
	if c.manages() {
		question.SA.Key = settings.TrustedKey(question.Switch.Config)
		if now := question.Switch.Config; settings.PathPolicyApplies(now) {
			question.Policy = pathqos.InForce(f.Subnet, now, c.Device.NamesUnder(now))
		}
	}
	if c.Has("SL") {
		question.SL = c.number("SL")
	}
	return question
}

// manages reports whether the settings of this switch are those in force.
func (c call) manages() bool { return c.Device.Manager.Snapshot().Subnet != nil }

// explainAbsent returns nil unless the name is that of a node which is known, but cannot be reached.
func (c call) explainAbsent(f view.Fabric, name string) *explain.Explanation {
	if wiring := emulated(c.login); wiring != nil {
		if ends, err := wiring.ResolveHost(name); err == nil {
			end := ends[0]
			if _, present := f.ResolveGUID(wiring.Graph.EndPort(end).GUID); !present {
				return explain.Absent(c.Device.Emulator.WhyCutOff(f, wiring, end))
			}
		}
		return nil
	}
	if last, found := c.Device.Events.LastLinkDown(name); found {
		return explain.Absent(explain.LinkWentDown(name, last, c.when(last.Time)))
	}
	return nil
}
