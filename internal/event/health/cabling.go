package health

// Departures from a fabric's pattern, beside LinkSlow and LinkMisplaced.
var (
	UplinksMissing = warning("uplinks-missing").titled("Switches that lack uplinks")
	RailMismatch   = warning("rail-mismatch").titled("Adapters on the wrong rail")
	AdapterMissing = warning("adapter-missing").titled("Hosts that lack adapters")
)
