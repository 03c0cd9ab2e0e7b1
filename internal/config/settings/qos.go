package settings

import (
	"strconv"
	"strings"

	"isrsh/internal/config"
	"isrsh/qos"
)

// QoSMode comes before the tables, so that a replay sets none while QoS is still off.
var QoSMode = config.NewSetting(config.Decl{Key: "qos.mode", Scope: config.Fabric, Mode: "qos", Default: "disable",
	Spell: func(_, mode string) []string { return []string{"qos", mode} }}, config.Toggle())

// QoSRules are the settings of one port class. None has a default: what is unset is inherited.
type QoSRules struct {
	Class     qos.Class
	SLToVL    config.Table[int, int]
	High, Low config.Setting[qos.Table]
	HighLimit config.Setting[int]
}

// QoSClasses has the settings of the whole fabric first.
var QoSClasses = []QoSRules{
	declareQoS(qos.All), declareQoS(qos.Adapter), declareQoS(qos.SwitchExternal), declareQoS(qos.SwitchPort0), declareQoS(qos.Router),
}

func declareQoS(class qos.Class) QoSRules {
	decl := func(noun string) config.Decl {
		prefix, suffix := "", ""
		if class != qos.All {
			prefix, suffix = string(class)+"-", string(class)
		}
		return config.Decl{Key: "qos." + prefix + strings.ReplaceAll(noun, " ", "-"), Scope: config.Fabric, Mode: "qos", Spell: func(index, value string) []string {
			return strings.Fields(strings.Join([]string{noun, "set", index, value, suffix}, " "))
		}}
	}
	table := config.Kind[qos.Table]{Placeholder: "TABLE", Parse: qos.ParseTable, Format: qos.Table.String,
		Range: "VL:WEIGHT,... with VLs from 0 to 14 and weights from 0 to 255, in units of 64 bytes"}
	return QoSRules{
		Class:     class,
		SLToVL:    config.NewTable(decl("sl2vl"), config.Int("SL", 0, 15), config.Int("VL", 0, 15)),
		High:      config.NewSetting(decl("vlarb high"), table),
		Low:       config.NewSetting(decl("vlarb low"), table),
		HighLimit: config.NewSetting(decl("high-limit"), config.Int("N", 0, 255)),
	}
}

// QoSPolicy returns what is set, whether or not QoS is enabled.
func QoSPolicy(c config.Config) qos.Policy {
	policy := qos.Policy{}
	for _, s := range QoSClasses {
		rules := qos.Rules{SLToVL: map[uint8]uint8{}, High: s.High.Get(c), Low: s.Low.Get(c)}
		for sl, vl := range s.SLToVL.All(c) {
			rules.SLToVL[uint8(sl)] = uint8(vl)
		}
		if c.Text(s.HighLimit.Decl) != "" {
			rules.HighLimit = new(uint8(s.HighLimit.Get(c)))
		}
		policy[s.Class] = rules
	}
	return policy
}

// ReplaceQoSPolicy returns the edits after which a valid policy is all that is set.
func ReplaceQoSPolicy(policy qos.Policy) (edits []config.Edit) {
	for _, s := range QoSClasses {
		rules := policy[s.Class]
		for sl := range 16 {
			edit := s.SLToVL.Delete(sl)
			if vl, isSet := rules.SLToVL[uint8(sl)]; isSet {
				edit.Value = strconv.Itoa(int(vl))
			}
			edits = append(edits, edit)
		}
		limit := config.Edit{Decl: s.HighLimit.Decl}
		if rules.HighLimit != nil {
			limit.Value = strconv.Itoa(int(*rules.HighLimit))
		}
		edits = append(edits, limit, config.Edit{Decl: s.High.Decl, Value: rules.High.String()}, config.Edit{Decl: s.Low.Decl, Value: rules.Low.String()})
	}
	return edits
}

func sameQoSPolicy(a, b config.Config) bool {
	for _, s := range QoSClasses {
		if !config.Same(a, b, s.SLToVL.Decl, s.High.Decl, s.Low.Decl, s.HighLimit.Decl) {
			return false
		}
	}
	return true
}

// SameQoS reports whether two configurations agree on every QoS setting.
func SameQoS(a, b config.Config) bool { return config.Same(a, b, QoSMode.Decl) && sameQoSPolicy(a, b) }

// QoSIsIdle reports tables that are set while QoS is disabled.
func QoSIsIdle(c config.Config) bool { return !QoSMode.Get(c) && !sameQoSPolicy(c, config.Config{}) }
