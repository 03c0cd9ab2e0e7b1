package device

import (
	"fmt"
	"strconv"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/emulator"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/sm"
)

// adoptLMC has the manager address a new twin as the real one does. An LMC that a user chose
// gives way to none only for the sake of tables, which are of no use with other LIDs.
func (d *Device) adoptLMC(source *emulator.Source, earlier *survey.Survey) error {
	lmc, known := d.Emulator.Survey().LMC()
	earlierLMC, _ := earlier.LMC()
	set := settings.LMC.Get(d.Config.Config())
	if !known || int(lmc) == set || lmc == 0 && int(earlierLMC) != set && source.Tables == nil {
		return nil
	}
	edit, err := settings.LMC.Edit("", strconv.Itoa(int(lmc)))
	if err == nil {
		_, err = d.Config.Commit(config.Proposal{Author: config.ItsOwn, Summary: fmt.Sprintf("take LMC %d from the twin's source", lmc), Edits: []config.Edit{edit}})
	}
	if err != nil {
		return fmt.Errorf("the twin cannot have its source's LMC %d: %w", lmc, err)
	}
	return nil
}

// ownLMCs leaves a twin's odd ports their LMC, for as long as the others have theirs.
func (d *Device) ownLMCs(configured int) map[mad.GUID]uint8 {
	if d.Emulator == nil {
		return nil
	}
	return d.Emulator.Survey().OddLMCs(uint8(configured))
}

// keptKeys is the depth at which a first sweep leaves a twin the P_Keys of its source.
func (d *Device) keptKeys() sm.Depth {
	if d.Emulator.Survey().PKeys == nil {
		return 0
	}
	return sm.KeepKeys
}
