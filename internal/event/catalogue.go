// Package event is the catalogue of things that happen, and the log of them.
package event

// Severity says how much an event matters.
type Severity string

// The severities.
const (
	Info     Severity = "info"
	Warning  Severity = "warning"
	Critical Severity = "critical"
)

// Kind is an entry of the catalogue.
type Kind struct {
	ID       int      `json:"id"`
	Name     string   `json:"name"`
	Severity Severity `json:"severity"`
	Category string   `json:"category"`
}

const (
	fabricTopology = "Fabric Topology"
	fabricConfig   = "Fabric Config Error"
	subnetManager  = "Subnet Manager"
	security       = "Security"
	configuration  = "Configuration"
)

// The catalogue. Ids below 1000 are those of UFM, Voltaire's later fabric
// manager, or InfiniBand's trap numbers; the others are our own.
var (
	LinkUp   = Kind{328, "link-up", Info, fabricTopology}
	LinkDown = Kind{329, "link-down", Warning, fabricTopology}
	NodeDown = Kind{331, "node-down", Warning, fabricTopology}
	NodeUp   = Kind{332, "node-up", Info, fabricTopology}

	PortMoved  = Kind{1001, "port-moved", Info, fabricTopology}
	NarrowLink = Kind{1002, "link-1x", Warning, fabricTopology}
	SilentNode = Kind{1003, "no-answer", Warning, fabricTopology}

	ManagerState = Kind{1101, "sm-state", Info, subnetManager}
	SubnetUp     = Kind{1102, "subnet-up", Info, subnetManager}
	Rerouted     = Kind{1103, "rerouted", Info, subnetManager}
	SweepFailed  = Kind{1104, "sweep-failed", Critical, subnetManager}
	JoinRefused  = Kind{1105, "join-refused", Warning, subnetManager}

	ConfigError   = Kind{1201, "fabric-config-error", Critical, fabricConfig}
	DuplicateGUID = Kind{1202, "duplicate-guid", Critical, fabricConfig}
	UnknownDevice = Kind{1203, "unknown-device", Warning, fabricConfig}

	PKeyViolation = Kind{257, "pkey-violation", Warning, security}

	ConfigChanged = Kind{1301, "config-changed", Info, configuration}
)
