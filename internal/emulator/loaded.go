package emulator

import (
	"path"

	"isrsh/internal/format/capture"
	"isrsh/internal/store/files"
)

// loadedFolder keeps the tables that were loaded into the fabric, until a manager replaces them.
const loadedFolder = "loaded"

// StoreTables keeps tables for the next start.
func (e *Emulator) StoreTables(tables *capture.Tables) error {
	e.ForgetTables()
	if e.folder == nil {
		return nil
	}
	return tables.Write(files.Confined(e.folder.Path("")), loadedFolder)
}

// StoredTables returns those of StoreTables, or nil.
func (e *Emulator) StoredTables() (*capture.Tables, error) {
	if !e.folder.Has(path.Join(loadedFolder, capture.PortsFile)) {
		return nil, nil
	}
	tables, _, err := capture.Load(files.Local(""), e.folder.Path(loadedFolder))
	return tables, err
}

// ForgetTables drops those of StoreTables.
func (e *Emulator) ForgetTables() { e.folder.Discard(path.Join(loadedFolder, capture.PortsFile)) }
