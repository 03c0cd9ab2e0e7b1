package event

// The alarms of a pair of managers.
var (
	PeerSilent       = alarm(1121, "peer-silent", Warning, subnetManager, "The other manager of the pair cannot be reached", Resolved)
	PeerBehind       = alarm(1122, "peer-behind", Warning, subnetManager, "The managers of the pair do not have the same fabric settings", Resolved)
	StandbyNoPeer    = alarm(1123, "standby-no-peer", Warning, subnetManager, "A standby does not follow this master's settings, and would take over with its own", Resolved)
	PartitionsOpened = alarm(1125, "partitions-opened", Critical, subnetManager, "A new master has joined hosts that the last kept apart, or removed a partition", Resolved)
	PairConflict     = alarm(1124, "settings-overruled", Critical, subnetManager, "Both managers' fabric settings were changed while apart, and one's gave way", Resolved)
)
