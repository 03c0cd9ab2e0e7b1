// Package health is the one model of what is wrong. Managers and checks return
// findings; commands, alarms, JSON and pages only render them.
package health

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/naming"
	"isrsh/internal/ib/topology"
)

// Finding is one thing that is wrong.
type Finding struct {
	Code Code
	Place
	Cause  string
	Remedy string
	// Since is set if it came about unseen after that time, which its alarm then tells.
	Since time.Time
	// Impact ranks findings of one code and severity, the highest first. It is mostly a number of hosts.
	Impact int
	// Collective tells that each of Nodes has the fault by itself, so that a waiver must name them all.
	Collective bool
	// Parts are set if several links or hosts have the fault, each by its nodes. A waiver must name one node of every part.
	Parts [][]mad.GUID
}

// Members returns the nodes of each thing that has the fault.
func (f Finding) Members() [][]mad.GUID {
	switch {
	case len(f.Parts) > 0:
		return f.Parts
	case len(f.Nodes) == 0:
		return nil
	case f.Collective:
		return slices.Collect(slices.Chunk(f.Nodes, 1))
	default:
		return [][]mad.GUID{f.Nodes}
	}
}

// Place is where something is wrong.
type Place struct {
	// Subject tells findings of one code apart. Its Key outlasts restarts and renames.
	event.Subject
	Nodes []mad.GUID
}

// WholeSubnet is the place of what concerns no node in particular.
var WholeSubnet = Place{Subject: event.Subject{Key: "subnet"}}

// AtNode returns the place of a node.
func AtNode(names *naming.Directory, node int) Place {
	guid := names.Graph.Nodes[node].GUID
	return Place{event.Subject{Key: guid.String(), Source: names.Formal().Name(node)}, []mad.GUID{guid}}
}

// AtPort returns the place of a port.
func AtPort(names *naming.Directory, e topology.End) Place {
	guid := names.Graph.Nodes[e.Node].GUID
	return Place{event.Subject{Key: fmt.Sprintf("%v %d", guid, e.Port), Source: names.Formal().Port(e)}, []mad.GUID{guid}}
}

// AtLink returns the place of a port's link. Its key is the same from either end.
func AtLink(names *naming.Directory, e topology.End) Place {
	place := AtPort(names, e)
	if peer, linked := names.Graph.Port(e).Peer(); linked {
		far := AtPort(names, peer)
		place = Place{event.Subject{Key: min(place.Key, far.Key), Source: names.Formal().Link(e)}, append(place.Nodes, far.Nodes...)}
	}
	return place
}

// At returns a finding of this code.
func (c Code) At(place Place, format string, args ...any) Finding {
	return Finding{Code: c, Place: place, Cause: fmt.Sprintf(format, args...)}
}

// MendedBy returns the finding with a remedy.
func (f Finding) MendedBy(remedy string) Finding {
	f.Remedy = remedy
	return f
}

// Rated returns the finding with another severity than its code's.
func (f Finding) Rated(severity event.Severity) Finding {
	f.Code.Severity = severity
	return f
}

// Same reports whether two findings are of one fault, however they word it.
func (f Finding) Same(other Finding) bool {
	return f.Code.Name == other.Code.Name && f.Key == other.Key
}

// Causes is a list of findings that JSON shows as their causes alone.
type Causes []Finding

// Texts returns the causes.
func (list Causes) Texts() (texts []string) {
	for _, f := range list {
		texts = append(texts, f.Cause)
	}
	return texts
}

// MarshalJSON implements json.Marshaler.
func (list Causes) MarshalJSON() ([]byte, error) {
	return json.Marshal(append([]string{}, list.Texts()...))
}
