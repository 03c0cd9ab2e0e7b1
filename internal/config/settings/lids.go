package settings

import (
	"fmt"
	"strconv"
	"strings"

	"isrsh/internal/config"
	"isrsh/internal/ib/mad"
)

// ReservedLID is the first LID that a port gets when it needs one.
type ReservedLID struct {
	LID uint16
	// Force also takes it from a port that has it, and gives it to this one in place of another.
	Force bool
}

var reservedLID = config.Kind[ReservedLID]{Placeholder: "LID", Range: fmt.Sprintf("1 to %d", mad.MaxUnicastLID),
	Format: func(r ReservedLID) string {
		if r.Force {
			return fmt.Sprint(r.LID, " force")
		}
		return fmt.Sprint(r.LID)
	},
	Parse: func(text string) (ReservedLID, error) {
		number, force := strings.CutSuffix(text, " force")
		lid, err := strconv.ParseUint(number, 10, 16)
		if err != nil || lid == 0 || lid > mad.MaxUnicastLID {
			return ReservedLID{}, fmt.Errorf("%.40q is no LID from 1 to %d", text, mad.MaxUnicastLID)
		}
		return ReservedLID{uint16(lid), force}, nil
	}}

// ReservedLIDs is by port GUID, like OpenSM's guid2lid.
var ReservedLIDs = config.NewTable(config.Decl{Key: "sm.lids", Scope: config.Fabric, Mode: "sm", Generation: 1, Spell: func(port, lid string) []string {
	return append([]string{"lid", "set", port}, strings.Fields(lid)...)
}},
	config.GUID(), reservedLID)

var portsByLID = ReservedLIDs.By(func(_ mad.GUID, r ReservedLID) string { return fmt.Sprint(r.LID) })

// CheckReservedLIDs refuses one LID for two ports.
func CheckReservedLIDs(before, after config.Config) error {
	for port := range ReservedLIDs.Changed(before, after) {
		r, found := ReservedLIDs.Get(after, port)
		if !found {
			continue
		}
		for other := range portsByLID.All(after, fmt.Sprint(r.LID)) {
			if other != port {
				return fmt.Errorf("LID %d would be reserved for both %v and %v", r.LID, other, port)
			}
		}
	}
	return nil
}

// ClearReservedLIDs returns the edits that end all reservations.
func ClearReservedLIDs(c config.Config) (edits []config.Edit) {
	for port := range ReservedLIDs.All(c) {
		edits = append(edits, ReservedLIDs.Delete(port))
	}
	return edits
}
