package umad

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/Mellanox/rdmamap"
)

// netClassDir is a variable for tests, as rdmamap's folders are.
var netClassDir = "/sys/class/net"

// PortStatus is a port of a local RDMA device, as sysfs describes it.
type PortStatus struct {
	Device        string `json:"device"`
	Port          int    `json:"port"`
	LinkLayer     string `json:"link_layer"`
	State         string `json:"state"`
	PhysicalState string `json:"physical_state"`
	Rate          string `json:"rate"`
	// LID is 0 on Ethernet.
	LID         uint16            `json:"lid"`
	Interfaces  []string          `json:"interfaces"`
	CharDevices []string          `json:"character_devices"`
	Counters    map[string]uint64 `json:"counters"`
}

// Ports describes the ports of all of this host's RDMA devices.
func Ports() (ports []PortStatus) {
	for _, p := range localPorts() {
		// A state reads like "4: ACTIVE".
		state := func(name string) string { _, word, _ := strings.Cut(p.attribute(name), ": "); return word }
		lid, _ := strconv.ParseUint(p.attribute("lid"), 0, 16)
		ports = append(ports, PortStatus{p.Device, p.Port, p.attribute("link_layer"), state("state"), state("phys_state"), p.attribute("rate"),
			uint16(lid), p.interfaces(), append([]string{}, rdmamap.GetRdmaCharDevices(p.Device)...), p.counters()})
	}
	return ports
}

// counters reads the two kinds apart: a driver may lack either, and rdmamap's call for both then returns a part in silence.
func (p Place) counters() map[string]uint64 {
	standard, _ := rdmamap.GetRdmaSysfsStats(p.Device, p.Port)
	drivers, _ := rdmamap.GetRdmaSysfsHwStats(p.Device, p.Port)
	counters := map[string]uint64{}
	for _, entry := range slices.Concat(drivers, standard) {
		counters[entry.Name] = entry.Value
	}
	delete(counters, "lifespan") // a setting among the counters
	return counters
}

// interfaces finds the network interfaces of a port. rdmamap knows only an interface's device, and for IPoIB compares
// with the node's GUID, which misses every port that has another.
func (p Place) interfaces() []string {
	names := []string{}
	if p.attribute("link_layer") == "Ethernet" {
		folder := filepath.Join(rdmamap.RdmaGidAttrDir, rdmamap.RdmaGidAttrNdevDir)
		gids, _ := os.ReadDir(filepath.Join(rdmamap.RdmaClassDir, p.Device, rdmamap.RdmaPortsdir, fmt.Sprint(p.Port), folder))
		for _, gid := range gids {
			if name := p.attribute(filepath.Join(folder, gid.Name())); name != "" {
				names = append(names, name)
			}
		}
	} else if guid := guidAtEnd(p.attribute("gids/0")); guid != 0 {
		links, _ := os.ReadDir(netClassDir)
		for _, link := range links {
			// An IPoIB address ends with the port's GUID.
			if address, _ := os.ReadFile(filepath.Join(netClassDir, link.Name(), "address")); guidAtEnd(strings.TrimSpace(string(address))) == guid {
				names = append(names, link.Name())
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
