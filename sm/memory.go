package sm

import (
	"fmt"
	"hash/crc32"
	"maps"
	"net/netip"
	"slices"
	"sync/atomic"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
	"isrsh/internal/store/state"
)

const (
	memoryFile   = "sm.toml"
	memoryFormat = 1
)

// memory is what a manager keeps across restarts.
type memory struct {
	folder *state.Folder
	dirty  bool
	saver  saver
	// lids has the base LID of each port ever seen whose LID nobody else has
	// taken since. The map is replaced, never changed, so any goroutine may read it.
	lids atomic.Pointer[map[mad.GUID]uint16]
	// tables is the digest of the tables last written, by which the manager knows them for its own.
	tables string
	// order and cabling are those of the plan behind them.
	order   []mad.GUID
	cabling string
	// mlids has the MLID of each group of a partition. The map is replaced, never changed.
	mlids map[mad.GID]uint16
	// ownsQoS tells that QoS has been enabled on this fabric, so that disabled means neutral tables.
	ownsQoS atomic.Bool
}

type storedMemory struct {
	Format  int               `toml:"format"`
	Tables  string            `toml:"tables"`
	Order   []mad.GUID        `toml:"order,omitempty"`
	LIDs    map[string]uint16 `toml:"lids"`
	QoS     bool              `toml:"qos,omitempty"`
	MLIDs   map[string]uint16 `toml:"mlids,omitempty"`
	Cabling string            `toml:"cabling,omitempty"`
}

// Remembers reports whether a manager has left LIDs in a state folder.
func Remembers(folder *state.Folder) bool { return folder.Has(memoryFile) }

func loadMemory(folder *state.Folder) (*memory, error) {
	m, err := readMemory(folder)
	if err != nil {
		m = &memory{folder: folder}
		m.lids.Store(&map[mad.GUID]uint16{})
	}
	return m, folder.SetAside(memoryFile, err, "ports without a LID may get another than before")
}

func readMemory(folder *state.Folder) (*memory, error) {
	var stored storedMemory
	document, err := folder.ReadTOML(memoryFile, memoryFormat, &stored)
	if err != nil {
		return nil, err
	}
	m, lids := &memory{folder: folder, tables: stored.Tables, order: stored.Order, cabling: stored.Cabling}, map[mad.GUID]uint16{}
	for text, lid := range stored.LIDs {
		guid, err := mad.ParseGUID(text)
		if err != nil {
			return nil, document.Errorf([]string{"lids", text}, "%v", err)
		}
		lids[guid] = lid
	}
	m.mlids = map[mad.GID]uint16{}
	for text, mlid := range stored.MLIDs {
		mgid, err := netip.ParseAddr(text)
		if err != nil {
			return nil, document.Errorf([]string{"mlids", text}, "%q is no MGID", text)
		}
		m.mlids[mgid.As16()] = mlid
	}
	m.lids.Store(&lids)
	m.ownsQoS.Store(stored.QoS)
	return m, nil
}

func (m *memory) recall() map[mad.GUID]uint16 { return *m.lids.Load() }

// save leaves a failure to the folder, which raises the alarm and tries again.
func (m *memory) save() {
	if !m.dirty || m.folder == nil {
		return
	}
	stored, lids, mlids := storedMemory{Format: memoryFormat, Tables: m.tables, Order: m.order, QoS: m.ownsQoS.Load(), Cabling: m.cabling}, m.recall(), m.mlids
	m.dirty = false
	m.saver.start(func() {
		stored.LIDs, stored.MLIDs = make(map[string]uint16, len(lids)), map[string]uint16{}
		for guid, lid := range lids {
			stored.LIDs[guid.String()] = lid
		}
		for mgid, mlid := range mlids {
			stored.MLIDs[netip.AddrFrom16(mgid).String()] = mlid
		}
		_ = m.folder.KeepTOML(memoryFile, "The LID of each port GUID, so that a restart changes none.", stored)
	})
}

func (m *memory) forget() {
	m.lids.Store(&map[mad.GUID]uint16{})
	m.tables, m.order, m.mlids, m.dirty = "", nil, nil, true
	m.noteQoS(false)
}

func (m *memory) noteQoS(owns bool) {
	if m.ownsQoS.Swap(owns) != owns {
		m.dirty = true
	}
}

func (m *memory) noteMLIDs(mlids map[mad.GID]uint16) {
	if !maps.Equal(mlids, m.mlids) {
		m.mlids, m.dirty = mlids, true
	}
}

func (m *memory) noteLIDs(g *topology.Graph) {
	known, news := m.recall(), map[mad.GUID]uint16{}
	for _, port := range g.EndPorts() {
		if port.LID != 0 && known[port.GUID] != port.LID {
			news[port.GUID] = port.LID
		}
	}
	if len(news) == 0 {
		return
	}
	owners := g.IndexLIDs()
	for guid, lid := range known {
		if owner, taken := owners.Owner(int(lid)); news[guid] == 0 && (!taken || g.Port(owner).GUID == guid) {
			news[guid] = lid
		}
	}
	m.lids.Store(&news)
	m.dirty = true
}

func (m *memory) noteTables(request routing.Request, plan *routing.Plan) {
	request.Engine = plan.Engine
	digest, order, cabling := digestOf(request, plan.Tables), plan.Order(), plan.Cabling()
	if digest != m.tables || !slices.Equal(order, m.order) || cabling != m.cabling {
		m.tables, m.order, m.cabling, m.dirty = digest, order, cabling, true
	}
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// digestOf covers the tables and what was asked of their engine, but not the order in which the switches were found.
func digestOf(request routing.Request, tables routing.Tables) string {
	g, sum := request.Graph, uint64(request.Stages)
	if request.Engine == routing.UpDown {
		for _, spine := range request.Spines {
			sum += uint64(spine)
		}
	}
	for _, node := range request.NonCompute {
		sum -= uint64(node)
	}
	for node, table := range tables {
		if table != nil {
			sum += uint64(crc32.Checksum(table, castagnoli)) * (uint64(g.Nodes[node].GUID)<<1 | 1)
		}
	}
	return fmt.Sprintf("%s %016x", request.Engine, sum)
}
