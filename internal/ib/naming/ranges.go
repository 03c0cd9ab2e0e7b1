package naming

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"isrsh/internal/ib/topology"
)

// Items splits a list at the commas outside brackets. A name that itself holds a comma stays whole.
func (d *Directory) Items(text string) []string {
	if items := listItem.FindAllString(text, -1); items != nil && len(d.named(text)) == 0 {
		return items
	}
	return []string{text}
}

// Expand returns the names in one of Slurm's hostlists, such as "gpu[001-064,070],login1", whether or not nodes have them.
func (d *Directory) Expand(text string) (all []string, err error) {
	for _, item := range d.Items(text) {
		names := []string{item}
		if len(d.named(item)) == 0 { // a description may itself hold brackets
			if names, err = expand(strings.TrimSpace(item)); err != nil {
				return nil, err
			}
		}
		if all = append(all, names...); len(all) > topology.MaxNodes {
			return nil, fmt.Errorf("the list holds more than the limit of %d names", topology.MaxNodes)
		}
	}
	return all, nil
}

var listItem = regexp.MustCompile(`(?:\[[^\]]*\]|[^,])+`)

var rangePattern = regexp.MustCompile(`^(.*?)\[([0-9,-]+)\](.*)$`)

// brokenRange matches a range that lacks a bracket, or is empty.
var brokenRange = regexp.MustCompile(`\[[0-9,-]*$|^[^\[]*\]|\[\]`)

// maxExpanded bounds the bytes that a range may come to, since each name may be as long as a line.
const maxExpanded = 16 << 20

// expand spells out the ranges in a name. Numbers are as wide as a range's first.
func expand(text string) ([]string, error) {
	m := rangePattern.FindStringSubmatch(text)
	if m == nil {
		if brokenRange.MatchString(text) {
			return nil, fmt.Errorf("%.60q is no range: write it as in node[001-064,070]", text)
		}
		return []string{text}, nil
	}
	tails, err := expand(m[3])
	if err != nil {
		return nil, err
	}
	var names []string
	for span := range strings.SplitSeq(m[2], ",") {
		from, to, isSpan := strings.Cut(span, "-")
		if !isSpan {
			to = from
		}
		first, firstErr := strconv.ParseUint(from, 10, 32)
		last, lastErr := strconv.ParseUint(to, 10, 32)
		if firstErr != nil || lastErr != nil || last < first {
			return nil, fmt.Errorf("%q is no range: write it as in node[001-064,070]", span)
		}
		switch count := len(names) + int(last-first+1)*len(tails); {
		case count > topology.MaxNodes:
			return nil, fmt.Errorf("the range holds more than the limit of %d names", topology.MaxNodes)
		case count*(len(m[1])+len(from)+len(tails[0])) > maxExpanded:
			return nil, fmt.Errorf("the range holds more than the limit of %d MiB of names", maxExpanded>>20)
		}
		for number := first; number <= last; number++ {
			for _, tail := range tails {
				names = append(names, fmt.Sprintf("%s%0*d%s", m[1], len(from), number, tail))
			}
		}
	}
	return names, nil
}
