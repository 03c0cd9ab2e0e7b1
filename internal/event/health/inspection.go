package health

import "isrsh/internal/event"

// What a fabric check makes of the alarms that stand.
var (
	SwitchLost    = Code{Name: "switch-lost", Severity: event.Critical, Alarm: event.NodeDown}.titled("Switches that have left the fabric")
	LinkDown      = alarm("link-down", event.LinkDown).titled("Links that have gone down")
	AlarmStanding = warning("alarm-standing").titled("Other alarms that stand")
)

// Faults that only a fabric check looks for.
var (
	NameDuplicate    = warning("name-duplicate").titled("Nodes without a name of their own")
	LIDDuplicate     = critical("lid-duplicate").titled("Repeated LIDs")
	NodeUnread       = warning("node-unread").titled("Nodes that answer only in part")
	FirmwareMixed    = warning("firmware-mixed").titled("Mixed firmware")
	NoMaster         = critical("no-master").titled("No subnet manager")
	SeveralMasters   = critical("several-masters").titled("Several master managers")
	MasterOutranked  = warning("master-outranked").titled("A standby outranks the master")
	MasterUnknown    = warning("master-unknown").titled("Ports that do not know the master")
	Drained          = information("drained").titled("Drained switches and links")
	DrainInUse       = warning("drain-in-use").titled("Drained links that hosts still use")
	NoStandby        = information("no-standby").titled("No standby manager")
	ErrorsGrowing    = warning("errors-growing").titled("Links whose errors grow from day to day")
	LinkUnstable     = warning("link-unstable").titled("Links that do not finish training")
	LanesMismatch    = warning("lanes-mismatch").titled("Links whose ends disagree on their lanes")
	PortDown         = information("port-down").titled("Ports that are disabled or have lost their link")
	NotIsolated      = warning("not-isolated").titled("Partitions that do not isolate")
	QoSDiffers       = warning("qos-differs").titled("Ports with other QoS tables")
	CreditLoop       = critical("credit-loop").titled("Routes that can deadlock")
	RouteImbalance   = warning("route-imbalance").titled("Unbalanced routes")
	MulticastBroken  = critical("multicast-broken").titled("Broken multicast trees")
	PrefixMismatch   = warning("prefix-mismatch").titled("Ports with another subnet prefix")
	MTULow           = warning("mtu-low").titled("Links with a small MTU")
	SourceIncomplete = warning("source-incomplete").titled("The source is incomplete")
	FabricSplit      = warning("fabric-split").titled("The fabric is in pieces")
	ToolError        = warning("ibdiagnet-error").titled("Errors that ibdiagnet found")
	BitErrorRateHigh = warning("bit-errors").titled("Links with a high bit error rate")
)
