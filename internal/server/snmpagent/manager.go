package snmpagent

import (
	"isrsh/internal/config/settings"
	"isrsh/internal/event"
	"isrsh/internal/ib/topology"
	"isrsh/internal/snmp"
)

func managerObjects() []object {
	nodes := func(wanted func(*topology.Node) bool) func(*lookup) snmp.Value {
		return func(v *lookup) snmp.Value {
			count := uint64(0)
			if subnet := v.device.Manager.Snapshot().Subnet; subnet != nil {
				for i := range subnet.Graph.Nodes {
					if wanted(&subnet.Graph.Nodes[i]) {
						count++
					}
				}
			}
			return snmp.Gauge(count)
		}
	}
	return []object{
		scalar(snmp.ManagerState, func(v *lookup) snmp.Value { return snmp.Integer(int(v.device.Manager.Snapshot().State) + 1) }),
		scalar(snmp.ManagerPriority, func(v *lookup) snmp.Value { return snmp.Integer(settings.Priority.Get(v.device.Config.Config())) }),
		scalar(snmp.ManagerGUID, func(v *lookup) snmp.Value { return snmp.Text(v.device.Identity().PortGUID.String()) }),
		scalar(snmp.ManagerAlgorithm, func(v *lookup) snmp.Value {
			if plan := v.device.Manager.Snapshot().Routing.Plan; plan != nil {
				return snmp.Text(string(plan.Engine))
			}
			return snmp.Text("")
		}),
		scalar(snmp.ManagerSwitches, nodes((*topology.Node).IsSwitch)),
		scalar(snmp.ManagerHosts, nodes((*topology.Node).IsHost)),
		scalar(snmp.ManagerAlarms, func(v *lookup) snmp.Value { return snmp.Gauge(uint64(len(alarms.in(v)))) }),
	}
}

var alarms = &table[event.Alarm]{
	fetch: func(v *lookup) []event.Alarm {
		if now := v.device.Events.Version(); v.alarmsOf != now {
			v.alarms, v.alarmsOf = v.device.Events.Alarms(), now
		}
		return v.alarms
	},
	index: func(a *event.Alarm) uint32 { return uint32(a.Sequence) },
}

func alarmObjects() []object {
	return []object{
		alarms.column(snmp.AlarmEvent, func(_ *lookup, a *event.Alarm) snmp.Value { return snmp.Integer(a.ID) }),
		alarms.column(snmp.AlarmName, func(_ *lookup, a *event.Alarm) snmp.Value { return snmp.Text(a.Name) }),
		alarms.column(snmp.AlarmSeverity, func(_ *lookup, a *event.Alarm) snmp.Value { return snmp.Severity(a.Severity) }),
		alarms.column(snmp.AlarmCategory, func(_ *lookup, a *event.Alarm) snmp.Value { return snmp.Text(a.Category) }),
		alarms.column(snmp.AlarmTime, func(_ *lookup, a *event.Alarm) snmp.Value { return snmp.Time(a.Time) }),
		alarms.column(snmp.AlarmSource, func(_ *lookup, a *event.Alarm) snmp.Value { return snmp.Text(a.Source) }),
		alarms.column(snmp.AlarmMessage, func(_ *lookup, a *event.Alarm) snmp.Value { return snmp.Cut(a.Message, snmp.MostText) }),
		alarms.column(snmp.AlarmAcknowledgedBy, func(_ *lookup, a *event.Alarm) snmp.Value { return snmp.Text(a.AcknowledgedBy) }),
	}
}
