package emulator

import (
	"maps"
	"slices"

	"isrsh/internal/ib/mad"
)

const (
	firmwareFile   = "firmware.toml"
	firmwareFormat = 1
)

type storedFirmware struct {
	Format int           `toml:"format"`
	Chips  []flashedChip `toml:"chips"`
}

type flashedChip struct {
	GUID mad.GUID `toml:"guid"`
	mad.Flash
}

func (e *Emulator) restoreFirmware() error {
	var stored storedFirmware
	_, err := e.folder.ReadTOML(firmwareFile, firmwareFormat, &stored)
	if e.flashed = map[mad.GUID]mad.Flash{}; err != nil {
		return e.folder.SetAside(firmwareFile, err, "the emulated chips have their factory firmware")
	}
	for _, chip := range stored.Chips {
		e.flashed[chip.GUID] = chip.Flash
	}
	return nil
}

// Flash gives chips other firmware, all of them or none. It stays with a chip's GUID, in whatever fabric.
func (e *Emulator) Flash(chips map[mad.GUID]mad.Flash) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	flashed, stored := maps.Clone(e.flashed), storedFirmware{Format: firmwareFormat}
	maps.Copy(flashed, chips)
	for _, guid := range slices.Sorted(maps.Keys(flashed)) {
		stored.Chips = append(stored.Chips, flashedChip{guid, flashed[guid]})
	}
	if err := e.folder.WriteTOML(firmwareFile, "The firmware that emulated chips have been given.", stored); err != nil {
		return err
	}
	e.flashed = flashed
	e.Hardware().SetFlashed(flashed)
	return nil
}
