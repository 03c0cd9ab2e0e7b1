package umad

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/Mellanox/rdmamap"

	"isrsh/internal/ib/mad"
)

// Place is a local adapter's port. What is left zero is for libibumad to choose.
type Place struct {
	Device string
	Port   int
}

// ParsePlace reads "", "DEVICE" or "DEVICE:PORT".
func ParsePlace(text string) (Place, error) {
	device, portText, hasPort := strings.Cut(text, ":")
	port, err := strconv.ParseUint(portText, 10, 8)
	if hasPort && err != nil || strings.ContainsAny(device, "/ ") || strings.HasPrefix(device, "-") {
		return Place{}, fmt.Errorf("%q is no local port: write DEVICE or DEVICE:PORT, as in mlx5_0:1", text)
	}
	return Place{device, int(port)}, nil
}

func (p Place) String() string { return fmt.Sprintf("%s:%d", p.Device, p.Port) }

func (p Place) attribute(name string) string {
	text, _ := os.ReadFile(filepath.Join(rdmamap.RdmaClassDir, p.Device, rdmamap.RdmaPortsdir, strconv.Itoa(p.Port), name))
	return strings.TrimSpace(string(text))
}

// localPorts lists the ports of all RDMA devices.
func localPorts() (places []Place) {
	for _, device := range slices.Sorted(slices.Values(rdmamap.GetRdmaDeviceList())) {
		for _, port := range slices.Sorted(slices.Values(rdmamap.GetPorts(device))) {
			if number, err := strconv.Atoi(port); err == nil {
				places = append(places, Place{device, number})
			}
		}
	}
	return places
}

// choose returns the best InfiniBand port that fits what is wanted: one whose
// link is up goes first. If this host shows no device at all, libibumad has the
// last word, since it may be running under a simulator's shim.
func choose(wanted Place) (Place, error) {
	all := localPorts()
	if len(all) == 0 {
		return wanted, nil
	}
	var fitting []Place
	var names []string
	for _, p := range all {
		ethernet := p.attribute("link_layer") == "Ethernet"
		if names = append(names, p.String()); ethernet {
			names[len(names)-1] += " (Ethernet)"
		} else if (wanted.Device == "" || wanted.Device == p.Device) && (wanted.Port == 0 || wanted.Port == p.Port) {
			fitting = append(fitting, p)
		}
	}
	if len(fitting) == 0 {
		return wanted, fmt.Errorf("this host has no such InfiniBand port; its RDMA ports are %s", strings.Join(names, ", "))
	}
	return fitting[max(slices.IndexFunc(fitting, func(p Place) bool { return strings.HasSuffix(p.attribute("phys_state"), "LinkUp") }), 0)], nil
}

// find returns the port that has a GUID, whatever its device is called now. As for choose, a host that shows no device gets the fallback.
func find(guid mad.GUID, fallback Place) (Place, error) {
	all := localPorts()
	if len(all) == 0 {
		return fallback, nil
	}
	for _, p := range all {
		if p.attribute("link_layer") != "Ethernet" && guidAtEnd(p.attribute("gids/0")) == guid {
			return p, nil
		}
	}
	return Place{}, fmt.Errorf("this host has no InfiniBand port with the GUID %v", guid)
}
