package pathpolicy

import (
	"fmt"
	"strings"
)

// Title names a rule, with its description or else its criteria.
func (m *Match) Title() string {
	switch {
	case m.Use != "":
		return fmt.Sprintf("%s (%s)", m.Name, m.Use)
	case m.Criteria != "":
		return fmt.Sprintf("%s (%s)", m.Name, m.Criteria)
	default:
		return m.Name
	}
}

// Effect words what a level does to a path.
func (l *Level) Effect() string {
	parts := []string{"the partition's SL"}
	if l.SL != Unset {
		parts[0] = fmt.Sprintf("SL %d", l.SL)
	}
	if limits := l.Limits(); limits != "" {
		parts = append(parts, limits)
	}
	if l.Life != Unset {
		parts = append(parts, fmt.Sprintf("packet life %d", l.Life))
	}
	if l.PKeys != nil {
		parts = append(parts, "only P_Key "+pkeys.spell(l.PKeys))
	}
	return strings.Join(parts, ", ")
}

// Limits words those of the MTU and the rate, or is empty.
func (l *Level) Limits() string {
	var parts []string
	if l.MTU != 0 {
		parts = append(parts, fmt.Sprintf("MTU up to %d", l.MTU.Bytes()))
	}
	if l.Rate != 0 {
		parts = append(parts, fmt.Sprintf("up to %g Gb/s", float64(l.Rate.Mbps())/1000))
	}
	return strings.Join(parts, ", ")
}
