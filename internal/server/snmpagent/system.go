package snmpagent

import (
	"fmt"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/snmp"
)

func setting(s config.Setting[string]) func(*lookup) snmp.Value {
	return func(v *lookup) snmp.Value { return snmp.Text(s.Get(v.device.Config.Config())) }
}

// systemObjects are the system group of RFC 3418, and those that real switches are known to have.
func systemObjects() []object {
	const dataLinkAndApplications = 1<<1 | 1<<6
	return []object{
		scalar(snmp.System.Sub(1), func(v *lookup) snmp.Value {
			return snmp.Text(fmt.Sprintf("Voltaire %v InfiniBand switch, software %s (isrsh)", v.device.Identity().Model, v.device.Updater.Software().Version))
		}),
		scalar(snmp.System.Sub(2), fixed(snmp.Identifier(snmp.Product))),
		scalar(snmp.System.Sub(3), func(v *lookup) snmp.Value { return snmp.Ticks(v.device.Uptime()) }),
		scalar(snmp.System.Sub(4), setting(settings.Contact)),
		scalar(snmp.System.Sub(5), func(v *lookup) snmp.Value { return snmp.Text(v.device.Name()) }),
		scalar(snmp.System.Sub(6), setting(settings.Location)),
		scalar(snmp.System.Sub(7), fixed(snmp.Integer(dataLinkAndApplications))),

		scalar(snmp.SoftwareVersion, func(v *lookup) snmp.Value { return snmp.Text(v.device.Updater.Software().Version) }),
		// No datagram tells a serial number, and the GUID is as unique.
		instance(snmp.SerialNumber, 1, func(v *lookup) snmp.Value { return snmp.Text(fmt.Sprintf("%016X", uint64(v.device.Identity().GUID))) }),
	}
}

// engineObjects are snmpEngine of RFC 3411, and the counters that reports name.
func engineObjects() []object {
	engine := snmp.OID{1, 3, 6, 1, 6, 3, 10, 2, 1}
	objects := []object{
		scalar(engine.Sub(1), func(v *lookup) snmp.Value { return snmp.Text(v.engine.Now().ID) }),
		scalar(engine.Sub(2), func(v *lookup) snmp.Value { return snmp.Integer(int(v.engine.Now().Boots)) }),
		scalar(engine.Sub(3), func(v *lookup) snmp.Value { return snmp.Integer(int(v.engine.Now().Time)) }),
		scalar(engine.Sub(4), fixed(snmp.Integer(maxReply))),
	}
	for outcome := snmp.LowSecurity; outcome <= snmp.WrongKey; outcome++ {
		objects = append(objects, scalar(snmp.USMStats.Sub(uint32(outcome)), func(v *lookup) snmp.Value {
			return snmp.Counter32(v.device.SNMP.AgentStats[outcome].Load())
		}))
	}
	return objects
}
