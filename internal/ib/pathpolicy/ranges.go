package pathpolicy

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"isrsh/internal/ib/mad"
)

// Range includes both its ends.
type Range struct{ First, Last uint64 }

// Ranges are sorted, and do not touch each other.
type Ranges []Range

// Has reports whether a number is in one of the ranges.
func (rs Ranges) Has(n uint64) bool { return rs.holds(Range{n, n}) }

func (rs Ranges) holds(r Range) bool {
	i, _ := slices.BinarySearchFunc(rs, r.First, func(r Range, n uint64) int { return cmp.Compare(r.Last, n) })
	return i < len(rs) && rs[i].First <= r.First && r.Last <= rs[i].Last
}

// merged sorts and joins ranges in place.
func (rs Ranges) merged() Ranges {
	slices.SortFunc(rs, func(a, b Range) int { return cmp.Compare(a.First, b.First) })
	joined := rs[:0]
	for _, r := range rs {
		if last := len(joined) - 1; last >= 0 && (r.First <= joined[last].Last || r.First-1 == joined[last].Last) {
			joined[last].Last = max(joined[last].Last, r.Last)
		} else {
			joined = append(joined, r)
		}
	}
	return joined
}

// numbers is a kind of number, with its spelling.
type numbers struct {
	noun, format string
	least, most  uint64
}

var (
	guids      = numbers{"GUID", "0x%016x", 0, math.MaxUint64}
	serviceIDs = numbers{"service ID", "0x%x", 0, math.MaxUint64}
	pkeys      = numbers{"P_Key", "0x%04x", 0, math.MaxUint16}
	classes    = numbers{"QoS class", "%d", 0, MaxClass}
	ipPorts    = numbers{"port number", "%d", 0, math.MaxUint16}
	nodePorts  = numbers{"port of a node", "%d", 1, 254}
	sls        = numbers{"SL", "%d", 0, 15}
	mtuCodes   = numbers{"MTU code (1 is 256 bytes, 5 is 4096)", "%d", 1, 5}
	rateCodes  = numbers{"rate code (3 is 10 Gb/s, 16 is 100)", "%d", 2, 24}
	lifeCodes  = numbers{"packet life", "%d", 0, 63}
)

// MaxClass is the highest QoS class.
const MaxClass = 0xfff

// ParseServiceID reads a number as a policy spells it.
func ParseServiceID(text string) (uint64, error) { return serviceIDs.parse(text) }

// parse reads a number as C does, so a leading 0 makes it octal.
func (k numbers) parse(text string) (uint64, error) {
	text = strings.TrimSpace(text)
	n, err := strconv.ParseUint(text, 0, 64)
	if err != nil || n < k.least || n > k.most || strings.Trim(strings.TrimPrefix(strings.ToLower(text), "0x"), "0123456789abcdef") != "" || strings.HasPrefix(strings.ToLower(text), "0b") {
		return 0, fmt.Errorf("%.40q is no %s: give a number from "+k.format+" to "+k.format, text, k.noun, k.least, k.most)
	}
	return n, nil
}

// appendList reads numbers and ranges between commas. The result is not yet merged.
func (k numbers) appendList(list Ranges, text string) (Ranges, error) {
	for item := range strings.SplitSeq(text, ",") {
		from, to, isRange := strings.Cut(item, "-")
		if !isRange {
			to = from
		}
		first, firstErr := k.parse(from)
		last, lastErr := k.parse(to)
		if err := cmp.Or(firstErr, lastErr); err != nil {
			return nil, err
		}
		if k == pkeys {
			first, last = first&^mad.FullMember, last&^mad.FullMember
		}
		list = append(list, Range{min(first, last), max(first, last)})
	}
	return list, nil
}

func (k numbers) spell(list Ranges) string {
	var items []string
	for _, r := range list {
		item := fmt.Sprintf(k.format, r.First)
		if r.Last != r.First {
			item += fmt.Sprintf("-"+k.format, r.Last)
		}
		items = append(items, item)
	}
	return strings.Join(items, ", ")
}
