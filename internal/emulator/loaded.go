package emulator

import (
	"slices"

	"isrsh/internal/format/capture"
	"isrsh/internal/ib/mad"
	"isrsh/internal/store/files"
)

// loadedFolder keeps the tables that were loaded into the fabric, until a manager replaces them.
const loadedFolder = "loaded"

// loadedFile is written last, and without it the folder counts as empty.
const loadedFile = loadedFolder + "/" + capture.PortsFile

// StoreTables keeps tables for the next start.
func (e *Emulator) StoreTables(tables *capture.Tables) error {
	e.ForgetTables()
	e.noteCapture(tables)
	if e.folder == nil {
		return nil
	}
	err := e.writeTables(tables)
	e.folder.Retry(loadedFile, err, nil)
	return err
}

// KeepTables is StoreTables for those that are used whether or not they are stored.
func (e *Emulator) KeepTables(tables *capture.Tables) {
	err := e.StoreTables(tables)
	if err == nil {
		return
	}
	e.loaded.Store(tables)
	e.folder.Retry(loadedFile, err, func() error {
		e.mu.Lock()
		defer e.mu.Unlock()
		if e.loaded.Load() != tables {
			return nil
		}
		return e.writeTables(tables)
	})
}

func (e *Emulator) writeTables(tables *capture.Tables) error {
	return tables.Write(files.Confined(e.folder.Path("")), loadedFolder)
}

// StoredTables returns those of StoreTables, or nil.
func (e *Emulator) StoredTables() (*capture.Tables, error) {
	if !e.folder.Has(loadedFile) {
		return nil, nil
	}
	tables, _, err := capture.Load(files.Local(""), e.folder.Path(loadedFolder))
	if err != nil {
		return nil, e.folder.SetAside(loadedFolder, err, "the manager routes the fabric anew")
	}
	e.noteCapture(tables)
	return tables, nil
}

func (e *Emulator) noteCapture(tables *capture.Tables) {
	e.modelledRoutes.Store(tables.ModelledRoutes)
	if !tables.ModelledPorts && slices.ContainsFunc(tables.Ports, func(t capture.PortTable) bool { return t.Attr == mad.AttrSLToVL }) {
		e.captured.Store(true)
	}
}

// IsCapture reports whether the ports were given the P_Key and QoS tables of a real fabric.
func (e *Emulator) IsCapture() bool { return e.captured.Load() }

// NoteInstalled tells that the switches have the tables of a file, until ForgetTables.
func (e *Emulator) NoteInstalled() { e.hasLoadedRoutes.Store(true) }

// ForgetTables drops those of StoreTables.
func (e *Emulator) ForgetTables() {
	e.hasLoadedRoutes.Store(false)
	if e.loaded.Swap(nil) != nil {
		e.mu.Lock() // they may be on their way to the disk
		defer e.mu.Unlock()
	}
	e.folder.Discard(loadedFile)
}
