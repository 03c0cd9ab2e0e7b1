// Package event is the catalogue of things that happen, the log of them, and the alarms that stand.
package event

import (
	"slices"
	"strings"
)

// Severity says how much an event matters.
type Severity string

// The severities.
const (
	Info     Severity = "info"
	Warning  Severity = "warning"
	Critical Severity = "critical"
)

// Severities are in rising order.
var Severities = []Severity{Info, Warning, Critical}

// AtLeast compares severities.
func (s Severity) AtLeast(other Severity) bool {
	return slices.Index(Severities, s) >= slices.Index(Severities, other)
}

// Kind is an entry of the catalogue.
type Kind struct {
	ID       int      `json:"id"`
	Name     string   `json:"name"`
	Severity Severity `json:"severity"`
	Category string   `json:"category"`
}

// CategoryWord spells the category as one word, for commands.
func (k Kind) CategoryWord() string {
	// Without "Error" it differs from the name of the event fabric-config-error.
	return strings.ReplaceAll(strings.ToLower(strings.TrimSuffix(k.Category, " Error")), " ", "-")
}

// Entry is a kind with what the manual and the MIB say of it.
type Entry struct {
	Kind
	Meaning string `json:"meaning"`
	// ClearedBy is set for a kind that raises an alarm.
	ClearedBy Kind `json:"cleared_by,omitzero"`
}

var catalogue []Entry

// Catalogue lists all kinds by their ids.
func Catalogue() []Entry {
	return slices.SortedFunc(slices.Values(catalogue), func(a, b Entry) int { return a.ID - b.ID })
}

func notice(id int, name string, severity Severity, category, meaning string) Kind {
	return alarm(id, name, severity, category, meaning, Kind{})
}

func alarm(id int, name string, severity Severity, category, meaning string, clearedBy Kind) Kind {
	catalogue = append(catalogue, Entry{Kind{id, name, severity, category}, meaning, clearedBy})
	return catalogue[len(catalogue)-1].Kind
}

func (k Kind) opposite() Kind {
	for _, entry := range catalogue {
		if entry.ID == k.ID {
			return entry.ClearedBy
		}
	}
	return Kind{}
}
