package event

const hardware = "Hardware"

// The events of the chassis.
var (
	ModuleInserted = notice(1801, "module-inserted", Info, hardware, "A module was inserted")
	ModuleRemoved  = alarm(1802, "module-removed", Warning, hardware, "A module was pulled; an alarm for those whose loss the fabric does not show", ModuleInserted)
	ModuleFailed   = alarm(1803, "module-failed", Critical, hardware, "A module has failed", Resolved)
	ModuleReset    = notice(1804, "module-reset", Info, hardware, "A module was reset")
	ModuleReplaced = notice(1805, "module-replaced", Info, hardware, "A module or an unmanaged ISR 9024 gave way to a new one")
	Failover       = notice(1806, "smb-failover", Warning, hardware, "The standby management board took over")

	TemperatureHigh     = alarm(1811, "temperature-high", Warning, hardware, "A modelled temperature has reached its warning limit", Resolved)
	TemperatureCritical = alarm(1812, "temperature-critical", Critical, hardware, "A modelled temperature has reached its critical limit", Resolved)
	PowerOverload       = alarm(1813, "power-overload", Critical, hardware, "The modelled draw is more than the working supplies are rated for", Resolved)
)
