package ibnl

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Modifiers choose the variant of each board. Boards are in lower case and variants in upper.
type Modifiers map[string]string

// ParseModifiers reads what follows "CFG:", such as "leaf1=R, leaf2=12x".
func ParseModifiers(text string) (Modifiers, error) {
	m := Modifiers{}
	for field := range strings.SplitSeq(text, ",") {
		if strings.TrimSpace(field) == "" {
			continue
		}
		board, variant, _ := strings.Cut(field, "=")
		if len(strings.Fields(board)) != 1 || len(strings.Fields(variant)) != 1 {
			return nil, fmt.Errorf("%.40q is no modifier: write BOARD=VARIANT, or BOARD=R for one that is removed", strings.TrimSpace(field))
		}
		m[strings.ToLower(strings.TrimSpace(board))] = strings.ToUpper(strings.TrimSpace(variant))
	}
	return m, nil
}

func removes(variant string) bool { return variant == "R" || variant == "X" || variant == "REMOVED" }

func (m Modifiers) checkUsed(used map[string]bool) error {
	for _, board := range slices.Sorted(maps.Keys(m)) {
		if !used[board] {
			return fmt.Errorf("CFG names the board %.40q, which this type does not have", board)
		}
	}
	return nil
}
