package recap

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"isrsh/internal/event"
	"isrsh/internal/text/spelling"
)

const (
	// screenLines leaves a line of a classic terminal for the prompt.
	screenLines = 23
	stateWidth  = len("STANDS  ")
	maxHostlist = 60
	maxMessage  = 160
)

// WriteText writes one screen, or with Full all.
func (r *Report) WriteText(w io.Writer) {
	head := []string{fmt.Sprintf("From %s to %s: %s.", r.From.In(r.now.Location()).Format(time.DateTime), r.To.In(r.now.Location()).Format(time.DateTime), r.verdict())}
	tail := slices.Concat(r.findingLines(), r.configurationLines(), r.routeLines(), r.blindLines())
	var entries []string
	if r.Full {
		for _, e := range r.Entries {
			entries = append(entries, r.rowLine(row{e}))
		}
	} else {
		const fewest = 6
		room := max(screenLines-len(head)-len(tail)-1, fewest)
		rows := rowsOf(r.Entries)
		if entries = r.entryLines(rows, room); len(rows) > room {
			tail = append(tail, `Add "full" or "| json" to see all.`)
		}
	}
	for _, line := range slices.Concat(head, entries, tail) {
		fmt.Fprintln(w, strings.Map(printable, line))
	}
}

// AddWords gives the JSON the words and the time zone of the text, for pages.
func (r *Report) AddWords() {
	r.Summary = r.verdict()
	for _, e := range r.Entries {
		e.State, e.Text = strings.ToLower(e.state()), r.rowLine(row{e})[stateWidth:]
	}
	zone := r.now.Location()
	r.From, r.To = r.From.In(zone), r.To.In(zone)
	for i, f := range r.Findings {
		r.Findings[i].From, r.Findings[i].To = f.From.In(zone), f.To.In(zone)
	}
	for _, changes := range [][]Change{r.Configuration, r.Reroutes, r.Manager} {
		for i := range changes {
			changes[i].Time = changes[i].Time.In(zone)
		}
	}
}

// printable keeps a name or a summary from moving the cursor, or from forging a line.
func printable(r rune) rune {
	if unicode.IsPrint(r) {
		return r
	}
	return ' '
}

func (r *Report) verdict() (words string) {
	faulty, standing, ended := 0, 0, 0
	for _, e := range r.Entries {
		if e.Stands {
			standing++
		}
		if e.Severity != event.Info {
			faulty++
		}
		if e.Severity != event.Info && e.state() == over {
			ended++
		}
	}
	switch {
	case faulty == 0:
		words = "no fault of a cable or node was seen"
	case ended == faulty:
		words = "faults at " + spelling.Count(faulty, "place") + ", no longer standing"
	case standing == 0:
		words = "faults at " + spelling.Count(faulty, "place") + ", none known to stand"
	default:
		words = fmt.Sprintf("faults at %s, still standing at %d", spelling.Count(faulty, "place"), standing)
	}
	if lesser := len(r.Entries) - faulty; lesser > 0 {
		words += "; changes or a few errors at " + spelling.Count(lesser, "place")
	}
	if r.Elsewhere > 0 {
		words += fmt.Sprintf(" (%d more elsewhere in the fabric)", r.Elsewhere)
	}
	if faulty == 0 && len(r.BlindSpots) > 0 {
		words += ", but not all is known"
	}
	return words
}

const over = "over"

func (e *Entry) state() string {
	switch {
	case e.Stands:
		return "STANDS"
	case slices.ContainsFunc(e.Faults, func(f *Fault) bool { return f.Gone }):
		return "gone"
	case slices.ContainsFunc(e.Faults, func(f *Fault) bool { return f.isUnconfirmed }):
		return "cleared"
	case e.Severity == event.Info, !slices.ContainsFunc(e.Faults, func(f *Fault) bool { return f.lasts || f.CounterOnly > 0 }):
		return "note" // nothing tells of an end
	default:
		return over
	}
}

func (r *Report) rowLine(entries row) string {
	e := entries[0]
	where := e.words + ": "
	switch {
	case len(entries) > 1:
		where = fmt.Sprintf("%s, and likewise %s of %s: ", e.words, spelling.Count(len(entries)-1, "more cable"), e.Hosts)
	case e.Kind == ofSwitch:
		where = "switch " + where
	case e.Kind == ofOther:
		where = ""
	}
	faults := make([]string, len(e.Faults))
	for i, f := range e.Faults {
		faults[i] = r.faultWords(f, e.Kind == ofOther)
	}
	line := fmt.Sprintf("%-*s%s%s", stateWidth, e.state(), where, strings.Join(faults, "; "))
	switch {
	case e.Kind == ofHost:
		return line
	case r.Full && e.Hosts != "":
		return line + "; hosts " + e.Hosts
	}
	return line + hostWords(e.hosts.names, e.Hosts)
}

func hostWords(names []string, list string) string {
	switch {
	case len(names) == 0:
		return ""
	case len(names) == 1:
		return "; host " + list
	}
	return fmt.Sprintf("; %d hosts %s", len(names), clip(list, maxHostlist))
}

func clip(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most]) + "..."
	}
	return text
}

