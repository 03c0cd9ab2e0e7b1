package opensmconf

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/text/spelling"
	"isrsh/internal/text/textfile"
)

// lidRange is one record of guid2lid.
type lidRange struct {
	port        mad.GUID
	first, last int
	line        int
}

// writeLIDs puts a blank line behind each record, without which OpenSM loses the next.
func writeLIDs(w io.Writer, ranges []lidRange) error {
	for _, r := range ranges {
		if _, err := fmt.Fprintf(w, "%v 0x%04x 0x%04x\n\n", r.port, r.first, r.last); err != nil {
			return err
		}
	}
	return nil
}

// readLIDs drops the records that OpenSM drops, with a note. A line that is no record is an error.
func readLIDs(file, text string) (ranges []lidRange, dropped []textfile.Note, err error) {
	const mostPerPort = 128
	taken, seen := make([]bool, mad.MaxUnicastLID+1), map[mad.GUID]bool{}
	for number, line := range textfile.Lines(text) {
		line, _, _ = strings.Cut(line, "#")
		words := strings.Fields(line)
		if len(words) == 0 {
			continue
		}
		r, isRecord := parseLIDRange(words)
		fault := ""
		switch r.line = number; {
		case !isRecord:
			return nil, nil, textfile.Note{File: file, Line: number, Text: "expected a port's GUID, its first LID and its last"}
		case r.first == 0 || r.last < r.first || r.last >= len(taken) || r.last-r.first >= mostPerPort:
			fault = "that is no range of unicast LIDs for one port"
		case seen[r.port] || slices.Contains(taken[r.first:r.last+1], true):
			fault = "an earlier line has that port or LID"
		}
		if fault != "" {
			dropped = append(dropped, textfile.Note{File: file, Line: number, Text: fault + "; the line is left out"})
			continue
		}
		for lid := r.first; lid <= r.last; lid++ {
			taken[lid] = true
		}
		ranges, seen[r.port] = append(ranges, r), true
	}
	return ranges, dropped, nil
}

func parseLIDRange(words []string) (r lidRange, ok bool) {
	if len(words) != 3 {
		return r, false
	}
	guid, guidErr := strconv.ParseUint(words[0], 0, 64)
	first, firstErr := strconv.ParseUint(words[1], 0, 31)
	last, lastErr := strconv.ParseUint(words[2], 0, 31)
	return lidRange{port: mad.GUID(guid), first: int(first), last: int(last)}, guid != 0 && guidErr == nil && firstErr == nil && lastErr == nil
}

// guardLMC leaves out an LMC that would change LIDs in use, unless it is to replace them.
func (f *follower) guardLMC() error {
	lmc := settings.LMC.Get(f.wanted())
	if lmc == settings.LMC.Get(f.Config) {
		return nil
	}
	g, _, err := f.Fabric()
	if err != nil {
		return err
	}
	changed := 0
	for end, port := range g.EndPorts() {
		if port.LID != 0 && int(port.LMC) != lmc && !g.Nodes[end.Node].IsSwitch() {
			changed++
		}
	}
	if changed == 0 || f.ReplaceLIDs {
		f.Renumbered = changed
		return nil
	}
	f.Edits = slices.DeleteFunc(f.Edits, func(e config.Edit) bool { return e.Decl == settings.LMC.Decl })
	f.Taken = slices.DeleteFunc(f.Taken, func(option string) bool { return option == lmcOption })
	reason := fmt.Sprintf("it would change LIDs in use for %s; replace-lids takes it", spelling.Count(changed, "port"))
	f.leaveOut(f.lmcLine, lmcOption, reason)
	f.warnf("%s is left out: %s", lmcOption, reason)
	return nil
}

// takeLIDs makes the file the list of reserved LIDs. Unless it is to replace them, it leaves out what would change a LID in use.
func (f *follower) takeLIDs(file, text string) (string, error) {
	ranges, dropped, err := readLIDs(file, text)
	if err != nil {
		return "", err
	}
	if ranges == nil {
		warnOf(f, file, dropped)
		f.warnf("%s holds no LID", file)
		return "", nil
	}
	g, _, err := f.Fabric()
	if err != nil {
		return "", err
	}
	present, owners, perHost := map[mad.GUID]topology.End{}, g.IndexLIDs(), 1<<settings.LMC.Get(f.wanted())
	for end, port := range g.EndPorts() {
		present[port.GUID] = end
	}
	var taken []config.Edit
	var clashes []string
	for _, r := range ranges {
		end, isPresent := present[r.port]
		if isPresent && !g.Nodes[end.Node].IsSwitch() && r.first%perHost != 0 {
			dropped = append(dropped, textfile.Note{File: file, Line: r.line, Text: fmt.Sprintf("the LMC needs a multiple of %d; the line is left out", perHost)})
			continue
		}
		clash := isPresent && g.Port(end).LID != 0 && int(g.Port(end).LID) != r.first
		for lid := r.first; lid <= r.last; lid++ {
			owner, inUse := owners.Owner(lid)
			clash = clash || inUse && g.Port(owner).GUID != r.port
		}
		had, _ := settings.ReservedLIDs.Get(f.Config, r.port)
		wanted := settings.ReservedLID{LID: uint16(r.first), Force: f.ReplaceLIDs || had.Force && int(had.LID) == r.first}
		if clash {
			clashes = append(clashes, r.port.String())
		}
		if !clash || wanted.Force {
			edit, err := settings.ReservedLIDs.Set(r.port, wanted)
			if err != nil {
				return "", textfile.Note{File: file, Line: r.line, Text: err.Error()}
			}
			taken = append(taken, edit)
		}
	}
	warnOf(f, file, dropped)
	if taken != nil {
		f.replaceReservations(file, taken)
	}
	summary := "the LIDs of " + spelling.Count(len(taken), "port")
	switch kept := len(clashes); {
	case kept > 0 && f.ReplaceLIDs:
		summary += fmt.Sprintf(", %d of them in place of LIDs in use", kept)
	case kept > 0:
		summary += fmt.Sprintf(", without %d that would change LIDs in use", kept)
		f.warnf("%s would change LIDs in use for %s, such as %s; those stay unless you add replace-lids", file, spelling.Count(kept, "port"), clashes[0])
	}
	return summary, nil
}

func (f *follower) replaceReservations(file string, taken []config.Edit) {
	f.Edits = slices.Concat(f.Edits, settings.ClearReservedLIDs(f.Config), taken)
	wanted, ended := f.wanted(), 0
	for port := range settings.ReservedLIDs.All(f.Config) {
		if _, stays := settings.ReservedLIDs.Get(wanted, port); !stays {
			ended++
		}
	}
	if ended > 0 {
		f.warnf("%s takes the place of the reserved LIDs, which ends %s", file, spelling.Count(ended, "reservation"))
	}
}
