package hardware

import (
	"fmt"
	"time"

	"isrsh/internal/ib/mad"
)

// factoryFlash is what an ISR 9024D reports in the one public transcript.
// A topology file does not say what its nodes run, so every node starts with it.
var factoryFlash = mad.Flash{Version: mad.Firmware{Major: 1}, Date: time.Date(2007, 10, 9, 0, 0, 0, 0, time.UTC)}

// SetFlashed takes over the firmware of the chips that do not have the factory's.
func (f *Network) SetFlashed(flashed map[mad.GUID]mad.Flash) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.flashed = flashed
}

// Firmware returns what a chip's flash memory holds; for a chip that is not there, the PSID is empty.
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
	if !flashed {
		flash = factoryFlash
	}
	return flash, fmt.Sprintf("EMU_%04X", described.DeviceID)
}
