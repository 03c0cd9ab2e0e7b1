package image

import (
	"isrsh/internal/event"
	"isrsh/internal/store/state"
)

// Open reads the banks, and falls back if the active software fails its check. An update that waits goes on waiting.
func Open(folder *state.Folder, events *event.Log) (*Store, error) {
	r, damage := readRecord(folder)
	if damage != nil {
		if err := folder.SetAside(recordFile, damage, "the factory images run"); err != nil {
			return nil, err
		}
		if folder.Has(imageFolder) { // or they would be removed as strays
			_ = folder.SetAside(imageFolder, damage, "no bank holds its images")
		}
		r = factoryRecord()
	}
	s := &Store{folder: folder, events: events}
	s.current.Store(r)
	s.discardStrays()
	c := s.begin()
	if c.checkSoftware(); c.commit() != nil {
		// The switch must start on sound software, also while the disk is full.
		c.Format = recordFormat
		_ = folder.KeepTOML(recordFile, recordComment, c.record)
		s.current.Store(&c.record)
		for _, e := range c.events {
			events.Add(e.Kind, e.Message)
		}
	}
	return s, nil
}

func factoryRecord() *record {
	return &record{Software: factoryShelf(Software), Firmware: factoryShelf(Firmware)}
}

func readRecord(folder *state.Folder) (*record, error) {
	r := &record{}
	document, err := folder.ReadTOML(recordFile, recordFormat, r)
	if document == nil {
		return factoryRecord(), err
	}
	for _, kind := range Kinds {
		if !r.shelf(kind).isSound() {
			return nil, document.Errorf([]string{string(kind)}, "the %s banks are damaged", kind)
		}
	}
	return r, nil
}
