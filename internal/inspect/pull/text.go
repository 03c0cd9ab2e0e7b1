package pull

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"isrsh/internal/ib/naming"
	"isrsh/internal/text/spelling"
)

// Err is nil only if it is safe.
func (a *Answer) Err() error {
	switch a.Verdict {
	case Unsafe:
		return errors.New("it is not safe to pull: " + a.Reasons[0])
	case Unknown:
		return errors.New("it is not known to be safe to pull: not all could be checked")
	default:
		return nil
	}
}

// WriteText implements shell.Result.
func (a *Answer) WriteText(w io.Writer) {
	line := func(label, format string, args ...any) {
		fmt.Fprintf(w, "%-13s%s\n", label+":", fmt.Sprintf(format, args...))
	}
	line("Pulling", "%s (%s)", a.What, count(a.Cables, "link"))
	switch a.Verdict {
	case Unsafe:
		line("Verdict", "NOT SAFE: %s", strings.Join(a.Reasons, "; "))
	case Unknown:
		line("Verdict", "UNKNOWN: no harm was found, but not all could be checked")
	default:
		line("Verdict", "SAFE: it cuts off no host or manager, and no traffic between hosts crosses it")
	}
	if len(a.LostHosts) > 0 {
		line("Cuts off", "%s: %s", count(len(a.LostHosts), "host"), a.Hostlist)
	}
	if len(a.LostAdapters) > 0 {
		line("Cuts off", "%s of %s: %s", count(len(a.LostAdapters), "adapter"), naming.Hostlist(a.weakened), spelling.Abridged(a.LostAdapters))
	}
	if len(a.Switches) > 0 {
		line("Cuts off", "%s: %s", count(len(a.Switches), "switch"), naming.Abridged(a.Switches))
	}
	for _, manager := range a.Managers {
		line("Cuts off", "%s", manager)
	}
	crossing := count(a.HostPairs, "host pair") + ", " + count(a.MulticastLIDs, "multicast tree")
	if a.AdaptiveGroups > 0 {
		crossing += ", " + count(a.AdaptiveGroups, "adaptive group")
	}
	line("Crossing", "%s", crossing)
	if a.Cost == nil {
		line("Load", "at most %d host pairs on one link now", a.LoadNow)
		line("Repair", "unknown: %s", a.NoCost)
	} else {
		line("Load", "at most %d host pairs on one link now, and %d afterwards", a.LoadNow, a.LoadAfter)
		line("Repair", "%s moved, %d cleared", count(a.Moved, "entry"), a.Cleared)
	}
	for _, what := range a.Unchecked {
		line("Not checked", "%s", what)
	}
	for _, note := range a.Notes {
		line("Note", "%s", note)
	}
	if first := cmp.Or(a.Command, a.Remedy); first != "" {
		line("First", "%s", first)
	}
}
