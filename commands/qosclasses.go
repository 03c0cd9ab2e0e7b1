package commands

import (
	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/qos"
)

// classSettings tell what a class of ports sets itself from what it would have without that.
type classSettings struct {
	Class     qos.Class   `json:"class"`
	Own       ownTables   `json:"own"`
	Inherited classTables `json:"inherited"`
}

type ownTables struct {
	SLToVL    map[uint8]uint8 `json:"sl2vl"`
	High      qos.Table       `json:"high,omitempty"`
	Low       qos.Table       `json:"low,omitempty"`
	HighLimit *uint8          `json:"high_limit,omitempty"`
}

// settingsByClass begins with all ports, which inherit the factory's tables.
func settingsByClass(now config.Config) (classes []classSettings) {
	policy := settings.QoSPolicy(now)
	for _, each := range settings.QoSClasses {
		own, above := policy[each.Class], qos.Policy{}
		if each.Class != qos.All {
			above[qos.All] = policy[qos.All]
		}
		classes = append(classes, classSettings{each.Class, ownTables{own.SLToVL, own.High, own.Low, own.HighLimit}, tablesOf(above, each.Class)})
	}
	return classes
}
