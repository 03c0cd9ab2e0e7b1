package diag

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"isrsh/internal/ib/mad"
)

// MadstatNode is "madstat N": NodeInfo and the description.
func MadstatNode(ctx context.Context, q Query) (Result, error) {
	info, infoErr := nodeInfo(ctx, q)
	if infoErr != nil {
		return nil, fmt.Errorf("%v: %w", q.Route, infoErr)
	}
	text, err := nodeDescription(ctx, q)
	if err != nil {
		return nil, fmt.Errorf("%v: %w", q.Route, err)
	}
	return asMadstat(append(info.(Fields).List, Field{"Description", text.(description).Text})), nil
}

// MadstatPort is "madstat P": a port's PortInfo.
func MadstatPort(ctx context.Context, q Query) (Result, error) {
	port, err := q.port(ctx)
	if err != nil {
		return nil, fmt.Errorf("%v: %w", q.Route, err)
	}
	fields := portFields(&port)
	for i := range fields {
		switch f := &fields[i]; f.Name {
		case "PhysLinkState":
			f.Name = "PhysState"
		case "CapMask":
			f.Value = hex(1, port.Capabilities)
		}
	}
	return asMadstat(fields[1:]), nil // the M_Key is never shown
}

// asMadstat gives what monitors written for the real switch parse: one line
// for each field, names in lower case, and no heading.
func asMadstat(fields []Field) Fields {
	for i := range fields {
		fields[i].Name = strings.ToLower(fields[i].Name)
	}
	return Fields{List: fields}
}

// ManagerInfo is the result of sminfo.
type ManagerInfo struct {
	LID      uint16      `json:"lid"`
	GUID     mad.GUID    `json:"guid"`
	Activity uint32      `json:"activity"`
	Priority uint8       `json:"priority"`
	State    mad.SMState `json:"state"`
}

// WriteText implements shell.Result.
func (m ManagerInfo) WriteText(w io.Writer) {
	state := [...]string{"SMINFO_NOTACT", "SMINFO_DISCOVER", "SMINFO_STANDBY", "SMINFO_MASTER", "???"}[min(m.State, mad.SMMaster+1)]
	fmt.Fprintf(w, "sminfo: sm lid %d sm guid 0x%x, activity count %d priority %d state %d %s\n",
		m.LID, uint64(m.GUID), m.Activity, m.Priority, uint8(m.State), state)
}

// MasterLID returns the LID of the subnet's master as the local port knows it.
func MasterLID(ctx context.Context, client *mad.Client) (uint16, error) {
	var own mad.PortInfo
	if err := client.Get(ctx, mad.Route{}, mad.AttrPortInfo, 0, &own); err != nil {
		return 0, fmt.Errorf("the local port: %w", err)
	}
	if own.SMLID == 0 {
		return 0, errors.New("no subnet manager has configured this port")
	}
	return own.SMLID, nil
}

// SMInfo asks the manager at the end of a route about itself.
func SMInfo(ctx context.Context, client *mad.Client, route mad.Route) (Result, error) {
	var info mad.SMInfo
	if err := client.Get(ctx, route, mad.AttrSMInfo, 0, &info); err != nil {
		return nil, fmt.Errorf("no subnet manager answers at %v: %w", route, err)
	}
	return ManagerInfo{route.LID, info.GUID, info.Activity, info.Priority, info.State}, nil
}

// Firmware returns the firmware version of the chip at a LID, or "unknown".
func Firmware(ctx context.Context, client *mad.Client, lid uint16) string {
	var request mad.Packet
	request.Request(lid, mad.ClassMellanox, mad.Get, mad.AttrGeneralInfo, 0)
	reply, err := client.Query(ctx, &request)
	if lid == 0 || err != nil {
		return "unknown"
	}
	var info mad.GeneralInfo
	reply.Load(&info)
	return versionText(&info)
}
