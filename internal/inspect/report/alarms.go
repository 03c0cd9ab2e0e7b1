package report

import (
	"slices"

	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
)

// serious are the warnings that slow jobs down, and so get an alarm as critical findings do.
var serious = []health.Code{health.LinkSlow, health.LinkMisplaced, health.UplinksMissing, health.RailMismatch, health.AdapterMissing, health.RouteImbalance}

var alarms = health.Alarms{Kinds: []event.Kind{event.CheckWarning, event.CheckCritical}, Restated: true}

// maxAlarmsOfACode keeps a fabric that is cabled wrongly throughout from burying all other alarms.
const maxAlarmsOfACode = 20

// FollowAlarms keeps an alarm for each serious finding, unless a manager's alarm tells of it already.
func (r *Report) FollowAlarms(log *event.Log) {
	standing := log.Alarms()
	var wanted []health.Finding
	for _, g := range grouped(r.Findings) {
		kind := event.CheckCritical
		if g.Code.Severity != event.Critical {
			kind = event.CheckWarning
			if g.Code.Severity != event.Warning || !slices.ContainsFunc(serious, func(c health.Code) bool { return c.Name == g.Code.Name }) {
				continue
			}
		}
		code, first := health.Code{Name: g.Code.Name, Alarm: kind}, len(wanted)
		for _, f := range g.Findings {
			if len(wanted)-first <= maxAlarmsOfACode && slices.ContainsFunc(standing, f.isToldBy) {
				continue
			}
			place := f.Place
			place.Key = code.Name + " " + f.Key
			wanted = append(wanted, code.At(place, "%s: %s", code.Name, f.Cause))
		}
		if more := len(wanted) - first - maxAlarmsOfACode; more > 0 {
			rest := health.Place{Subject: event.Subject{Key: code.Name}}
			wanted = append(wanted[:first+maxAlarmsOfACode], code.At(rest, "%s: and %d more; fabric check lists them", code.Name, more))
		}
	}
	alarms.Follow(log, wanted)
}

// isToldBy reports an alarm that a manager has raised for the finding itself, or for the loss that causes it.
func (f Finding) isToldBy(a event.Alarm) bool {
	isLoss := a.Kind == event.LinkDown || a.Kind == event.NodeDown || a.Kind == event.SilentNode
	followsLoss := f.Code.Name == health.UplinksMissing.Name || f.Code.Name == health.AdapterMissing.Name
	return (a.Kind == f.Code.Alarm || isLoss && followsLoss) &&
		(len(f.Nodes) == 0 || slices.ContainsFunc(a.Nodes, func(guid mad.GUID) bool { return slices.Contains(f.Nodes, guid) }))
}
