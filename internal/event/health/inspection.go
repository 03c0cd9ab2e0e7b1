package health

// Faults that only a fabric check looks for.
var (
	NameDuplicate  = warning("name-duplicate").titled("Nodes that share a name")
	FirmwareMixed  = warning("firmware-mixed").titled("Mixed firmware")
	CreditLoop     = critical("credit-loop").titled("Routes that can deadlock")
	RouteImbalance = warning("route-imbalance").titled("Unbalanced routes")
	NoStandby      = information("no-standby").titled("No standby manager")
	NotIsolated    = warning("not-isolated").titled("Partitions that do not isolate")
)
