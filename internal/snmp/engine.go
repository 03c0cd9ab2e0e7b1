package snmp

import (
	"crypto/rand"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"sync"
	"time"

	"github.com/gosnmp/gosnmp"

	"isrsh/internal/ib/mad"
	"isrsh/internal/store/state"
)

const (
	engineFile   = "snmp.toml"
	engineFormat = 1
	// enginePrefix is Voltaire's number and "octets follow", as in RFC 3411.
	enginePrefix = "\x80\x00\x14\x56\x05"
	// timeWindow is how many seconds a message's clock may be off.
	timeWindow = 150
	maxBoots   = math.MaxInt32 - 2
)

// Stamp is an engine's id and clock.
type Stamp struct {
	ID          string
	Boots, Time uint32
}

func (s Stamp) parameters(user string) *gosnmp.UsmSecurityParameters {
	return &gosnmp.UsmSecurityParameters{UserName: user, AuthoritativeEngineID: s.ID, AuthoritativeEngineBoots: s.Boots, AuthoritativeEngineTime: s.Time}
}

// Clock is an engine's clock, which runs on from one reading.
type Clock struct {
	read Stamp
	at   time.Time
}

// ClockAt returns a clock that reads s now.
func ClockAt(s Stamp) Clock { return Clock{s, time.Now()} }

// Now reads the clock.
func (c Clock) Now() Stamp {
	return Stamp{c.read.ID, c.read.Boots, c.read.Time + uint32(time.Since(c.at)/time.Second)}
}

func validEngineID(id string) bool { return len(id) >= 5 && len(id) <= 32 }

// NewEngine returns the clock of an engine that has never run before.
func NewEngine() Clock {
	id := make([]byte, 8)
	_, _ = rand.Read(id) // it never fails
	return ClockAt(Stamp{ID: enginePrefix + string(id), Boots: 1})
}

type storedEngine struct {
	Format int    `toml:"format"`
	ID     string `toml:"engine-id"`
	Boots  int64  `toml:"engine-boots"`
}

// OpenEngine reads the stored engine. The first call of boot counts this start,
// so that a run without SNMP writes nothing.
func OpenEngine(folder *state.Folder, guid mad.GUID) (boot func() (Clock, error), err error) {
	if folder == nil {
		// Managers must be able to know the id in advance, and the clock must not go back between runs.
		since := time.Since(time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC))
		clock := ClockAt(Stamp{string(binary.BigEndian.AppendUint64([]byte(enginePrefix), uint64(guid))), 1, uint32(max(since, 0) / time.Second)})
		return func() (Clock, error) { return clock, nil }, nil
	}
	stored, err := readEngine(folder)
	if err != nil {
		if err := folder.SetAside(engineFile, err, "SNMPv3 has a new engine id"); err != nil {
			return nil, err
		}
		stored = unusedEngine()
	}
	// A start that a full disk did not let count must count all the same, or old messages could be replayed.
	memo := folder.OpenMemo(engineFile)
	if boots, err := strconv.ParseInt(memo.Text(), 10, 64); err == nil && boots <= maxBoots {
		stored.Boots = max(stored.Boots, boots)
	}
	stored.Format, stored.Boots = engineFormat, stored.Boots+1
	id, _ := hex.DecodeString(stored.ID) // it has been checked
	clock := ClockAt(Stamp{ID: string(id), Boots: uint32(stored.Boots)})
	return sync.OnceValues(func() (Clock, error) {
		if folder.KeepTOML(engineFile, "The SNMPv3 engine, and how often it has started.", stored) == nil {
			memo.Set("")
		} else {
			memo.Set(strconv.FormatInt(stored.Boots, 10))
		}
		return clock, nil
	}), nil
}

func unusedEngine() storedEngine {
	return storedEngine{ID: hex.EncodeToString([]byte(NewEngine().read.ID))}
}

func readEngine(folder *state.Folder) (storedEngine, error) {
	stored := unusedEngine()
	if _, err := folder.ReadTOML(engineFile, engineFormat, &stored); err != nil {
		return stored, err
	}
	if id, err := hex.DecodeString(stored.ID); err != nil || !validEngineID(string(id)) || stored.Boots < 0 || stored.Boots > maxBoots {
		return stored, fmt.Errorf("%s: engine-id is 5 to 32 bytes in hex, and engine-boots 0 to %d", folder.Path(engineFile), maxBoots)
	}
	return stored, nil
}
