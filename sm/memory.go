package sm

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"net/netip"
	"slices"
	"sync"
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
	// peer is the port of the master that all this came from, until this manager has written tables itself.
	peer mad.GUID

	// encoded gives what was last saved, and changed tells of each save.
	encoded atomic.Pointer[func() []byte]
	changed func()
	// bequest waits for the manager's goroutine.
	bequest atomic.Pointer[storedMemory]
}

type storedMemory struct {
	Format  int               `toml:"format" json:"format"`
	Tables  string            `toml:"tables" json:"tables"`
	Order   []mad.GUID        `toml:"order,omitempty" json:"order"`
	LIDs    map[string]uint16 `toml:"lids" json:"lids"`
	QoS     bool              `toml:"qos,omitempty" json:"qos"`
	MLIDs   map[string]uint16 `toml:"mlids,omitempty" json:"mlids"`
	Cabling string            `toml:"cabling,omitempty" json:"cabling"`
	Peer    mad.GUID          `toml:"peer,omitzero" json:"-"`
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
	m := &memory{folder: folder}
	if key, err := m.take(stored); err != nil {
		return nil, document.Errorf(key, "%v", err)
	}
	return m, nil
}

// take replaces all that is remembered. With an error it changes nothing, and returns the key at fault.
func (m *memory) take(stored storedMemory) (key []string, err error) {
	lids, mlids := make(map[mad.GUID]uint16, len(stored.LIDs)), map[mad.GID]uint16{}
	for text, lid := range stored.LIDs {
		guid, err := mad.ParseGUID(text)
		if err != nil {
			return []string{"lids", text}, err
		}
		lids[guid] = lid
	}
	for text, mlid := range stored.MLIDs {
		mgid, err := netip.ParseAddr(text)
		if err != nil {
			return []string{"mlids", text}, fmt.Errorf("%q is no MGID", text)
		}
		mlids[mgid.As16()] = mlid
	}
	m.tables, m.order, m.cabling, m.mlids, m.peer = stored.Tables, stored.Order, stored.Cabling, mlids, stored.Peer
	m.lids.Store(&lids)
	m.ownsQoS.Store(stored.QoS)
	return nil, nil
}

func (m *memory) recall() map[mad.GUID]uint16 { return *m.lids.Load() }

// freeze returns a function by which any goroutine gets what is remembered now.
func (m *memory) freeze() func() storedMemory {
	stored := storedMemory{Format: memoryFormat, Tables: m.tables, Order: m.order, QoS: m.ownsQoS.Load(), Cabling: m.cabling, Peer: m.peer}
	lids, mlids := m.recall(), m.mlids
	frozen := sync.OnceValue(func() storedMemory {
		stored.LIDs, stored.MLIDs = make(map[string]uint16, len(lids)), map[string]uint16{}
		for guid, lid := range lids {
			stored.LIDs[guid.String()] = lid
		}
		for mgid, mlid := range mlids {
			stored.MLIDs[netip.AddrFrom16(mgid).String()] = mlid
		}
		return stored
	})
	m.encoded.Store(new(sync.OnceValue(func() []byte {
		encoded, _ := json.Marshal(frozen()) // it holds only texts and numbers
		return encoded
	})))
	return frozen
}

// save leaves a failure to the folder, which raises the alarm and tries again.
func (m *memory) save() {
	if !m.dirty {
		return
	}
	frozen := m.freeze()
	m.dirty = false
	if m.changed != nil {
		m.changed()
	}
	if m.folder != nil {
		m.saver.start(func() {
			_ = m.folder.KeepTOML(memoryFile, "The LID of each port GUID, so that a restart changes none.", frozen())
		})
	}
}

func (m *memory) forget() {
	m.lids.Store(&map[mad.GUID]uint16{})
	m.tables, m.order, m.mlids, m.peer, m.dirty = "", nil, nil, 0, true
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
	if m.peer != 0 || digest != m.tables || !slices.Equal(order, m.order) || cabling != m.cabling {
		m.tables, m.order, m.cabling, m.peer, m.dirty = digest, order, cabling, 0, true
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
