package topofile

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// repeatMark starts the second half of a file from WriteFDBsAndLFTs.
const repeatMark = "# The same tables again, for opensm -R file -U"

// repetition lets a reader pass over that half, up to the next .fdbs heading, as files may have been joined.
type repetition struct {
	inside bool
	lines  int
}

func (r *repetition) skips(line string) bool {
	r.inside = line == repeatMark || r.inside && !strings.HasPrefix(line, "dump_ucast_routes")
	if r.inside {
		r.lines++
	}
	return r.inside
}

// WriteLFTs writes tables for OpenSM's engine "file". Each row names its port, so that it holds even if OpenSM gives that another LID.
func WriteLFTs(w io.Writer, tables Tables, g *topology.Graph) error {
	return writeLFTs(w, tables, g, "")
}

// WriteFDBsAndLFTs writes one file for both ibdmchk and OpenSM. Each passes over the other's half,
// while OpenSM would take a plain .fdbs file for empty tables, and install those.
func WriteFDBsAndLFTs(w io.Writer, tables Tables, g *topology.Graph) error {
	if err := WriteFDBs(w, tables); err != nil {
		return err
	}
	if _, err := fmt.Fprintln(w, repeatMark); err != nil {
		return err
	}
	return writeLFTs(w, tables, g, " ") // the indent hides the rows from scripts that look for those of the first half
}

func writeLFTs(w io.Writer, tables Tables, g *topology.Graph, indent string) error {
	owners := g.IndexLIDs()
	starts, ends := make([]string, len(owners)), make([]string, len(owners))
	for lid := range owners {
		if owner, found := owners.Owner(lid); found {
			starts[lid], ends[lid] = fmt.Sprintf("%s0x%04x ", indent, lid), fmt.Sprintf(" # portguid %v\n", g.Port(owner).GUID)
		}
	}
	var text []byte
	for _, guid := range slices.Sorted(maps.Keys(tables)) {
		ports := tables[guid].Ports
		text = fmt.Appendf(text[:0], "%sUnicast lids [0-%d] of switch guid %v :\n", indent, max(len(owners)-1, 0), guid)
		for lid, port := range ports[:min(len(ports), len(owners))] {
			if port != mad.NoRoute && starts[lid] != "" {
				text = append(append(text, starts[lid]...), '0'+port/100, '0'+port/10%10, '0'+port%10)
				text = append(text, ends[lid]...)
			}
		}
		if _, err := w.Write(text); err != nil {
			return err
		}
	}
	return nil
}
