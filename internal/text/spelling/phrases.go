package spelling

import (
	"fmt"
	"strings"
)

// Count returns words such as "1 host" or "3 hosts".
func Count[T int | int64](n T, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "ch"):
		noun += "es"
	case strings.HasSuffix(noun, "ry"):
		noun = strings.TrimSuffix(noun, "y") + "ies"
	default:
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Abridged lists a few names, and counts the rest.
func Abridged(names []string) string {
	const most = 4
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most-1], ", "), len(names)-most+1)
	}
	return strings.Join(names, ", ")
}

// YesOrNo words a flag.
func YesOrNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}
