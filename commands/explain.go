package commands

import (
	"fmt"

	"isrsh/internal/config/settings"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
	"isrsh/internal/inspect/diag"
	"isrsh/internal/inspect/explain"
	"isrsh/shell"
)

func explainCommands() []*shell.Command {
	return list(query("path explain SOURCE DESTINATION [sl SL] [pkey PKEY]", "Follow a path both ways, and say why it fails or is slow", func(c call) (shell.Result, error) {
		f, err := c.scan()
		if err != nil {
			return nil, err
		}
		explanation, err := c.explainPath(f, c.text("SOURCE"), c.text("DESTINATION"))
		if err != nil {
			return nil, err
		}
		return explanation, explanation.Err()
	}, nodeArg("SOURCE", "One end"), nodeArg("DESTINATION", "The other end"), levelArg, pkeyArg))
}

// explainPath takes SL and PKEY from the command.
func (c call) explainPath(f view.Fabric, source, destination string) (*explain.Explanation, error) {
	var ends [2]topology.End
	for i, name := range []string{source, destination} {
		var err error
		if ends[i], err = f.Resolve(name); err == nil {
			continue
		}
		if explanation := c.explainAbsent(f, name); explanation != nil {
			return explanation, nil
		}
		return nil, err
	}
	if ends[0] == ends[1] {
		return nil, fmt.Errorf("both ends are %s", f.Port(ends[0]))
	}
	return explain.Path(c.Context(), c.question(f, ends[0], ends[1]))
}

func (c call) question(f view.Fabric, from, to topology.End) explain.Question {
	question := explain.Question{
		Fabric: f, SA: diag.SA{Client: c.Device.Client}, From: from, To: to, SL: -1, PKey: uint16(c.number("PKEY")),
		Switch: explain.Switch{Config: c.Device.Config.Config(), Manages: c.manages(), Observes: c.Device.Observes(), Emulates: c.Device.Emulator != nil},
	}
	// Without the key a tenant's SL and groups stay hidden; another master may not share it.
	if c.manages() {
		question.SA.Key = settings.TrustedKey(c.Device.Config.Config())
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
		if end, err := wiring.Resolve(name); err == nil {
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
