package event

import "isrsh/internal/ib/mad"

const (
	fabricTopology = "Fabric Topology"
	fabricConfig   = "Fabric Config Error"
	subnetManager  = "Subnet Manager"
	portCounters   = "Port Counters"
	security       = "Security"
	configuration  = "Configuration"
	system         = "System"
)

// The catalogue. Ids below 1000 are those of UFM, Voltaire's later fabric
// manager, or InfiniBand's trap numbers; the others are our own.
var (
	Resolved = notice(1000, "resolved", Info, system, "The cause of an alarm is gone")

	LinkUp   = notice(328, "link-up", Info, fabricTopology, "A link came up")
	LinkDown = alarm(329, "link-down", Warning, fabricTopology, "A link went down", LinkUp)
	NodeDown = alarm(331, "node-down", Warning, fabricTopology, "A host or a switch left the fabric, a switch with all its links and hosts", NodeUp)
	NodeUp   = notice(332, "node-up", Info, fabricTopology, "A host or a switch joined the fabric")

	PortMoved    = notice(1001, "port-moved", Info, fabricTopology, "A host's port is cabled elsewhere")
	NarrowLink   = alarm(1002, "link-1x", Warning, fabricTopology, "A link runs at 1X", Resolved)
	SilentNode   = alarm(1003, "no-answer", Warning, fabricTopology, "A link is up, but its far end answers nothing", Resolved)
	Flapping     = alarm(1004, "link-flapping", Critical, fabricTopology, "A link keeps going down and up", Resolved)
	DegradedLink = alarm(1005, "link-degraded", Warning, fabricTopology, "A link runs below the width or speed that both ends support", Resolved)
	BadPort      = alarm(1006, "bad-port", Critical, fabricTopology, "A bad link between switches is routed round, or would be but for the hosts behind it", Resolved)

	// The Nodes of a NodeReplaced are the new and the old one, and its Key is the old one's GUID. That of a RateChanged is a LinkKey.
	NodeReplaced    = notice(1007, "node-replaced", Info, fabricTopology, "A new adapter or switch is on the cables of one that left")
	RateChanged     = notice(1008, "rate-changed", Info, fabricTopology, "A link runs at another width or speed than before")
	FirmwareChanged = notice(1009, "firmware-changed", Info, fabricTopology, "Nodes run other firmware than before")

	LinkIntegrityTrap = notice(129, "link-integrity-trap", Warning, fabricTopology, "A port reported too many physical errors in a row")
	BufferOverrunTrap = notice(130, "buffer-overrun-trap", Warning, fabricTopology, "A port reported too many overruns of its buffers")
	FlowControlTrap   = notice(131, "flow-control-trap", Warning, fabricTopology, "A port reported that flow control updates have stopped")

	ManagerState = notice(1101, "sm-state", Info, subnetManager, "The subnet manager became master, standby or inactive")
	SubnetUp     = notice(1102, "subnet-up", Info, subnetManager, "The manager has routed the subnet for the first time as master")
	Rerouted     = notice(1103, "rerouted", Info, subnetManager, "Forwarding tables changed")
	SweepFailed  = alarm(1104, "sweep-failed", Critical, subnetManager, "A sweep could not finish its work", Resolved)
	JoinRefused  = notice(1105, "join-refused", Warning, subnetManager, "A port may not join a multicast group")

	NotRejoined = alarm(1107, "not-rejoined", Critical, subnetManager, "Hosts that left the fabric and returned have not joined their multicast groups again", Resolved)

	ConfigError   = alarm(1201, "fabric-config-error", Critical, fabricConfig, "The fabric does not fit the settings", Resolved)
	DuplicateGUID = alarm(1202, "duplicate-guid", Critical, fabricConfig, "Two nodes have one GUID", Resolved)
	UnknownDevice = alarm(1203, "unknown-device", Warning, fabricConfig, "A Voltaire switch has an unknown device id", Resolved)

	PKeyViolation = notice(257, "pkey-violation", Warning, security, "A port refused packets for their P_Key")
	MKeyViolation = notice(256, "mkey-violation", Warning, security, "A port refused a management datagram for its M_Key")
	QKeyViolation = notice(258, "qkey-violation", Warning, security, "A port refused packets for their Q_Key")
	Login         = notice(1401, "login", Info, security, "Someone logged in")
	LoginFailed   = notice(1402, "login-failed", Warning, security, "A login or an enable password was refused")

	ConfigChanged = notice(1301, "config-changed", Info, configuration, "The configuration has a new revision")

	ConfigMismatch = notice(1302, "config-mismatch", Warning, configuration, "At the start, config.toml was missing, empty or older than the revisions")
	ConfigWeakened = alarm(1303, "config-weakened", Critical, configuration, "An edit of config.toml dropped a password or a key, or let an account in", Resolved)
	ConfigLost     = alarm(1304, "config-lost", Critical, configuration, "The newest configuration could not be read, and an older one is in force", Resolved)

	TestTrap     = notice(1501, "test", Info, system, "Sent by trap test")
	Heartbeat    = notice(1502, "heartbeat", Info, system, "The switch is alive; sent as a trap only")
	Acknowledged = notice(1503, "alarm-acknowledged", Info, system, "Someone acknowledged an alarm")
)

// Thresholds has the alarm for each counter that may pass a threshold.
var Thresholds = map[mad.Counter]Kind{
	mad.SymbolErrors:             threshold(110, "symbol-errors", mad.SymbolErrors),
	mad.LinkRecoveries:           threshold(111, "link-recoveries", mad.LinkRecoveries),
	mad.LinkDowned:               threshold(112, "link-downed", mad.LinkDowned),
	mad.RcvErrors:                threshold(113, "receive-errors", mad.RcvErrors),
	mad.RcvRemotePhysicalErrors:  threshold(114, "remote-physical-errors", mad.RcvRemotePhysicalErrors),
	mad.RcvSwitchRelayErrors:     threshold(115, "switch-relay-errors", mad.RcvSwitchRelayErrors),
	mad.XmitDiscards:             threshold(116, "transmit-discards", mad.XmitDiscards),
	mad.XmitConstraintErrors:     threshold(117, "transmit-constraint-errors", mad.XmitConstraintErrors),
	mad.RcvConstraintErrors:      threshold(118, "receive-constraint-errors", mad.RcvConstraintErrors),
	mad.LocalLinkIntegrityErrors: threshold(119, "link-integrity-errors", mad.LocalLinkIntegrityErrors),
	mad.ExcessiveBufferOverruns:  threshold(120, "buffer-overruns", mad.ExcessiveBufferOverruns),
	mad.VL15Dropped:              threshold(121, "vl15-dropped", mad.VL15Dropped),
	mad.XmitData:                 threshold(1601, "transmit-data", mad.XmitData),
	mad.RcvData:                  threshold(1602, "receive-data", mad.RcvData),
	mad.XmitPackets:              threshold(1603, "transmit-packets", mad.XmitPackets),
	mad.RcvPackets:               threshold(1604, "receive-packets", mad.RcvPackets),
	mad.XmitWait:                 threshold(1605, "transmit-wait", mad.XmitWait),
}

func threshold(id int, name string, counter mad.Counter) Kind {
	return alarm(id, name, Warning, portCounters, counter.String()+" passed its threshold", Resolved)
}
