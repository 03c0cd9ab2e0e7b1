package health

import (
	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
)

// Code is a kind of fault. Its name never changes.
type Code struct {
	Name     string
	Severity event.Severity
	// Title heads its findings in a report.
	Title string
	// Alarm is the event that a manager raises for it, if any.
	Alarm event.Kind
	// sharesAlarm tells that other codes raise the same event, so that the alarm's key must hold the name.
	sharesAlarm bool
}

func warning(name string) Code { return Code{Name: name, Severity: event.Warning} }

func critical(name string) Code { return Code{Name: name, Severity: event.Critical} }

func alarm(name string, kind event.Kind) Code {
	return Code{Name: name, Severity: kind.Severity, Alarm: kind}
}

func sharedAlarm(name string, kind event.Kind) Code {
	return Code{Name: name, Severity: kind.Severity, Alarm: kind, sharesAlarm: true}
}

func information(name string) Code { return Code{Name: name, Severity: event.Info} }

var titledCodes []Code

// titled marks a code that a fabric check can find.
func (c Code) titled(title string) Code {
	c.Title = title
	titledCodes = append(titledCodes, c)
	return c
}

// Checked lists the codes that a fabric check can find. The caller must not change it.
func Checked() []Code { return titledCodes }

// Faults of links and nodes.
var (
	LinkSlow       = alarm("link-slow", event.DegradedLink).titled("Slow links")
	LinkNarrow     = alarm("link-1x", event.NarrowLink)
	LinkFlapping   = alarm("link-flapping", event.Flapping)
	LinkBad        = alarm("link-bad", event.BadPort)
	LinkSilent     = alarm("no-answer", event.SilentNode).titled("Nodes that do not answer")
	LinkInactive   = critical("link-inactive").titled("Links that carry no data")
	PortErrors     = warning("port-errors").titled("Ports with errors")
	CountersUnread = warning("counters-unread")
	NodeAbsent     = critical("node-absent")
	GUIDDuplicate  = alarm("guid-duplicate", event.DuplicateGUID).titled("Repeated GUIDs")
	DeviceUnknown  = alarm("device-unknown", event.UnknownDevice)
)

// Threshold returns the code for a counter that has passed its threshold.
func Threshold(c mad.Counter) Code { return alarm(event.Thresholds[c].Name, event.Thresholds[c]) }

// Faults that a subnet manager meets.
var (
	PortLost         = alarm("port-lost", event.PortLost)
	SweepFailed      = sharedAlarm("sweep-failed", event.SweepFailed)
	NodeUnconfigured = sharedAlarm("node-unconfigured", event.SweepFailed)
	LIDsExhausted    = sharedAlarm("lids-exhausted", event.ConfigError)
	EngineRefused    = sharedAlarm("engine-refused", event.ConfigError)
	TopologyMismatch = sharedAlarm("topology-mismatch", event.ConfigError)
	MKeyUnknown      = sharedAlarm("m-key-unknown", event.ConfigError)
	ManagerUntrusted = sharedAlarm("manager-untrusted", event.ConfigError)
	ManagerSilent    = sharedAlarm("manager-silent", event.ConfigError).titled("Managers that do not answer")
	StandbyLocked    = sharedAlarm("standby-locked-out", event.ConfigError)
	MasterIdle       = sharedAlarm("master-idle", event.SweepFailed)
	LanesKept        = sharedAlarm("lanes-kept", event.ConfigError)
	MKeyUnsaved      = sharedAlarm("m-key-unsaved", event.SweepFailed)
	AttributeUnread  = sharedAlarm("attribute-unread", event.SweepFailed)
	SwitchLeftOut    = sharedAlarm("switch-left-out", event.SweepFailed)
	NotRejoined      = alarm("not-rejoined", event.NotRejoined)
	PKeyTableFull    = sharedAlarm("pkey-table-full", event.ConfigError).titled("Full P_Key tables")
)

// Faults of paths and tables.
var (
	NoLID          = critical("no-lid").titled("Ports without a LID")
	Unreachable    = critical("unreachable").titled("Hosts that cannot reach each other")
	MTUMismatch    = critical("mtu-mismatch").titled("Links whose ends disagree on the MTU")
	LaneBlocked    = critical("lane-blocked").titled("Service levels that carry nothing")
	NotMember      = critical("not-member").titled("Hosts that partitions shut out")
	PKeyTableWrong = critical("pkey-table-wrong").titled("Wrong P_Key tables")
	PKeysUnread    = warning("pkeys-unread")
	PathDenied     = critical("path-denied")
	CannotJoin     = critical("cannot-join")
	Bottleneck     = warning("bottleneck")
)

// Differences from a cabling plan. A degraded cable is LinkSlow.
var (
	NodeUnplanned = warning("node-unplanned")
	NodeReplaced  = warning("node-replaced")
	LinkMisplaced = warning("link-misplaced").titled("Misplaced cables")
	LinkMissing   = warning("link-missing")
	LinkUnplanned = warning("link-unplanned")
)

// Faults of a chassis.
var (
	ModuleFailed        = alarm("module-failed", event.ModuleFailed)
	ModuleRemoved       = alarm("module-removed", event.ModuleRemoved)
	TemperatureHigh     = alarm("temperature-high", event.TemperatureHigh).titled("Hot chips and cables")
	TemperatureCritical = alarm("temperature-critical", event.TemperatureCritical)
	PowerOverload       = alarm("power-overload", event.PowerOverload)
)
