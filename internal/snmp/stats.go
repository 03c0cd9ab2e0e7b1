package snmp

import "sync/atomic"

// Outcome is what became of a datagram.
type Outcome int

// The outcomes. Those from LowSecurity to WrongKey have the numbers of their usmStats counters.
const (
	Accepted Outcome = iota
	LowSecurity
	Untimely
	UnknownUser
	UnknownEngine
	WrongKey
	WrongCommunity
	Malformed
	// Unexpected messages are sound, but not for this listener.
	Unexpected
	// Overflowed datagrams came faster than they could be read.
	Overflowed
	Outcomes
)

func (o Outcome) String() string {
	return [...]string{"accepted", "wrong security level", "outside time window", "unknown user", "engine discovery",
		"wrong key", "wrong community", "malformed", "unexpected", "overflowed"}[o]
}

// Stats counts datagrams by their outcome.
type Stats [Outcomes]atomic.Uint64