func (r *Report) faultWords(f *Fault, withMessage bool) string {
	if f.What == erred {
		var counts []string
		for _, name := range slices.Sorted(maps.Keys(f.Errors)) {
			counts = append(counts, fmt.Sprint(f.Errors[name], " ", name))
		}
		return "counted " + strings.Join(counts, ", ")
	}
	words := cmp.Or(map[string]string{silent: "did not answer", rerated: "changed its rate", cameUp: "came up"}[f.What], f.What)
	if f.lasts && !withMessage && !slices.Contains(byWeight, f.What) {
		words = "alarm " + words
	}
	if f.Count > 1 {
		words += fmt.Sprintf(" %d times", f.Count)
	}
	if f.CounterOnly == f.Count && f.Stands {
		return words + " by LinkDownedCounter, and is down now"
	}
	if f.CounterOnly == f.Count {
		return words + " by LinkDownedCounter, unseen by any sweep"
	}
	if f.CounterOnly > 0 {
		words += fmt.Sprintf(" (%d only by LinkDownedCounter)", f.CounterOnly)
	}
	words += " " + r.timeWords(f)
	if f.ClearedBy != "" {
		words += ", alarm cleared by hand by " + f.ClearedBy
	}
	if f.Gone {
		words += ", then its socket got another cable"
	}
	if isCheck := f.isOfCheck(); !f.Reworded.IsZero() && (withMessage || isCheck) {
		words += ", as of " + clock(f.Reworded, r.now)
	} else if isCheck && f.Earlier && f.Stands {
		words += ", now" // it may have been reworded before the span
	}
	if withMessage {
		return words + ": " + clip(f.Message, maxMessage)
	}
	if detail := f.detail(); detail != "" {
		words += " (" + clip(detail, maxMessage) + ")"
	}
	return words
}

// detail is the part of a message that the line lacks: the rate, the old place or the old node.
func (f *Fault) detail() string {
	from := func(word string) string {
		if at := strings.LastIndex(f.Message, " "+word+" "); at >= 0 {
			return f.Message[at+1:]
		}
		return ""
	}
	switch f.What {
	case slowed:
		return cmp.Or(from("runs at"), from("from"))
	case rerated:
		return from("from")
	case moved:
		old, _, _ := strings.Cut(from("moved from"), " to ")
		return strings.TrimPrefix(old, "moved ")
	case replaced:
		return strings.Replace(from("has replaced"), "has replaced", "was", 1)
	}
	if f.isOfCheck() {
		return f.Message
	}
	return ""
}

func (f *Fault) isOfCheck() bool {
	return f.What == event.CheckWarning.Name || f.What == event.CheckCritical.Name
}

// timeWords say when a fault was, and for how long within the span.
func (r *Report) timeWords(f *Fault) string {
	first, last := clock(f.First, r.now), clock(f.Last, r.now)
	if f.First.IsZero() {
		first = "before " + clock(r.From, r.now)
	} else if !f.Since.IsZero() {
		first = fmt.Sprintf("between %s and %s (unseen)", clock(f.Since, r.now), first)
	}
	var when string
	switch {
	case f.Stands && f.Count == 1:
		when = "since " + first
	case f.Count == 1 && !f.Since.IsZero() && (!f.lasts || f.Last.Sub(f.First) < time.Second):
		when = first
	case first == last:
		when = "at " + first
	case f.Count == 1 && f.Unseen > 0 && f.Since.IsZero():
		when = fmt.Sprintf("from %s to %s at the latest", first, last)
	default:
		when = fmt.Sprintf("from %s to %s", first, last)
	}
	if !f.lasts {
		return when
	}
	if f.What == flapped {
		when += ", down"
	} else {
		when += ","
	}
	when += " for " + f.lasted()
	switch {
	case f.Earlier || r.To.Before(f.Last) || f.Stands && r.To.Before(r.now):
		when += " of this span"
	case f.Count > 1:
		when += " in all"
	}
	if f.Stands && f.Count > 1 {
		when += ", and still"
	}
	return when
}

func (f *Fault) lasted() string {
	switch least, most := length(f.MinSeconds), length(f.MaxSeconds); {
	case f.Unseen == 0:
		return least
	case f.MinSeconds < 1:
		return "at most " + most
	case most != least:
		return least + " to " + most
	default:
		return "about " + least
	}
}

// clock gives the date only for what is a day or more ago.
func clock(t, now time.Time) string {
	if ago := now.Sub(t); ago > -time.Minute && ago < 24*time.Hour {
		return t.In(now.Location()).Format(time.TimeOnly)
	}
	return t.In(now.Location()).Format(time.DateTime)
}

func length(seconds float64) string {
	const minute, hour, day = 60, 3600, 86400
	switch s := int(seconds + 0.5); {
	case seconds < 1:
		return fmt.Sprintf("%.0fms", seconds*1000)
	case s < minute:
		return fmt.Sprintf("%ds", s)
	case s < hour:
		return fmt.Sprintf("%dm%02ds", s/minute, s%minute)
	case s < 2*day:
		return fmt.Sprintf("%dh%02dm", s/hour, s%hour/minute)
	default:
		return fmt.Sprintf("%dd%02dh", s/day, s%day/hour)
	}
}
