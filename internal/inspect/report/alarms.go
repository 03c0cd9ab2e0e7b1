package report

import (
	"slices"

	"isrsh/internal/event"
	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
)

// serious are the warnings that slow or stop jobs, or soon will, and so get an alarm as critical findings do.
var serious = []health.Code{
	health.LinkSlow, health.LinkMisplaced, health.UplinksMissing, health.RailMismatch, health.AdapterMissing, health.RouteImbalance, health.LinkSilent,
	health.ErrorsGrowing,
}

// A cause counts the like of its place, so a fault elsewhere rewords it. That is no news to one who has acknowledged it.
var alarms = health.Alarms{Kinds: []event.Kind{event.CheckWarning, event.CheckCritical}, Restated: true, Renamed: true}

// maxAlarmsOfACode keeps a fabric that is cabled wrongly throughout from burying all other alarms.
const maxAlarmsOfACode = 20

// alarmKeeper keeps an alarm for each serious finding of a series of reports.
type alarmKeeper struct {
	// due has the keys of the findings that the last report would have had alarms for.
	due map[string]bool
}

// follow raises an alarm once two reports in a row have its finding, since one may have caught a change half done.
// It tells whether a finding waits for its second report.
func (k *alarmKeeper) follow(log *event.Log, r *Report) (waiting bool) {
	standing, raised, due := log.Alarms(), map[string]bool{}, map[string]bool{}
	words := map[string]string{}
	for _, a := range standing {
		if slices.Contains(alarms.Kinds, a.Kind) {
			raised[a.Key], words[a.Key] = true, a.What()
		}
	}
	var wanted []health.Finding
	for _, g := range grouped(r.Findings) {
		code, isSerious := alarmCode(g.Code)
		if !isSerious {
			continue
		}
		first := len(wanted)
		for _, f := range g.Findings {
			place := f.Place
			place.Key = code.Name + " " + f.Key
			isTold := slices.ContainsFunc(standing, f.isToldBy)
			if !raised[place.Key] && isTold {
				continue
			}
			due[place.Key] = true
			switch {
			case isTold:
				// A loss changes the numbers of many older findings, and has its own alarm.
				wanted = append(wanted, code.At(place, "%s", words[place.Key]))
			case raised[place.Key] || k.due[place.Key] || raised[code.Name]:
				wanted = append(wanted, code.At(place, "%s: %s", code.Name, f.Cause))
			default:
				waiting = true
			}
		}
		if more := len(wanted) - first - maxAlarmsOfACode; more > 0 {
			rest := health.Place{Subject: event.Subject{Key: code.Name}}
			wanted = append(wanted[:first+maxAlarmsOfACode], code.At(rest, "%s: and %d more; fabric check lists them", code.Name, more))
		}
	}
	k.due = due
	alarms.Follow(log, wanted)
	return waiting
}

func alarmCode(found health.Code) (code health.Code, isSerious bool) {
	if found.Severity == event.Critical && found.Name != health.AlarmStanding.Name {
		return health.Code{Name: found.Name, Alarm: event.CheckCritical}, true
	}
	isSerious = found.Severity == event.Warning && slices.ContainsFunc(serious, func(c health.Code) bool { return c.Name == found.Name })
	return health.Code{Name: found.Name, Alarm: event.CheckWarning}, isSerious
}

// isToldBy reports an alarm that a manager has raised for the finding itself, or for the loss that causes it.
func (f Finding) isToldBy(a event.Alarm) bool {
	followsLoss := f.Code.Name == health.UplinksMissing.Name || f.Code.Name == health.AdapterMissing.Name
	if followsLoss && a.Kind == event.NodeDown {
		return true // a switch that is gone is among no finding's nodes
	}
	isLoss := a.Kind == event.LinkDown || a.Kind == event.SilentNode
	isSame := a.Kind == f.Code.Alarm || a.Kind == event.NarrowLink && f.Code.Name == health.LinkSlow.Name
	return (isSame || isLoss && followsLoss) &&
		(len(f.Nodes) == 0 || slices.ContainsFunc(a.Nodes, func(guid mad.GUID) bool { return slices.Contains(f.Nodes, guid) }))
}
