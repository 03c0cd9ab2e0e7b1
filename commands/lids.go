package commands

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/view"
	"isrsh/internal/text/spelling"
	"isrsh/shell"
)

func lidCommands() []*shell.Command {
	port := nodeArg("PORT", "A port's GUID, or a node with one port in the fabric")
	return list(
		query("lid show", "Show the LIDs that are reserved for ports", showReservedLIDs).since(1),
		setting("lid set PORT LID [force]", "Reserve a LID for when a port needs one; with force, change LIDs in use for it", reserveLID,
			port, numberArg("LID", "The port's first LID", 1, mad.MaxUnicastLID)).since(1),
		setting("lid delete (all|PORT)", "End a reservation; the port keeps the LID that it has", deleteReservedLID, port).since(1),
	)
}

// portGUID resolves PORT. A GUID needs no fabric, and may be that of an absent port.
func (c call) portGUID() (mad.GUID, error) {
	if guid, err := mad.ParseGUID(c.text("PORT")); err == nil && guid > mad.PermissiveLID {
		return guid, nil
	}
	f, err := c.fabric()
	if err != nil {
		return 0, err
	}
	end, err := f.Resolve(c.text("PORT"))
	if err != nil {
		return 0, err
	}
	return f.Graph.EndPort(end).GUID, nil
}

func reserveLID(c call) (shell.Result, error) {
	guid, err := c.portGUID()
	if err != nil {
		return nil, err
	}
	wanted := settings.ReservedLID{LID: uint16(c.number("LID")), Force: c.Has("force")}
	edit, err := settings.ReservedLIDs.Set(guid, wanted)
	if err != nil {
		return nil, err
	}
	return nil, c.change(edit)
}

func deleteReservedLID(c call) (shell.Result, error) {
	if c.Has("all") {
		return nil, c.change(settings.ClearReservedLIDs(c.config())...)
	}
	guid, err := c.portGUID()
	if err != nil {
		return nil, err
	}
	if _, found := settings.ReservedLIDs.Get(c.config(), guid); !found {
		return nil, fmt.Errorf("no LID is reserved for %v", guid)
	}
	return nil, c.change(settings.ReservedLIDs.Delete(guid))
}

type reservedLIDRow struct {
	LID   uint16   `json:"lid"`
	Port  mad.GUID `json:"port_guid"`
	Force bool     `json:"force"`
	// Name is empty for an absent port.
	Name string `json:"name,omitempty"`
	Has  uint16 `json:"has_lid"`
}

func reservedLIDRows(f view.Fabric, reserved map[mad.GUID]settings.ReservedLID) (rows []reservedLIDRow) {
	for end, port := range f.Graph.EndPorts() {
		if r, found := reserved[port.GUID]; found {
			rows = append(rows, reservedLIDRow{r.LID, port.GUID, r.Force, f.Formal().Name(end.Node), port.LID})
			delete(reserved, port.GUID)
		}
	}
	for guid, r := range reserved {
		rows = append(rows, reservedLIDRow{LID: r.LID, Port: guid, Force: r.Force})
	}
	slices.SortFunc(rows, func(a, b reservedLIDRow) int { return cmp.Compare(a.LID, b.LID) })
	return rows
}

func showReservedLIDs(c call) (shell.Result, error) {
	f, err := c.fabric()
	if err != nil {
		return nil, err
	}
	rows := reservedLIDRows(f, maps.Collect(settings.ReservedLIDs.All(c.Device.Config.Config())))
	return table(rows, "LID\tPort GUID\tForce\tHas LID\tNode", "No LID is reserved.", func(r reservedLIDRow) []any {
		if r.Name == "" {
			return []any{r.LID, r.Port, spelling.YesOrNo(r.Force), "-", "(not in the fabric)"}
		}
		return []any{r.LID, r.Port, spelling.YesOrNo(r.Force), r.Has, r.Name}
	}), nil
}
