package event

const fabricCheck = "Fabric Check"

// The alarms of the daemon's own fabric check.
var (
	CheckWarning  = alarm(1901, "check-warning", Warning, fabricCheck, "The fabric check found a fault that no other alarm tells of", Resolved)
	CheckCritical = alarm(1902, "check-critical", Critical, fabricCheck, "The fabric check found a critical fault that no other alarm tells of", Resolved)
)

// ChangesFabric reports a kind after which a fabric check may find otherwise.
func (k Kind) ChangesFabric() bool {
	switch k.Category {
	case fabricTopology, fabricConfig, subnetManager, portCounters, configuration, hardware:
		return k != JoinRefused
	default:
		return k == Resolved || k == BoardFlashed
	}
}
