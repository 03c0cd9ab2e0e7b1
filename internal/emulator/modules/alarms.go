package modules

import (
	"fmt"
	"slices"

	"isrsh/internal/event"
)

// Fault is the cause of one of the chassis's alarms.
type Fault struct {
	Kind    event.Kind
	About   event.Subject
	Message string
}

// Subject is what an event about the module is about.
func (m Module) Subject() event.Subject { return event.Subject{Key: m.Name, Source: m.String()} }

// IsMissed reports a module whose empty slot is an alarm. The loss of the others shows on the fabric, which has alarms of its own.
func (m Module) IsMissed() bool {
	return slices.Contains([]Kind{ManagementBoard, Controller, PowerSupply, FanUnit}, m.Kind)
}

// Faults returns those that stand. Heat and power are one each for the whole chassis.
func (b Bay) Faults() (faults []Fault) {
	v := b.Inventory()
	if !v.Modelled {
		return nil
	}
	for _, m := range v.Modules {
		if m.State == Failed && b.Fitting.Slots[m.Name].Failed {
			faults = append(faults, Fault{event.ModuleFailed, m.Subject(), fmt.Sprintf("%v (%s) has failed", m, m.Type)})
		} else if m.State == Empty && m.IsMissed() {
			faults = append(faults, Fault{event.ModuleRemoved, m.Subject(), fmt.Sprintf("%v was pulled", m)})
		}
	}
	s, chassis := b.Sensors(v), event.Subject{Key: "chassis", Source: "chassis"}
	if t := s.hottest(); t.Level != Normal {
		kind, limit := event.TemperatureHigh, t.Warning
		if t.Level == Critical {
			kind, limit = event.TemperatureCritical, t.Critical
		}
		faults = append(faults, Fault{kind, chassis, fmt.Sprintf("the hottest module, %s, is at %d C (modelled); the limit is %d C", t.Module, t.Celsius, limit)})
	}
	if p := s.Power; p.Watts > p.Capacity {
		faults = append(faults, Fault{event.PowerOverload, chassis, fmt.Sprintf("the switch draws %d W (modelled), and its working supplies are rated for %d W", p.Watts, p.Capacity)})
	}
	return faults
}

// Announce makes the chassis's alarms those of faults.
func Announce(log *event.Log, faults []Fault) {
	kinds := []event.Kind{event.ModuleFailed, event.ModuleRemoved, event.TemperatureHigh, event.TemperatureCritical, event.PowerOverload}
	for _, a := range log.Alarms() {
		if slices.Contains(kinds, a.Kind) && !slices.ContainsFunc(faults, func(f Fault) bool { return f.Kind == a.Kind && f.About.Key == a.Key }) {
			log.Clear(a.Kind, a.Key, "no longer so: "+a.Message)
		}
	}
	for _, f := range faults {
		log.Raise(f.Kind, f.About, f.Message)
	}
}
