package diag

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strings"

	"isrsh/internal/ib/counters"
	"isrsh/internal/ib/mad"
)

var extendedNames = [...]string{"PortXmitData", "PortRcvData", "PortXmitPkts", "PortRcvPkts",
	"PortUnicastXmitPkts", "PortUnicastRcvPkts", "PortMulticastXmitPkts", "PortMulticastRcvPkts"}

// Perfquery is one run of perfquery.
type Perfquery struct {
	Client *mad.Client
	LID    uint16
	Ports  []uint8
	// Extended, All and Loop are the flags -x, -a and -l.
	Extended, All, Loop bool
}

// Read returns the ports that the run is about. Summed tells that they are to be shown as one.
func (q Perfquery) Read(ctx context.Context) (readings []counters.Reading, summed bool, err error) {
	agent := []counters.Reading{{LID: q.LID}}
	if err := errors.Join(counters.AskAgents(ctx, q.Client, agent), agent[0].Err); err != nil {
		return nil, false, fmt.Errorf("the performance agent at LID %d: %w", q.LID, err)
	}
	ports, sums := q.Ports, agent[0].Capabilities&mad.CapAllPortSelect != 0
	switch whole := len(ports) == 1 && (q.All || ports[0] == mad.AllPorts); {
	case whole && !sums && !q.All:
		return nil, false, errors.New("this node cannot add up its ports itself; give -a")
	case whole && (q.Loop || !sums):
		if ports, err = q.everyPort(ctx); err != nil {
			return nil, false, err
		}
		summed = !q.Loop
	case whole:
		ports = []uint8{mad.AllPorts}
	default:
		summed = q.All && !q.Loop
	}
	for _, port := range ports {
		readings = append(readings, counters.Reading{LID: q.LID, Port: port})
	}
	if err := counters.Read(ctx, q.Client, readings); err != nil {
		return nil, false, err
	}
	for _, r := range readings {
		switch {
		case errors.Is(r.Err, mad.StatusBadValue):
			return nil, false, fmt.Errorf("the node at LID %d has no port %d", r.LID, r.Port)
		case r.Err != nil:
			return nil, false, fmt.Errorf("LID %d port %d: %w", r.LID, r.Port, r.Err)
		case q.Extended && r.ExtendedCount() == 0:
			return nil, false, fmt.Errorf("the node at LID %d has no extended counters", r.LID)
		}
	}
	return readings, summed, nil
}

func (q Perfquery) everyPort(ctx context.Context) (ports []uint8, err error) {
	var node mad.NodeInfo
	var chip mad.SwitchInfo
	route := mad.Route{LID: q.LID}
	if err = q.Client.Get(ctx, route, mad.AttrNodeInfo, 0, &node); err == nil && node.Type == mad.Switch {
		err = q.Client.Get(ctx, route, mad.AttrSwitchInfo, 0, &chip)
	}
	for port := 1 - bit(chip.EnhancedPort0); port <= int(node.Ports); port++ {
		ports = append(ports, uint8(port))
	}
	return ports, err
}

// sumOf adds up ports as a switch does for AllPorts: the basic counters stop at their maximum.
func sumOf(readings []counters.Reading) counters.Reading {
	sum := readings[0]
	sum.Port = mad.AllPorts
	for _, r := range readings[1:] {
		for c := range mad.Counter(mad.CounterCount) {
			sum.Basic[c] += min(r.Basic[c], c.Max()-sum.Basic[c])
		}
		for i, value := range r.Extended {
			sum.Extended[i] += value
		}
		sum.QP1Dropped += min(r.QP1Dropped, ^sum.QP1Dropped)
	}
	if sum.HasAdditional() {
		sum.Additional = &[14]uint64{}
		for _, r := range readings {
			for i := 0; r.Additional != nil && i < len(r.Additional); i++ {
				sum.Additional[i] += r.Additional[i]
			}
		}
	}
	return sum
}

// Records are several records, one after the other.
type Records []Fields

// WriteText implements shell.Result.
func (r Records) WriteText(w io.Writer) {
	for _, record := range r {
		record.WriteText(w)
	}
}

// Show gives what Read returned as perfquery prints it.
func (q Perfquery) Show(readings []counters.Reading, summed bool) Result {
	if summed {
		readings = []counters.Reading{sumOf(readings)}
	}
	var records Records
	for _, r := range readings {
		records = append(records, counterFields(&r, q.Extended))
	}
	if len(records) == 1 {
		return records[0]
	}
	return records
}

