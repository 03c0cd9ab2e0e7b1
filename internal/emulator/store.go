package emulator

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"isrsh/internal/emulator/hardware"
	"isrsh/internal/emulator/modules"
	"isrsh/internal/format/topofile"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
	"isrsh/internal/store/state"
)

const (
	recordFile   = "emulator.toml"
	recordFormat = 1
)

// record is the stored form of an instance. The cabling is a topology file
// beside it, named after its content, so that replacing the record switches
// both in one step.
type record struct {
	Format    int             `toml:"format"`
	Label     string          `toml:"label"`
	Origin    string          `toml:"origin"`
	Wiring    string          `toml:"wiring"`
	Attach    mad.GUID        `toml:"attach"`
	Off       []mad.GUID      `toml:"off,omitempty"`
	Mute      []mad.GUID      `toml:"mute,omitempty"`
	Unplugged []socket        `toml:"unplugged,omitempty"`
	IPoIB     []mad.GUID      `toml:"ipoib,omitempty"`
	Loss      int             `toml:"loss-percent,omitzero"`
	Agents    []agent         `toml:"agents,omitempty"`
	Ports     []portRecord    `toml:"ports,omitempty"`
	Chassis   modules.Fitting `toml:"chassis,omitempty"`
}

type socket struct {
	Node mad.GUID `toml:"node" json:"node"`
	Port uint8    `toml:"port" json:"port"`
}

type agent struct {
	Node    mad.GUID  `toml:"node"`
	DelayMS int64     `toml:"delay-ms,omitzero"`
	Buffer  int       `toml:"buffer,omitzero"`
	Refused []refusal `toml:"refused,omitempty"`
}

type refusal struct {
	Attr mad.Attr `toml:"attribute"`
	Port int      `toml:"port"`
}

func (r *record) noteAgents(g *topology.Graph, network *hardware.Network, faults hardware.Faults) {
	r.Loss = faults.LossPercent
	for _, node := range slices.Sorted(maps.Keys(faults.Agents)) {
		fault := faults.Agents[node]
		stored := agent{Node: g.Nodes[node].GUID, DelayMS: fault.Delay.Milliseconds(), Buffer: fault.Buffer}
		for _, refused := range fault.Refused {
			stored.Refused = append(stored.Refused, refusal(refused))
		}
		r.Agents = append(r.Agents, stored)
	}
	for _, each := range network.Interfaces() {
		r.IPoIB = append(r.IPoIB, g.Nodes[each.Node].GUID)
	}
	r.IPoIB = slices.Compact(r.IPoIB)
}

func (a agent) restore(fault *hardware.AgentFault) {
	fault.Delay, fault.Buffer = time.Duration(a.DelayMS)*time.Millisecond, a.Buffer
	for _, refused := range a.Refused {
		fault.Refused = append(fault.Refused, hardware.Refusal(refused))
	}
}

// IsStored reports whether a folder holds an emulated fabric.
func IsStored(folder *state.Folder) bool {
	return folder.Has(recordFile) || len(storedWirings(folder)) > 0
}

func wiringName(content []byte) string {
	sum := sha256.Sum256(content)
	return fmt.Sprintf("fabric-%x.net", sum[:8])
}

// ErrUnstored is about a change that has been made, and waits for the disk.
var ErrUnstored = errors.New("the change is made, but a restart will undo it until the state folder can be written again")

// Store writes the fabric as it is, and so tells whether a change could be stored.
func (e *Emulator) Store() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.store(e.current.Load())
}

// keep is store for a change that has been made. After a failure the folder tries again.
func (e *Emulator) keep(now *instance) error {
	err := e.store(now)
	if err == nil {
		return nil
	}
	e.folder.Retry(recordFile, err, e.Store)
	return errors.Join(ErrUnstored, err)
}

