package health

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
	NoStandby        = information("no-standby").titled("No standby manager")
	LinkUnstable     = warning("link-unstable").titled("Links that do not finish training")
	LanesMismatch    = warning("lanes-mismatch").titled("Links whose ends disagree on their lanes")
	PortDown         = information("port-down").titled("Ports that are disabled or have lost their link")
	NotIsolated      = warning("not-isolated").titled("Partitions that do not isolate")
	QoSDiffers       = warning("qos-differs").titled("Ports with other QoS tables")
	CreditLoop       = critical("credit-loop").titled("Routes that can deadlock")
	RouteImbalance   = warning("route-imbalance").titled("Unbalanced routes")
	MulticastBroken  = critical("multicast-broken").titled("Broken multicast trees")
	BitErrorRateHigh = warning("bit-errors").titled("Links with a high bit error rate")
)
