package commands

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
	"isrsh/internal/inspect/lanes"
	"isrsh/qos"
	"isrsh/shell"
)

// dropVL is the lane on which a port discards data.
const dropVL = mad.ManagementVL

func qosCommands() []*shell.Command {
	all, class := settings.QoSClasses[0], " ["+strings.Join(portClasses(), "|")+"]"
	sl, vl := boundedArg("SL", "A service level", all.SLToVL.Index.Bounds), boundedArg("VL", "A virtual lane, of which 15 drops the packets", all.SLToVL.Value.Bounds)
	const modeHelp, showHelp = "Write the QoS tables to every port, or go back to neutral ones", "Show whether QoS is enabled, and each SL's share of a full link"
	return list(
		setting("qos enable|disable", modeHelp, setQoSMode),
		setting("enable|disable", modeHelp, setQoSMode).hidden(),
		public("qos show", showHelp, showQoS),
		public("show", showHelp, showQoS).hidden(),
		setting("sl2vl set SL VL"+class, "Give a service level its lane, on all ports or on one class", setLane, sl, vl),
		setting("sl2vl delete SL"+class, "Take back an sl2vl set", func(c call) (shell.Result, error) {
			if _, isSet := c.qosRules().SLToVL.Get(c.config(), c.number("SL")); !isSet {
				return nil, fmt.Errorf("SL %d has no VL set for %s ports", c.number("SL"), c.qosRules().Class)
			}
			return nil, c.change(c.qosRules().SLToVL.Delete(c.number("SL")))
		}, sl),
		public("sl2vl show", "Show the lane of each service level", showLanes),
		setting("vlarb high|low set TABLE"+class, "Set an arbitration table, VL:WEIGHT,..., on all ports or on one class", setArbitration, shapeArg(all.Low.Value, false)),
		setting("vlarb high|low delete"+class, "Take back a vlarb set", func(c call) (shell.Result, error) { return nil, c.unsetQoS(c.arbitrationSetting()) }),
		public("vlarb show", "Show the arbitration tables and the high limit", showArbitration),
		setting("high-limit set N"+class, "Let the high table send N × 4096 bytes before the low one has a turn; 0 is one packet, 255 unlimited",
			func(c call) (shell.Result, error) { return nil, c.setQoS(c.qosRules().HighLimit.Edit("", c.text("N"))) }, shapeArg(all.HighLimit.Value, false)),
		setting("high-limit delete"+class, "Take back a high-limit set", func(c call) (shell.Result, error) { return nil, c.unsetQoS(c.qosRules().HighLimit.Decl) }),
	)
}

func portClasses() (names []string) {
	for _, rules := range settings.QoSClasses[1:] {
		names = append(names, string(rules.Class))
	}
	return names
}

// qosRules returns the settings of the class that was named, or else of the whole fabric.
func (c call) qosRules() settings.QoSRules {
	for _, rules := range settings.QoSClasses {
		if c.Has(string(rules.Class)) {
			return rules
		}
	}
	return settings.QoSClasses[0]
}

func (c call) arbitrationSetting() *config.Decl {
	if c.Has("high") {
		return c.qosRules().High.Decl
	}
	return c.qosRules().Low.Decl
}

func (c call) setQoS(edit config.Edit, err error) error {
	if err != nil {
		return err
	}
	return c.change(edit)
}

func (c call) unsetQoS(d *config.Decl) error {
	if c.config().Text(d) == "" {
		return fmt.Errorf("that is not set for %s ports", c.qosRules().Class)
	}
	return c.change(config.Edit{Decl: d})
}

func setQoSMode(c call) (shell.Result, error) {
	edit, err := settings.QoSMode.Edit("", c.Choice("enable", "disable"))
	if err != nil {
		return nil, err
	}
	return nil, c.change(edit)
}

func setLane(c call) (shell.Result, error) {
	return nil, c.setQoS(c.qosRules().SLToVL.Set(c.number("SL"), c.number("VL")))
}

func setArbitration(c call) (shell.Result, error) {
	return nil, c.setQoS(c.arbitrationSetting().Edit("", c.text("TABLE")))
}

// classTables are a class's tables as they are set, before they are fitted to any port.
type classTables struct {
	Class     qos.Class `json:"class"`
	SLToVL    [16]uint8 `json:"sl2vl"`
	High      qos.Table `json:"high"`
	Low       qos.Table `json:"low"`
	HighLimit uint8     `json:"high_limit"`
}

func tablesOf(policy qos.Policy, class qos.Class) classTables {
	widest := policy.Compile(qos.Port{Class: class, VLs: dropVL})
	high, low := lanes.Configured(policy, class)
	return classTables{class, widest.SLToVL, high, low, widest.HighLimit}
}

func (c call) classTables() (rows []classTables) {
	now := c.Device.Config.Config()
	if settings.QoSIsIdle(now) {
		c.Warnf(lanes.Idle)
	}
	for _, rules := range settings.QoSClasses[1:] {
		rows = append(rows, tablesOf(settings.QoSPolicy(now), rules.Class))
	}
	return rows
}

func showLanes(c call) (shell.Result, error) {
	heading := "VL of SL"
	for sl := range 16 {
		heading += "\t" + strconv.Itoa(sl)
	}
	return table(c.classTables(), heading, "", func(t classTables) []any {
		cells := []any{t.Class}
		for _, vl := range t.SLToVL {
			cells = append(cells, vl)
		}
		return cells
	}), nil
}

func showArbitration(c call) (shell.Result, error) {
	return table(c.classTables(), "Ports\tHigh limit\tHigh table\tLow table", "", func(t classTables) []any {
		return []any{t.Class, t.HighLimit, cmp.Or(t.High.String(), "(empty)"), cmp.Or(t.Low.String(), "(all lanes alike)")}
	}), nil
}
