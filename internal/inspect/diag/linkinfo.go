package diag

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/ib/view"
)

// LinkInfo is the result of iblinkinfo.
type LinkInfo struct {
	view.Fabric
	// Wanted selects the nodes to show.
	Wanted func(node int) bool
	// OnlyDown, Lines and Additional are the flags -d, -l and -p.
	OnlyDown, Lines, Additional bool
}

func (l LinkInfo) ports(node int) (ports []topology.End) {
	for number := 1; l.Wanted(node) && number <= l.Graph.Nodes[node].PortCount(); number++ {
		end := topology.End{Node: node, Port: uint8(number)}
		if state := l.Subnet.Info(end).State; state == mad.Down || state != 0 && !l.OnlyDown {
			ports = append(ports, end)
		}
	}
	return ports
}

// WriteText implements shell.Result.
func (l LinkInfo) WriteText(w io.Writer) {
	for _, index := range newestFirst(l.Fabric) {
		node, ports := &l.Graph.Nodes[index], l.ports(index)
		switch {
		case l.Lines || len(ports) == 0:
		case node.IsSwitch():
			fmt.Fprintf(w, "Switch: %v %s:\n", node.Ports[0].GUID, l.Description(index))
		case node.Type == mad.Router:
			fmt.Fprintf(w, "Router: %s:\n", l.Description(index))
		default:
			fmt.Fprintf(w, "CA: %s:\n", l.Description(index))
		}
		for _, end := range ports {
			own := l.Graph.EndPort(end)
			switch {
			case l.Lines:
				fmt.Fprintf(w, "%v \"%30s\" ", own.GUID, l.Description(index))
			case node.IsSwitch():
				fmt.Fprint(w, "      ")
			default:
				fmt.Fprintf(w, "      %v ", own.GUID)
			}
			fmt.Fprintf(w, "%6d %4d[%2s] ==%s==>  %s\n", own.LID, end.Port, l.front(end), l.link(end), l.remote(end))
		}
	}
}

func (l LinkInfo) front(e topology.End) string {
	if number := l.Layout.FrontPort(e); number != 0 {
		return fmt.Sprint(number)
	}
	return ""
}

func (l LinkInfo) link(e topology.End) string {
	info := l.Subnet.Info(e)
	text := fmt.Sprintf("(%3s %18s %6v/%8v)", widthText(info.WidthActive), speedText(l.Graph.Port(e).Speed), info.State, info.Phys)
	if info.State == mad.Down {
		text = fmt.Sprintf("(%14s%6v/%8v)", "", info.State, info.Phys)
	}
	if l.Additional && info.State != mad.Down {
		text += fmt.Sprintf(" (HOQ:%d VL_Stall:%d)", info.HeadOfQueueLife, info.StallCount)
	}
	return text
}

func (l LinkInfo) remote(e topology.End) string {
	peer, linked := l.Graph.Port(e).Peer()
	guid := ""
	switch {
	case !linked:
		return fmt.Sprintf("%11s[  ] \"\" ( )", "")
	case l.Lines:
		guid = l.Graph.EndPort(peer).GUID.String() + " "
	}
	widthHint, speedHint := "", ""
	width, speed := l.Best(e, peer)
	if width != l.Graph.Port(e).Width {
		widthHint = "Could be " + widthText(width)
	}
	if speed > l.Graph.Port(e).Speed {
		speedHint = "Could be " + speedText(speed)
	}
	return fmt.Sprintf("%s%6d %4d[%2s] \"%s\" (%s %s)", guid, l.Graph.EndPort(peer).LID, peer.Port, l.front(peer), l.Description(peer.Node), widthHint, speedHint)
}

func widthText(w mad.Width) string { return strings.ToUpper(w.String()) }

// speedText is a lane's signalling rate.
func speedText(s mad.Speed) string {
	return [...]string{
		"Extended speed", "2.5 Gbps", "5.0 Gbps", "10.0 Gbps", "10.0 Gbps (FDR10)",
		"14.0625 Gbps", "25.78125 Gbps", "53.125 Gbps", "106.25 Gbps", "212.5 Gbps",
	}[s]
}

// MarshalJSON gives a list of ports.
func (l LinkInfo) MarshalJSON() ([]byte, error) {
	ports := []view.PortStatus{}
	for _, node := range slices.Backward(newestFirst(l.Fabric)) {
		for _, end := range l.ports(node) {
			ports = append(ports, l.Status(end))
		}
	}
	return json.Marshal(ports)
}