func counterFields(r *counters.Reading, extended bool) Fields {
	f := Fields{List: []Field{{"PortSelect", r.Port}, {"CounterSelect", hex(4, 0)}}}
	if extended {
		f.Heading = fmt.Sprintf("# Port extended counters: Lid %d port %d (CapMask: 0x%02X CapMask2: 0x%07X)", r.LID, r.Port, r.Capabilities, r.Capabilities2)
		for i := range r.ExtendedCount() {
			f.List = append(f.List, Field{extendedNames[i], r.Extended[i]})
		}
		if r.HasAdditional() {
			f.List = append(f.List, additionalFields(r)...)
		}
		return f
	}
	f.Heading = fmt.Sprintf("# Port counters: Lid %d port %d (CapMask: 0x%02X)", r.LID, r.Port, r.Capabilities)
	for c := range mad.Counter(mad.CounterCount) {
		switch c {
		case mad.LocalLinkIntegrityErrors:
			f.List = append(f.List, Field{"CounterSelect2", hex(2, 0)})
		case mad.VL15Dropped:
			f.List = append(f.List, Field{"QP1Dropped", r.QP1Dropped})
		}
		f.List = append(f.List, Field{c.String(), r.Basic[c]})
	}
	return f
}

func additionalFields(r *counters.Reading) []Field {
	fields := []Field{{"CounterSelect2", hex(8, 0)}}
	for c := range mad.Counter(mad.CounterCount) {
		if mad.AdditionalSet.Has(c) {
			fields = append(fields, Field{c.String(), r.Value(c)})
		}
	}
	return append(fields, Field{"QP1Dropped", r.Additional[len(r.Additional)-1]})
}

// VendorInfo is the result of vendstat -N.
type VendorInfo struct {
	Revision uint16       `json:"hw_dev_rev"`
	DeviceID uint16       `json:"hw_dev_id"`
	Uptime   uint32       `json:"hw_uptime"`
	Firmware string       `json:"fw_version"`
	Build    uint32       `json:"fw_build_id"`
	Date     string       `json:"fw_date"`
	PSID     string       `json:"fw_psid"`
	INI      uint32       `json:"fw_ini_ver"`
	Software mad.Firmware `json:"sw_version"`
	numbers  [3]uint32
}

// WriteText implements shell.Result.
func (v VendorInfo) WriteText(w io.Writer) {
	version := func(f mad.Firmware) string { return fmt.Sprintf("%02d.%02d.%02d", f.Major, f.Minor, f.Patch) }
	fmt.Fprintf(w, "hw_dev_rev:  0x%04x\nhw_dev_id:   0x%04x\nhw_uptime:   0x%08x\n", v.Revision, v.DeviceID, v.Uptime)
	fmt.Fprintf(w, "fw_version:  %02d.%02d.%02d\nfw_build_id: 0x%04x\nfw_date:     %s\n", v.numbers[0], v.numbers[1], v.numbers[2], v.Build, v.Date)
	fmt.Fprintf(w, "fw_psid:     '%s'\nfw_ini_ver:  %d\nsw_version:  %s\n", v.PSID, v.INI, version(v.Software))
}

// Vendstat reads a Mellanox chip's general information.
func Vendstat(ctx context.Context, client *mad.Client, lid uint16) (Result, error) {
	const iniAt, softwareAt = 64, 97
	var request mad.Packet
	request.Request(lid, mad.ClassMellanox, mad.Get, mad.AttrGeneralInfo, 0)
	reply, err := client.Query(ctx, &request)
	if err != nil {
		return nil, fmt.Errorf("the Mellanox vendor agent at LID %d: %w", lid, err)
	}
	var g mad.GeneralInfo
	reply.Load(&g)
	psid, _, _ := strings.Cut(string(g.PSID[:]), "\x00")
	data := reply.Data()
	return VendorInfo{g.HardwareRevision, g.DeviceID, g.Uptime, versionText(&g), g.Build, fmt.Sprintf("%02x/%02x/%04x", g.Month, g.Day, g.Year), psid,
		binary.BigEndian.Uint32(data[iniAt:]), mad.Firmware{Major: data[softwareAt], Minor: data[softwareAt+1], Patch: data[softwareAt+2]}, g.Version()}, nil
}
