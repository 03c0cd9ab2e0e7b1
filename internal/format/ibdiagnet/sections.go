package ibdiagnet

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
)

// section says how to read one of a db_csv.
type section struct {
	// columns are those without which it is of no use.
	columns []string
	// read changes nothing if the row has an error.
	read func(*database, *row)
	// needed marks those that make the graph. Of another, forget undoes what was read.
	needed      bool
	forget      func(*database)
	rowsPerPort int
}

var (
	ofNode = []string{"NodeGUID"}
	ofPort = []string{"NodeGUID", "PortNum"}
)

func and(some []string, more ...string) []string { return slices.Concat(some, more) }

var sections = map[string]section{
	"NODES":    {columns: and(ofNode, "NodeDesc", "NumPorts", "NodeType"), read: readNode, needed: true},
	"PORTS":    {columns: and(ofPort, "PortGUID", "LID", "LinkWidthActv", "LinkSpeedActv"), read: readPort, needed: true},
	"LINKS":    {columns: []string{"NodeGUID1", "PortNum1", "NodeGUID2", "PortNum2"}, read: readLink, needed: true},
	"SWITCHES": {columns: ofNode, read: readSwitch},

	"EXTENDED_PORT_INFO":  {columns: ofPort, read: readFDR10},
	"PORT_HIERARCHY_INFO": {columns: and(ofPort, "Label"), read: readLabel},
	"RUN_INFO":            {read: func(d *database, r *row) { d.Started = parseTime(r.text("date")) }},
	"INDEX_TABLE":         {read: readIndex},

	"NODES_INFO":       {columns: ofNode, read: readFirmware, forget: func(d *database) { d.Survey.Firmware = nil }},
	"GENERAL_INFO_SMP": {columns: ofNode, read: readFirmware, forget: func(d *database) { d.Survey.Firmware = nil }},
	"SM_INFO":          {columns: []string{"PortGUID", "SmState", "Priority"}, read: readManager, forget: func(d *database) { d.Survey.Managers = nil }},
	"PM_INFO":          {columns: and(ofPort, errorCounters()...), read: readCounters, forget: func(d *database) { d.Survey.Counters = nil }},
	"PM_DELTA":         {columns: and(ofPort, errorCounters()...), read: readRise, forget: func(d *database) { d.rise = nil }},
	"PKEY":             {columns: and(ofPort, "PKey", "Membership"), read: readKey, forget: func(d *database) { d.keys = nil }, rowsPerPort: 8},
	"TEMP_SENSING":     {columns: and(ofNode, "CurrentTemperature"), read: readTemperature, forget: func(d *database) { d.Survey.Temperatures = nil }},
	"CABLE_INFO":       {columns: and(ofPort, "Vendor"), read: readCable, forget: func(d *database) { d.Survey.Cables = nil }},
	"PHY_DB16": {columns: and(ofPort, "field12", "field13", "field14", "field15", "field16", "field17"), read: readBitErrors,
		forget: func(d *database) { d.Survey.BitErrors = nil }},
}

func sectionOf(name string) section {
	if strings.HasPrefix(name, errorsPrefix) {
		return section{read: readError}
	}
	return sections[name]
}

// harm is what the loss of a row costs.
func (s section) harm() Harm {
	if s.needed {
		return LostCabling
	}
	return LostFacts
}

const errorsPrefix = "ERRORS_"

// readError takes what it can of a row, since none may be lost for a cell's sake.
func readError(d *database, r *row) {
	const longest = 200
	node, _ := parseNumber(r.text("nodeguid"))
	port, _ := parseNumber(r.text("portnum"))
	if port > topology.MaxPorts {
		port = 0
	}
	summary := []rune(cmp.Or(r.text("summary"), strings.Join(r.cells, " ")))
	d.Survey.Reports = append(d.Survey.Reports, survey.Report{
		At: survey.Port{Node: mad.GUID(node), Number: uint8(port)}, Stage: strings.TrimPrefix(d.name, errorsPrefix),
		Event: plain(r.text("eventname")), Summary: string(summary[:min(len(summary), longest)]),
	})
}

func readIndex(d *database, r *row) {
	if rows, ok := parseNumber(r.text("rows")); ok {
		d.promised[strings.ToUpper(r.text("name"))] = int(min(rows, math.MaxInt32))
	}
}

// readFirmware prefers the 32-bit numbers of later chips. Only one of its two sections has the PSID.
func readFirmware(d *database, r *row) {
	guid, version := r.guid("nodeguid"), ""
	for _, prefix := range []string{"fwinfo_extended_", "fwinfo_"} {
		major, minor, patch := r.orZero(prefix+"major", math.MaxUint32), r.orZero(prefix+"minor", math.MaxUint32), r.orZero(prefix+"subminor", math.MaxUint32)
		if version == "" && major+minor+patch > 0 {
			version = fmt.Sprintf("%d.%d.%d", major, minor, patch)
		}
	}
	known, psid := d.Survey.Firmware[guid], plain(r.text("fwinfo_psid"))
	if strings.EqualFold(psid, "unknown") {
		psid = ""
	}
	if version = cmp.Or(version, known.Version); r.err == nil && version != "" {
		put(&d.Survey.Firmware, guid, survey.Firmware{Version: version, PSID: cmp.Or(psid, known.PSID)})
	}
}

func readManager(d *database, r *row) {
	const highestPriority = 15
	m := survey.Manager{PortGUID: r.guid("portguid"), State: mad.SMState(r.number("smstate", 0, uint64(mad.SMMaster))), Priority: uint8(r.number("priority", 0, highestPriority))}
	if r.err == nil {
		d.Survey.Managers = append(d.Survey.Managers, m)
	}
}

// indexedKey is an entry of a P_Key table.
type indexedKey struct {
	block, index uint16
	key          uint16
}

func readKey(d *database, r *row) {
	const full = 0x8000
	port, key := r.port(), uint16(r.number("pkey", 0, math.MaxUint16))&^full
	entry := indexedKey{uint16(r.orZero("blocknum", math.MaxUint16)), uint16(r.orZero("index", math.MaxUint16)), key | uint16(r.number("membership", 0, 1))*full}
	if r.err == nil && key != 0 {
		put(&d.keys, port, append(d.keys[port], entry))
	}
}

func readTemperature(d *database, r *row) {
	if guid, degrees := r.guid("nodeguid"), celsius(r.text("currenttemperature")); r.err == nil && degrees != 0 {
		put(&d.Survey.Temperatures, guid, degrees)
	}
}

func readLabel(d *database, r *row) {
	if port := r.port(); r.err == nil {
		node := d.nodes[port.Node]
		NoteLabel(d.Survey, port, node != nil && node.IsSwitch(), r.text("label"))
	}
}

func readCable(d *database, r *row) {
	if port := r.port(); r.err == nil {
		noteCable(d.Survey, port, r.text)
	}
}

// readBitErrors reads three pairs of a mantissa and a negated exponent.
func readBitErrors(d *database, r *row) {
	port, known := r.port(), false
	rate := func(mantissa, exponent string) float64 {
		m, hasMantissa := r.optional(mantissa, math.MaxUint8)
		e, hasExponent := r.optional(exponent, math.MaxUint8)
		if !hasMantissa || !hasExponent || e == 0 {
			return 0
		}
		known = true
		return bitErrorRate(fmt.Sprintf("%de-%d", m, e))
	}
	rates := survey.BitErrors{Raw: rate("field12", "field13"), Effective: rate("field14", "field15"), Symbol: rate("field16", "field17")}
	if r.err == nil && known {
		put(&d.Survey.BitErrors, port, rates)
	}
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
