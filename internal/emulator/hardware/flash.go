package hardware

import (
	"cmp"
	"fmt"
	"time"

	"isrsh/internal/ib/mad"
)

// factoryFlash is what an ISR 9024D reports in the one public transcript.
// Every node starts with it, but for those of a twin.
var factoryFlash = mad.Flash{Version: mad.Firmware{Major: 1}, Date: time.Date(2007, 10, 9, 0, 0, 0, 0, time.UTC)}

// Release is the firmware that a real chip runs.
type Release struct {
	Version [3]uint32
	PSID    string
}

// SetReleases makes the hardware a twin, whose chips report these, or else version 0.0.0, until they are flashed.
func (f *Network) SetReleases(releases map[mad.GUID]Release) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.releases = releases
}

// SetFlashed takes over the firmware of the chips that do not have the factory's.
func (f *Network) SetFlashed(flashed map[mad.GUID]mad.Flash) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.flashed = flashed
}

// Firmware returns what a chip's flash memory holds, which is zero for that of a twin until it is flashed.
// For a chip that is not there, the PSID is empty.
func (f *Network) Firmware(chip mad.GUID) (flash mad.Flash, psid string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if index, found := f.wiring.Find(chip); found {
		return f.firmware(index)
	}
	return flash, ""
}

func (f *Network) firmware(index int) (flash mad.Flash, psid string) {
	described := &f.wiring.Nodes[index]
	flash, flashed := f.flashed[described.GUID]
	if (!flashed || flash.Equal(mad.Flash{})) && f.releases == nil {
		flash = factoryFlash
	}
	return flash, cmp.Or(f.releases[described.GUID].PSID, fmt.Sprintf("EMU_%04X", described.DeviceID))
}

// describeFirmware fills in what a chip reports of its firmware.
func (f *Network) describeFirmware(index int, info *mad.GeneralInfo) {
	flash, psid := f.firmware(index)
	if flash.Equal(mad.Flash{}) {
		release := f.releases[f.wiring.Nodes[index].GUID]
		info.SetVersion(release.Version)
		psid = release.PSID
	} else {
		info.SetFlash(flash)
	}
	copy(info.PSID[:], psid)
}
