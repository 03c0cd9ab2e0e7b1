package web

import (
	"maps"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"isrsh/internal/config/clock"
	"isrsh/internal/event"
)

// query has the parameters of a request for a resource, checked. None is empty.
type query map[string]string

// choices are the values of the parameters that have few. Case does not matter.
var choices = map[string][]string{
	"severity": {string(event.Info), string(event.Warning), string(event.Critical)},
	"type":     {"switch", "adapter", "router"},
	"state":    {"down", "initialize", "armed", "active"},
	"source":   {"now", "background", "latest"},
	"scope":    {"fabric", "own"},
}

// parseQuery refuses what it does not know, since a filter that is ignored gives a wrong answer.
func parseQuery(r *http.Request, known []string) (query, error) {
	values, err := url.ParseQuery(r.URL.RawQuery)
	if err != nil {
		return nil, badRequest("the query is malformed: %v", err)
	}
	delete(values, "background")
	q := query{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(known, name) {
			return nil, badRequest("there is no parameter %.16q; this route takes %s", name, strings.Join(known, ", "))
		}
		if len(values[name]) > 1 {
			return nil, badRequest("%s is given more than once", name)
		}
		if q[name], err = checkParameter(name, values[name][0]); err != nil {
			return nil, err
		}
	}
	return q, nil
}

func checkParameter(name, value string) (string, error) {
	switch {
	case strings.TrimSpace(value) == "":
		return "", badRequest("%s is empty; give it a value, or leave it out", name)
	case !utf8.ValidString(value) || strings.ContainsFunc(value, unicode.IsControl):
		return "", badRequest("%s holds a control character or is not UTF-8", name)
	case choices[name] != nil:
		value = strings.ToLower(value)
		if !slices.Contains(choices[name], value) {
			return "", badRequest("%s is one of %s", name, strings.Join(choices[name], ", "))
		}
	case name == "limit" || name == "offset":
		least := map[string]int64{"limit": 1}[name]
		if number, err := strconv.ParseInt(value, 10, 32); err != nil || number < least {
			return "", badRequest("%s is a number from %d to %d", name, least, math.MaxInt32)
		}
	case name == "since" || name == "until":
		if _, err := clock.ParseMoment(value); err != nil {
			return "", badRequest("%s: %v", name, err)
		}
	}
	return value, nil
}

// allows reports whether a value passes the filter of that name.
func (q query) allows(name, value string) bool {
	return q[name] == "" || strings.EqualFold(q[name], value)
}

// window returns the part of so many items that offset and limit leave.
func (q query) window(total int) (from, to int) {
	offset, _ := strconv.Atoi(q["offset"])
	from = min(offset, total)
	if limit, err := strconv.Atoi(q["limit"]); err == nil {
		return from, from + min(limit, total-from)
	}
	return from, total
}
