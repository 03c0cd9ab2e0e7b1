package health

import "isrsh/internal/event"

// The faults of a pair of managers.
var (
	PeerSilent    = alarm("peer-silent", event.PeerSilent)
	PeerBehind    = alarm("peer-behind", event.PeerBehind)
	StandbyNoPeer = alarm("standby-no-peer", event.StandbyNoPeer)
)
