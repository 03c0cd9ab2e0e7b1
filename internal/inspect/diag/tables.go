package diag

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"isrsh/internal/ib/discover"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/view"
)

// Tables is the result of ibroute and dump_fts.
type Tables struct {
	view.Fabric
	// All, NoDestinations and Multicast are the flags -a, -n and -M.
	All, NoDestinations, Multicast bool
	// First and Last restrict the LIDs; a Last of 0 is the switch's top.
	First, Last int

	switches []switchTable
}

type switchTable struct {
	where       string
	guid        mad.GUID
	name        string
	ports       int
	first, last int
	linear      []byte
	multicast   [][]uint8
}

// Read adds the table of the switch at the end of a route. Where is how its heading names the route.
func (t *Tables) Read(ctx context.Context, client *mad.Client, route mad.Route, where string) error {
	q := Query{Client: client, Route: route}
	node, err := q.node(ctx)
	if err != nil {
		return fmt.Errorf("%v: %w", route, err)
	}
	if node.Type != mad.Switch {
		return fmt.Errorf("%v is no switch, so it has no forwarding table", route)
	}
	table := switchTable{where: where, guid: node.GUID, ports: int(node.Ports), first: t.First}
	if index, known := t.Graph.Find(node.GUID); known {
		table.name = t.Description(index)
	}
	var info mad.SwitchInfo
	switch err = client.Get(ctx, route, mad.AttrSwitchInfo, 0, &info); {
	case err != nil:
	case t.Multicast:
		table.first, table.last = max(t.First, mad.FirstMulticastLID), mad.FirstMulticastLID+int(info.MulticastCap)-1
		if top := int(info.MulticastTop); top >= mad.FirstMulticastLID-1 {
			table.last = min(table.last, top)
		}
		table.last = t.upTo(table.last)
		table.multicast, err = discover.MulticastTable(ctx, client, route, table.ports, max(table.last-mad.FirstMulticastLID+1, 0))
	default:
		table.last = t.upTo(min(int(info.LinearTop), mad.MaxUnicastLID))
		table.linear, err = discover.LinearTable(ctx, client, route, table.last)
	}
	if err != nil {
		return fmt.Errorf("%v: %w", route, err)
	}
	t.switches = append(t.switches, table)
	return nil
}

func (t *Tables) upTo(top int) int {
	if t.Last != 0 {
		return min(t.Last, top)
	}
	return top
}

// ReadAll adds the table of every switch.
func (t *Tables) ReadAll(ctx context.Context, client *mad.Client) error {
	for _, node := range slices.Backward(t.Subnet.Switches()) {
		route := t.Subnet.NodeRoute(node)
		if err := t.Read(ctx, client, route, fmt.Sprintf("DR path slid 0; dlid 0; %v", route.Path)); err != nil {
			return err
		}
	}
	return nil
}

// WriteText implements shell.Result.
func (t *Tables) WriteText(w io.Writer) {
	valid := "valid "
	if t.All {
		valid = ""
	}
	destinations := map[int]string{}
	for i := range t.switches {
		s, err := &t.switches[i], error(nil)
		if t.Multicast {
			_, err = fmt.Fprintf(w, "%d %smlids dumped \n", t.writeMulticast(w, s), valid)
		} else {
			_, err = fmt.Fprintf(w, "%d %slids dumped \n", t.writeLinear(w, s, destinations), valid)
		}
		if err != nil {
			return
		}
	}
}

func (t *Tables) writeLinear(w io.Writer, s *switchTable, destinations map[int]string) (count int) {
	fmt.Fprintf(w, "Unicast lids [0x%x-0x%x] of switch %s guid %v (%s):\n  Lid  Out   Destination\n       Port     Info \n",
		s.first, s.last, s.where, s.guid, s.name)
	for lid := s.first; lid <= s.last; lid++ {
		port, destination := s.linear[lid], ""
		switch {
		case int(port) > s.ports && !t.All:
			continue
		case t.NoDestinations:
		case lid == 0:
			destination = ": (path #0 - illegal port)"
		case int(port) > s.ports:
			destination = ": (illegal port)"
		case destinations[lid] == "":
			destinations[lid] = t.destination(lid)
			fallthrough
		default:
			destination = destinations[lid]
		}
		fmt.Fprintf(w, "0x%04x %03d %s\n", lid, port, destination)
		count++
	}
	return count
}

func (t *Tables) destination(lid int) string {
	end, known := t.LIDs.Owner(lid)
	if !known {
		return ": (unknown node and type)"
	}
	port := t.Graph.Port(end)
	if lid != int(port.LID) {
		return fmt.Sprintf(": (path #%d out of %d: portguid %v)", lid-int(port.LID)+1, port.LIDs(), port.GUID)
	}
	return fmt.Sprintf(": (%v portguid %v: '%s')", t.Graph.Nodes[end.Node].Type, port.GUID, t.Description(end.Node))
}

func (t *Tables) writeMulticast(w io.Writer, s *switchTable) (count int) {
	fmt.Fprintf(w, "Multicast mlids [0x%x-0x%x] of switch %s guid %v (%s):\n", s.first, s.last, s.where, s.guid, s.name)
	row := func(cell func(port int) string) string {
		var cells strings.Builder
		for port := 0; port <= s.ports; port++ {
			fmt.Fprintf(&cells, "%1s ", cell(port))
		}
		return cells.String()
	}
	if s.ports > 9 {
		fmt.Fprintf(w, "            %s\n", row(func(port int) string {
			if port%10 != 0 {
				return ""
			}
			return fmt.Sprint(port / 10)
		}))
	}
	fmt.Fprintf(w, "     Ports: %s\n MLid\n", row(func(port int) string { return fmt.Sprint(port % 10) }))
	for lid := s.first; lid <= s.last; lid++ {
		if ports := s.multicast[lid-mad.FirstMulticastLID]; len(ports) > 0 || t.All {
			fmt.Fprintf(w, "0x%04x      %s\n", lid, row(func(port int) string { return strings.Repeat("x", bit(slices.Contains(ports, uint8(port)))) }))
			count++
		}
	}
	return count
}

type tableJSON struct {
	GUID mad.GUID `json:"guid"`
	Name string   `json:"name"`
	// Unicast has the port, and Multicast the ports, for each LID that has any.
	Unicast   map[int]uint8 `json:"unicast,omitempty"`
	Multicast map[int][]int `json:"multicast,omitempty"`
}

// MarshalJSON gives a list of switches.
func (t *Tables) MarshalJSON() ([]byte, error) {
	list := make([]json.RawMessage, len(t.switches))
	for i, s := range t.switches {
		table := tableJSON{s.guid, s.name, map[int]uint8{}, map[int][]int{}}
		for lid := s.first; lid <= s.last; lid++ {
			if t.Multicast {
				for _, port := range s.multicast[lid-mad.FirstMulticastLID] {
					table.Multicast[lid] = append(table.Multicast[lid], int(port))
				}
			} else if int(s.linear[lid]) <= s.ports {
				table.Unicast[lid] = s.linear[lid]
			}
		}
		var err error
		if list[i], err = json.Marshal(table); err != nil {
			return nil, err
		}
	}
	return json.Marshal(list)
}