func (e *Emulator) store(now *instance) error {
	if e.folder == nil {
		return nil
	}
	g, faults := now.hardware.Wiring(), now.hardware.Faults()
	r := record{Format: recordFormat, Label: now.label, Origin: now.origin, Wiring: now.wiringFile, Attach: g.Nodes[now.home].GUID, Chassis: now.fitting}
	if r.Wiring == "" {
		var text bytes.Buffer
		if err := topofile.Net.Write(&text, g, nil); err != nil {
			return err
		}
		r.Wiring = wiringName(text.Bytes())
		if err := e.folder.Write(r.Wiring, text.Bytes()); err != nil {
			return err
		}
	}
	for _, end := range faults.Unplugged {
		r.Unplugged = append(r.Unplugged, socket{g.Nodes[end.Node].GUID, end.Port})
	}
	for _, node := range faults.Off {
		if !slices.Contains(e.cycling, node) {
			r.Off = append(r.Off, g.Nodes[node].GUID)
		}
	}
	for _, node := range faults.Mute {
		r.Mute = append(r.Mute, g.Nodes[node].GUID)
	}
	r.noteAgents(g, now.hardware, faults)
	r.notePorts(g, now.hardware.PortSettings())
	if err := e.folder.WriteTOML(recordFile, "The emulated fabric: where its cabling is, and what has been done to it.", r); err != nil {
		return err
	}
	now.wiringFile = r.Wiring
	e.discardOtherWirings(r.Wiring)
	return nil
}

// discardOtherWirings spares a file of the user's that merely has a like name.
func (e *Emulator) discardOtherWirings(current string) {
	entries, _ := os.ReadDir(e.folder.Path(""))
	for _, entry := range entries {
		if like, _ := filepath.Match("fabric-*.net", entry.Name()); like && entry.Name() != current {
			if content, err := e.folder.Read(entry.Name()); err == nil && wiringName(content) == entry.Name() {
				e.folder.Discard(entry.Name())
			}
		}
	}
}

// restore returns nil if the folder holds no emulated fabric.
func restore(folder *state.Folder, cold bool) (*instance, error) {
	var r record
	document, err := folder.ReadTOML(recordFile, recordFormat, &r)
	if document == nil {
		return nil, err
	}
	content, err := folder.Read(filepath.Base(r.Wiring))
	if err != nil || wiringName(content) != r.Wiring {
		return nil, document.Errorf([]string{"wiring"}, "the file %q is missing or damaged", r.Wiring)
	}
	g, _, err := topofile.Read(folder.Path(r.Wiring), bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	for _, port := range g.EndPorts() {
		if cold {
			port.LID, port.LMC = 0, 0
		}
	}
	now := &instance{label: r.Label, origin: r.Origin, wiringFile: r.Wiring, fitting: r.Chassis}
	if now.survey, err = restoreSurvey(folder, r.Origin); err != nil {
		return nil, err
	}
	now.build(g)
	find := func(key string, guid mad.GUID, use func(node int)) {
		if node, found := g.Find(guid); found {
			use(node)
		} else {
			err = document.Errorf([]string{key}, "the fabric has no node %v", guid)
		}
	}
	find("attach", r.Attach, func(node int) { now.home = node })
	for _, guid := range r.Off {
		find("off", guid, func(node int) { now.hardware.SetPower(node, false) })
	}
	for _, guid := range r.Mute {
		find("mute", guid, now.hardware.Mute)
	}
	for _, guid := range r.IPoIB {
		find("ipoib", guid, func(node int) { now.hardware.SetIPoIB(node, true) })
	}
	for _, a := range r.Agents {
		find("agents", a.Node, func(node int) { now.hardware.ChangeAgent(node, a.restore) })
	}
	now.hardware.SetLoss(r.Loss, 1)
	for _, s := range r.Unplugged {
		find("unplugged", s.Node, func(node int) {
			if int(s.Port) >= len(g.Nodes[node].Ports) || now.hardware.SetPlugged(topology.End{Node: node, Port: s.Port}, false) != nil {
				err = document.Errorf([]string{"unplugged"}, "node %v has no cable at port %d", s.Node, s.Port)
			}
		})
	}
	for _, p := range r.Ports {
		find("ports", p.Node, func(node int) {
			if now.hardware.RestorePort(topology.End{Node: node, Port: p.Port}, p.settings()) != nil {
				err = document.Errorf([]string{"ports"}, "node %v has no port %d", p.Node, p.Port)
			}
		})
	}
	if err != nil {
		return nil, err
	}
	return now, folder.SetAside(activityFile, now.restoreActivity(folder), "the fabric starts without traffic and counters")
}
