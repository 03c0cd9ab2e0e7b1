package changes

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
)

// firmwareLife is how long a version is believed. New firmware takes a reset, but one may pass between two scans.
const firmwareLife = time.Hour

// FirmwareDue returns the nodes of a graph whose firmware is to be read: those that came since they were last asked, and all once an hour.
func (t *Tracker) FirmwareDue(g *topology.Graph) (nodes []int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.last.Graph == nil || t.interrupted || orNil(t.options.Firmware) != nil {
		return nil
	}
	for node := range g.Nodes {
		n := &g.Nodes[node]
		if asked, wasAsked := t.firmwareAsked[n.GUID]; n.LID() != 0 && has(t.last.Graph, n.GUID) && (!wasAsked || time.Since(asked) >= firmwareLife) {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// SeeFirmware takes in the answers of the nodes that were asked, and tells of each change of version once, with all its nodes.
func (t *Tracker) SeeFirmware(names *naming.Directory, asked []int, answers map[mad.GUID]survey.Firmware, began time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.last.Graph == nil || began.Before(t.forgotten) {
		return
	}
	type change struct{ from, to string }
	changed, since, isNews := map[change][]int{}, map[change]time.Time{}, false
	known := map[mad.GUID]survey.Firmware{}
	maps.Copy(known, t.last.Firmware)
	for _, node := range asked {
		guid := names.Graph.Nodes[node].GUID
		t.firmwareAsked[guid] = began
		runs, answered := answers[guid]
		if !answered {
			continue
		}
		if before := known[guid]; before.Version != "" && before.Version != runs.Version {
			c := change{before.Version, runs.Version}
			changed[c] = append(changed[c], node)
			if read := t.firmwareRead[guid]; since[c].IsZero() || read.Before(since[c]) {
				since[c] = read
			}
		}
		isNews = isNews || known[guid] != runs
		known[guid], t.firmwareRead[guid] = runs, t.onClock(began)
	}
	for _, c := range slices.SortedFunc(maps.Keys(changed), func(a, b change) int { return cmp.Or(cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to)) }) {
		var words []string
		var guids []mad.GUID
		for _, node := range changed[c] {
			words, guids = append(words, names.Name(node)), append(guids, names.Graph.Nodes[node].GUID)
		}
		list := naming.Abridged(words)
		t.options.Events.Since(since[c]).AddAbout(event.FirmwareChanged, event.Subject{Source: list}, fmt.Sprintf("the firmware of %s went from %s to %s", list, c.from, c.to), guids...)
	}
	if isNews {
		t.last.Firmware = known
		t.record()
	}
}
