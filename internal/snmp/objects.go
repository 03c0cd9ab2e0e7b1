package snmp

import (
	"slices"
	"strings"
	"time"

	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
)

// Standard OIDs.
var (
	System      = OID{1, 3, 6, 1, 2, 1, 1}
	UpTime      = System.Sub(3, 0)
	TrapOID     = OID{1, 3, 6, 1, 6, 3, 1, 1, 4, 1, 0}
	GenericTrap = OID{1, 3, 6, 1, 6, 3, 1, 1, 5}
	USMStats    = OID{1, 3, 6, 1, 6, 3, 15, 1, 1}
)

// Voltaire's enterprise number, and the OIDs that real switches are known to answer with.
var (
	Voltaire        = OID{1, 3, 6, 1, 4, 1, 5206}
	Product         = Voltaire.Sub(1, 24)
	SoftwareVersion = Voltaire.Sub(3, 1)
	SerialNumber    = Voltaire.Sub(3, 29, 1, 3, 1007)
)

// All below Ours is our invention.
var (
	Ours          = Voltaire.Sub(100)
	Notifications = Ours.Sub(0)
	EventGroup    = Ours.Sub(1, 1)
	ManagerGroup  = Ours.Sub(1, 2)
	AlarmEntry    = Ours.Sub(1, 3, 1)
)

// Object is one of ours, as the MIB describes it.
type Object struct {
	Name                string
	OID                 OID
	Syntax, Description string
}

var objects []Object

// Objects lists those directly below a group.
func Objects(group OID) []Object {
	return slices.DeleteFunc(slices.Clone(objects), func(o Object) bool { return !o.OID.Under(group) })
}

func object(name string, oid OID, syntax, description string) OID {
	objects = append(objects, Object{"isrsh" + name, oid, syntax, description})
	return oid
}

const (
	text     = "IsrshText"
	severity = "IsrshSeverity"
	// MostText is the size of an IsrshText.
	MostText = 512
)

// Our objects. Every notification carries those of EventGroup, in this order.
var (
	TrapSequence  = object("TrapSequence", EventGroup.Sub(1), "Counter32", "Counts the notifications for this manager from 1 since the switch started. A gap is a loss.")
	EventID       = object("EventId", EventGroup.Sub(2), "Integer32", "The kind of event, which is also the last arc of the notification.")
	EventSeverity = object("EventSeverity", EventGroup.Sub(3), severity, "How much the event matters.")
	EventCategory = object("EventCategory", EventGroup.Sub(4), text, "The event's category.")
	EventTime     = object("EventTime", EventGroup.Sub(5), text, "When it happened by the switch's clock, in UTC, as in RFC 3339.")
	EventSource   = object("EventSource", EventGroup.Sub(6), text, "The node, port or link that it concerns, or else the switch.")
	EventMessage  = object("EventMessage", EventGroup.Sub(7), text, "What happened.")
	EventGUIDs    = object("EventGuids", EventGroup.Sub(8), text, "The GUIDs of the first eight nodes that it concerns, parted by spaces.")
	EventAlarm    = object("EventAlarm", EventGroup.Sub(9), "Unsigned32", "The alarm that it raises, clears or acknowledges, or 0.")
	EventSwitch   = object("EventSwitch", EventGroup.Sub(10), text, "The system name of the switch that tells of it.")

	ManagerState     = object("ManagerState", ManagerGroup.Sub(1), "INTEGER { notActive(1), discovering(2), standby(3), master(4) }", "The state of the subnet manager.")
	ManagerPriority  = object("ManagerPriority", ManagerGroup.Sub(2), "Integer32 (0..15)", "Its rank in the election of the master.")
	ManagerGUID      = object("ManagerGuid", ManagerGroup.Sub(3), text, "The GUID of its port.")
	ManagerAlgorithm = object("ManagerAlgorithm", ManagerGroup.Sub(4), text, "The routing engine in force; empty if none is.")
	ManagerSwitches  = object("ManagerSwitches", ManagerGroup.Sub(5), "Gauge32", "The switch chips that it manages; 0 unless it is master.")
	ManagerHosts     = object("ManagerHosts", ManagerGroup.Sub(6), "Gauge32", "The hosts that it manages; 0 unless it is master.")
	ManagerAlarms    = object("ManagerAlarms", ManagerGroup.Sub(7), "Gauge32", "How many alarms stand.")

	AlarmEvent          = object("AlarmEventId", AlarmEntry.Sub(2), "Integer32", "The kind of event that raised the alarm.")
	AlarmName           = object("AlarmName", AlarmEntry.Sub(3), text, "The name of that kind.")
	AlarmSeverity       = object("AlarmSeverity", AlarmEntry.Sub(4), severity, "How much the alarm matters.")
	AlarmCategory       = object("AlarmCategory", AlarmEntry.Sub(5), text, "The alarm's category.")
	AlarmTime           = object("AlarmTime", AlarmEntry.Sub(6), text, "When it was raised, in UTC, as in RFC 3339.")
	AlarmSource         = object("AlarmSource", AlarmEntry.Sub(7), text, "The node, port or link that it concerns.")
	AlarmMessage        = object("AlarmMessage", AlarmEntry.Sub(8), text, "What is wrong.")
	AlarmAcknowledgedBy = object("AlarmAcknowledgedBy", AlarmEntry.Sub(9), text, "Who acknowledged it; empty if nobody has.")
)

// Severity is an IsrshSeverity.
func Severity(s event.Severity) Value { return Integer(slices.Index(event.Severities, s) + 1) }

// Time is text, which a manager can read without the IETF's modules.
func Time(t time.Time) Value { return Text(t.UTC().Format("2006-01-02T15:04:05.000Z")) }

// GUIDs lists so few that a notification stays within one Ethernet frame.
func GUIDs(guids []mad.GUID) Value {
	var words []string
	for _, guid := range guids[:min(len(guids), 8)] {
		words = append(words, guid.String())
	}
	return Text(strings.Join(words, " "))
}
