package naming

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Hostlist spells names as Slurm does, such as "gpu[001-064,070],login1". Only a number at
// the end of a name goes into a range, since Slurm before 23.11 takes no other.
func Hostlist(names []string) string {
	type numbered struct {
		prefix, digits string
		number         uint64
	}
	parts := make([]numbered, len(names))
	for i, name := range names {
		parts[i].prefix = name
		prefix := strings.TrimRight(name, "0123456789")
		if number, err := strconv.ParseUint(name[len(prefix):], 10, 32); err == nil && prefix != "" {
			parts[i] = numbered{prefix, name[len(prefix):], number}
		}
	}
	slices.SortFunc(parts, func(a, b numbered) int {
		return cmp.Or(CompareNames(a.prefix, b.prefix), strings.Compare(a.prefix, b.prefix), len(a.digits)-len(b.digits), cmp.Compare(a.number, b.number))
	})
	var items []string
	for parts = slices.Compact(parts); len(parts) > 0; {
		first, count := parts[0], 0
		var spans []string
		for first.digits != "" && count < len(parts) && parts[count].prefix == first.prefix {
			start := count
			for count++; count < len(parts) && parts[count].prefix == first.prefix &&
				parts[count].digits == fmt.Sprintf("%0*d", len(parts[start].digits), parts[count-1].number+1); {
				count++
			}
			span := parts[start].digits
			if count-start > 1 {
				span += "-" + parts[count-1].digits
			}
			spans = append(spans, span)
		}
		if count <= 1 {
			items, parts = append(items, first.prefix+first.digits), parts[1:]
		} else {
			items, parts = append(items, first.prefix+"["+strings.Join(spans, ",")+"]"), parts[count:]
		}
	}
	return strings.Join(items, ",")
}
