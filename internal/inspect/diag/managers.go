package diag

import (
	"context"
	"fmt"
	"io"
	"slices"

	"isrsh/internal/event/health"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/view"
)

// Manager is a subnet manager and where it is.
type Manager struct {
	State       mad.SMState  `json:"state"`
	Port        uint8        `json:"port"`
	LID         uint16       `json:"lid"`
	GUID        mad.GUID     `json:"guid"`
	DeviceID    uint16       `json:"device_id"`
	Priority    uint8        `json:"priority"`
	Type        mad.NodeType `json:"node_type"`
	Description string       `json:"description"`
}

// Managers is the result of sm-list show: the master, and then the others by rank.
type Managers []Manager

// ListManagers asks every port that announces a manager. Those that stay silent are findings.
func ListManagers(ctx context.Context, client *mad.Client, f view.Fabric) (managers Managers, silent []health.Finding, err error) {
	found, unanswered, err := f.Subnet.AskManagers(ctx, client, mad.SMInfo{}, f.Subnet.Claimants(0))
	for _, end := range unanswered {
		silent = append(silent, health.ManagerSilent.At(health.AtPort(f.Directory, end), "%s announces a subnet manager that does not answer", f.Port(end)))
	}
	if lid, unseen := f.Subnet.UnseenMaster(); unseen {
		link := f.Subnet.Silent[0]
		silent = append(silent, health.ManagerSilent.At(health.AtPort(f.Directory, link),
			"the ports' subnet manager at LID %d, perhaps behind %s, does not answer", lid, f.Port(link)))
	}
	managers = Managers{}
	for _, m := range found {
		node := &f.Graph.Nodes[m.Port.Node]
		managers = append(managers, Manager{m.State, m.Port.Port, f.Graph.Port(m.Port).LID, m.GUID, node.DeviceID, m.Priority, node.Type, f.Description(m.Port.Node)})
	}
	slices.SortStableFunc(managers, func(a, b Manager) int { return int(b.State) - int(a.State) })
	return managers, silent, err
}

// WriteText prints the lines of ibdiagnet's list.
func (managers Managers) WriteText(w io.Writer) {
	if len(managers) == 0 {
		fmt.Fprintln(w, "No subnet manager answers.")
	}
	for _, m := range managers {
		fmt.Fprintf(w, "%s SM: Port=%d LID=%d GUID=%v devid=%d Priority:%d Node_Type=%s Node_Description=%s\n",
			[...]string{"Not-Active", "Discovering", "Standby", "Master", "Unknown"}[min(m.State, mad.SMMaster+1)], m.Port, m.LID, m.GUID, m.DeviceID, m.Priority,
			[...]string{mad.Adapter: "CA", mad.Switch: "SW", mad.Router: "RT"}[m.Type], m.Description)
	}
}
