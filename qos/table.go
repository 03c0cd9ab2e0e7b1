package qos

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

// Entry is one turn of a lane. Weight counts units of 64 bytes; a port skips an entry of weight 0.
type Entry struct {
	VL     uint8 `json:"vl"`
	Weight uint8 `json:"weight"`
}

// Table is an arbitration table, which a port goes through again and again.
// It has at most 64 entries, and a lane may have several.
type Table []Entry

// ParseTable reads a table such as "0:64,1:128".
func ParseTable(text string) (Table, error) {
	var table Table
	for _, item := range items(text) {
		vlText, weightText, paired := strings.Cut(item, ":")
		if !paired {
			return nil, fmt.Errorf("%.20q is no VL:WEIGHT pair such as 0:64", item)
		}
		vl, vlErr := parseNumber("VL", vlText, dropVL-1)
		weight, weightErr := parseNumber("weight", weightText, 255)
		if err := cmp.Or(vlErr, weightErr); err != nil {
			return nil, err
		}
		table = append(table, Entry{vl, weight})
	}
	if err := table.validate(); err != nil {
		return nil, err
	}
	return table, nil
}

// String returns what ParseTable reads.
func (t Table) String() string {
	pairs := make([]string, len(t))
	for i, entry := range t {
		pairs[i] = fmt.Sprintf("%d:%d", entry.VL, entry.Weight)
	}
	return strings.Join(pairs, ",")
}

func (t Table) validate() error {
	if len(t) > maxEntries {
		return fmt.Errorf("an arbitration table holds 1 to %d entries, not %d", maxEntries, len(t))
	}
	for _, entry := range t {
		if entry.VL >= dropVL {
			return fmt.Errorf("an arbitration table holds VLs from 0 to %d, not %d", dropVL-1, entry.VL)
		}
	}
	return nil
}

// items splits a list, which may end in a comma.
func items(text string) []string {
	return strings.Split(strings.TrimSuffix(strings.TrimSpace(text), ","), ",")
}

// parseNumber takes hex and octal as C does, since OpenSM does.
func parseNumber(what, text string, most uint8) (uint8, error) {
	text = strings.TrimSpace(text)
	number, err := strconv.ParseUint(text, 0, 8)
	if err != nil || uint8(number) > most {
		return 0, fmt.Errorf("%s %.20q is not a number from 0 to %d", what, text, most)
	}
	return uint8(number), nil
}
