package modules

import (
	"slices"

	"isrsh/internal/event"
	"isrsh/internal/event/health"
)

// Subject is what an event about the module is about.
func (m Module) Subject() event.Subject { return event.Subject{Key: m.Name, Source: m.String()} }

// IsMissed reports a module whose empty slot is an alarm. The loss of the others shows on the fabric, which has alarms of its own.
func (m Module) IsMissed() bool {
	return slices.Contains([]Kind{ManagementBoard, Controller, PowerSupply, FanUnit}, m.Kind)
}

// Faults returns those that stand. Heat and power are one each for the whole chassis.
func (b Bay) Faults() (faults []health.Finding) {
	v := b.Inventory()
	if !v.Modelled {
		return nil
	}
	for _, m := range v.Modules {
		if m.State == Failed && b.Fitting.Slots[m.Name].Failed {
			faults = append(faults, health.ModuleFailed.At(health.Place{Subject: m.Subject()}, "%v (%s) has failed", m, m.Type))
		} else if m.State == Empty && m.IsMissed() {
			faults = append(faults, health.ModuleRemoved.At(health.Place{Subject: m.Subject()}, "%v was pulled", m))
		}
	}
	s, chassis := b.Sensors(v), health.Place{Subject: event.Subject{Key: "chassis", Source: "chassis"}}
	if t := s.hottest(); t.Level != Normal {
		code, limit := health.TemperatureHigh, t.Warning
		if t.Level == Critical {
			code, limit = health.TemperatureCritical, t.Critical
		}
		faults = append(faults, code.At(chassis, "the hottest module, %s, is at %d C (modelled); the limit is %d C", t.Module, t.Celsius, limit))
	}
	if p := s.Power; p.Watts > p.Capacity {
		faults = append(faults, health.PowerOverload.At(chassis, "the switch draws %d W (modelled), and its working supplies are rated for %d W", p.Watts, p.Capacity))
	}
	return faults
}

// Alarms are those that follow Faults.
var Alarms = health.Alarms{Kinds: []event.Kind{event.ModuleFailed, event.ModuleRemoved, event.TemperatureHigh, event.TemperatureCritical, event.PowerOverload}}
