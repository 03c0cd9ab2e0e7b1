package umad

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/Mellanox/rdmamap"

	"isrsh/internal/ib/mad"
)

// Adapter is an RDMA device of this host, as sysfs describes it. What its driver does not tell is zero.
type Adapter struct {
	Name, Firmware, PSID string
	DeviceID             uint16
	GUID, SystemGUID     mad.GUID
	PortGUIDs            []mad.GUID
}

// Adapters lists this host's RDMA devices.
func Adapters() (adapters []Adapter) {
	ports := localPorts()
	for _, device := range slices.Sorted(slices.Values(rdmamap.GetRdmaDeviceList())) {
		read := func(name string) string {
			text, _ := os.ReadFile(filepath.Join(rdmamap.RdmaClassDir, device, name))
			return strings.TrimSpace(string(text))
		}
		id, _ := strconv.ParseUint(cmp.Or(read("device/device"), "0"), 0, 16)
		a := Adapter{device, read("fw_ver"), read("board_id"), uint16(id), guidAtEnd(read("node_guid")), guidAtEnd(read("sys_image_guid")), nil}
		for _, port := range ports {
			// On Ethernet a port's GID is made of a MAC address, and holds no GUID.
			if port.Device == device && port.attribute("link_layer") != "Ethernet" {
				if guid := guidAtEnd(port.attribute("gids/0")); guid != 0 {
					a.PortGUIDs = append(a.PortGUIDs, guid)
				}
			}
		}
		adapters = append(adapters, a)
	}
	return adapters
}

// guidAtEnd reads a GUID, or the low half of a GID, written in groups of four hex digits.
func guidAtEnd(text string) mad.GUID {
	digits := strings.ReplaceAll(text, ":", "")
	guid, _ := strconv.ParseUint(digits[max(len(digits)-16, 0):], 16, 64)
	return mad.GUID(guid)
}
