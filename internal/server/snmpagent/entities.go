package snmpagent

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"isrsh/internal/emulator/modules"
	"isrsh/internal/snmp"
)

// Values of PhysicalClass in RFC 6933, and of EntitySensorDataType in RFC 3433.
const (
	classChassis, classPowerSupply, classFan, classSensor, classModule, classCPU = 3, 6, 7, 8, 9, 12
	sensesWatts, sensesCelsius, sensesRPM                                        = 6, 8, 10
)

// inventoryLife spares a walk the survey for each of its requests. Any event ends it sooner.
const inventoryLife = 2 * time.Second

// entity is a row of entPhysicalTable, and if it senses anything, of entPhySensorTable.
type entity struct {
	index, within                              uint32
	class, position                            int
	name, description, model, serial, software string
	replaceable, failed                        bool
	senses, value                              int
	units                                      string
}

type entityCache struct {
	rows []entity
	made time.Time
}

var entities = &table[entity]{index: func(e *entity) uint32 { return e.index }, fetch: func(v *lookup) []entity {
	if cache, now := &v.entities, v.device.Events.Version(); v.entitiesOf != now || time.Since(cache.made) > inventoryLife {
		cache.rows, cache.made, v.entitiesOf = listEntities(v), time.Now(), now
	}
	return v.entities.rows
}}

// An index follows from the slot, so that it outlasts a change of module.
var firstIndex = map[modules.Kind]uint32{
	modules.LineBoard: 0, modules.RouterDrawer: 0, modules.SwitchBoard: 0, modules.FabricBoard: 20000,
	modules.ManagementBoard: 30000, modules.Controller: 40000, modules.PowerSupply: 50000, modules.FanUnit: 60000,
}

func listEntities(v *lookup) []entity {
	const chassisIndex, sensorOffset, cpuOffset = 1, 1, 2
	identity := v.device.Identity()
	rows := []entity{{index: chassisIndex, class: classChassis, position: -1, name: v.device.Name(), description: fmt.Sprintf("Voltaire %v", identity.Model),
		model: identity.Model.String(), serial: fmt.Sprintf("%016X", uint64(identity.GUID))}}
	inventory, _ := v.device.Chassis.Inventory(v.ctx) // a fabric that cannot be read leaves the chassis alone
	indexes := map[string]uint32{"": chassisIndex}
	for _, m := range inventory.Modules {
		if !m.Present() {
			continue
		}
		index := firstIndex[m.Kind] + uint32(m.Slot)*1000
		if m.Parent != "" {
			index = indexes[m.Parent] + uint32(m.Slot)*10
		}
		indexes[m.Name] = index
		rows = append(rows, entity{
			index: index, within: indexes[m.Parent], position: m.Slot, name: m.Name, description: string(m.Kind), model: m.Type, serial: m.Serial, software: m.Software,
			class: cmp.Or(map[modules.Kind]int{modules.PowerSupply: classPowerSupply, modules.FanUnit: classFan}[m.Kind], classModule), replaceable: m.Kind != modules.SwitchBoard,
		})
		if m.Kind == modules.ManagementBoard {
			rows = append(rows, entity{index: index + cpuOffset, within: index, class: classCPU, position: 1, name: m.Name + " CPU", description: "management CPU"})
		}
	}
	sensor := func(module, what, units string, senses, value int, failed bool) {
		if within, fitted := indexes[module]; fitted {
			rows = append(rows, entity{index: within + sensorOffset, within: within, class: classSensor, position: 1, name: module + " " + what,
				description: what + " (modelled)", senses: senses, value: value, units: units, failed: failed})
		}
	}
	sensors, _ := v.device.Chassis.Sensors()
	for _, t := range sensors.Temperatures {
		sensor(t.Module, "temperature", "degrees Celsius", sensesCelsius, t.Celsius, false)
	}
	for _, f := range sensors.Fans {
		sensor(f.Module, "speed", "rpm", sensesRPM, f.RPM, f.State != modules.OK)
	}
	for _, s := range sensors.Power.Supplies {
		sensor(s.Module, "output", "watts", sensesWatts, s.Watts, s.State != modules.OK)
	}
	slices.SortFunc(rows, func(a, b entity) int { return cmp.Compare(a.index, b.index) })
	return rows
}

func entityObjects() []object {
	const unscaled, working, nonoperational = 9, 1, 3
	physical, sensor := snmp.OID{1, 3, 6, 1, 2, 1, 47, 1, 1, 1, 1}, snmp.OID{1, 3, 6, 1, 2, 1, 99, 1, 1, 1}
	column := func(number uint32, value func(*entity) snmp.Value) object {
		return entities.column(physical.Sub(number), func(_ *lookup, e *entity) snmp.Value { return value(e) })
	}
	reading := func(number uint32, value func(*entity) snmp.Value) object {
		return entities.column(sensor.Sub(number), func(_ *lookup, e *entity) snmp.Value {
			if e.senses == 0 {
				return snmp.Value{}
			}
			return value(e)
		})
	}
	either := func(first bool, a, b int) snmp.Value {
		if first {
			return snmp.Integer(a)
		}
		return snmp.Integer(b)
	}
	return []object{
		column(2, func(e *entity) snmp.Value { return snmp.Text(e.description) }),
		column(3, func(*entity) snmp.Value { return snmp.Identifier(snmp.OID{0, 0}) }),
		column(4, func(e *entity) snmp.Value { return snmp.Integer(int(e.within)) }),
		column(5, func(e *entity) snmp.Value { return snmp.Integer(e.class) }),
		column(6, func(e *entity) snmp.Value { return snmp.Integer(e.position) }),
		column(7, func(e *entity) snmp.Value { return snmp.Text(e.name) }),
		column(10, func(e *entity) snmp.Value { return snmp.Text(e.software) }),
		column(11, func(e *entity) snmp.Value { return snmp.Text(e.serial) }),
		column(13, func(e *entity) snmp.Value { return snmp.Text(e.model) }),
		column(16, func(e *entity) snmp.Value { return either(e.replaceable, 1, 2) }),
		reading(1, func(e *entity) snmp.Value { return snmp.Integer(e.senses) }),
		reading(2, func(*entity) snmp.Value { return snmp.Integer(unscaled) }),
		reading(3, func(*entity) snmp.Value { return snmp.Integer(0) }),
		reading(4, func(e *entity) snmp.Value { return snmp.Integer(e.value) }),
		reading(5, func(e *entity) snmp.Value { return either(e.failed, nonoperational, working) }),
		reading(6, func(e *entity) snmp.Value { return snmp.Text(e.units) }),
	}
}
