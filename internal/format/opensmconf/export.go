package opensmconf

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/format/qospolicy"
	"isrsh/internal/format/topofile"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/routing"
	"isrsh/internal/ib/topology"
	"isrsh/internal/store/files"
	"isrsh/partition"
	"isrsh/qos"
)

// The names of the options file, and of the file in OpenSM's cache folder that has the LIDs.
const (
	OptionsFile = "opensm.conf"
	LIDFile     = "guid2lid"
)

// heading starts the options file of an export.
const heading = "# Written by isrsh."

// IsExport reports whether a folder holds an earlier export.
func IsExport(in files.Files, folder string) bool {
	file, head := path.Join(folder, OptionsFile), make([]byte, len(heading))
	return in.IsFile(file) && in.Read(file, func(r io.Reader) error {
		_, err := io.ReadFull(r, head)
		return err
	}) == nil && string(head) == heading
}

// Counterparts has the engine of OpenSM that is most like each of ours.
var Counterparts = map[routing.Engine]string{
	routing.Balanced: "minhop", routing.Rearrangeable: "ftree", routing.UpDown: "updn", routing.DeadlockFree: "nue",
}

// Export is a fabric and its settings, as OpenSM is to have them.
type Export struct {
	Config config.Config
	Graph  *topology.Graph
	Routes topofile.Tables
	// Ports are the end ports, and Names those given to nodes.
	Ports []partition.Port
	Names map[mad.GUID]string
	// Remembered has the first LIDs of ports, which count for those that are absent.
	Remembered map[mad.GUID]uint16
	// Lanes has the most that a port of each class runs.
	Lanes map[qos.Class]int
	// SwitchLMC tells that enhanced switch ports have the LMC too.
	SwitchLMC bool
}

// File is one file of an export.
type File struct {
	Name string
	// Secret marks one that only its owner may read.
	Secret bool
	Write  func(io.Writer) error
	// option names it in opensm.conf.
	option string
}

// Files returns what is to be written into a folder, opensm.conf last. The folder's path is absolute, as OpenSM may start anywhere.
func (e *Export) Files(folder string) ([]File, error) {
	const maxPath = 900 // OpenSM reads 1,023 bytes of a line
	if strings.ContainsAny(folder, "#\r\n") || len(folder) > maxPath {
		return nil, fmt.Errorf("%.80q cannot stand in opensm.conf: OpenSM takes no # or line end in a path, and at most %d bytes", folder, maxPath)
	}
	files := []File{
		{Name: LIDFile, Write: func(w io.Writer) error { return writeLIDs(w, e.lidRanges()) }},
		{Name: "guid2mkey", Secret: true, Write: text(e.portKeys())},
		{Name: "lfts.dump", option: "lfts_file", Write: func(w io.Writer) error { return topofile.WriteLFTs(w, e.Routes, e.Graph) }},
		{Name: "partitions.conf", option: partitionsOption, Write: text(settings.Policy(e.Config).Conf(e.Ports))},
	}
	if policy := settings.PathPolicy(e.Config); !policy.IsEmpty() {
		files = append(files, File{Name: "qos-policy.conf", option: policyOption, Write: func(w io.Writer) error { return qospolicy.Write(w, policy) }})
	}
	var roots []mad.GUID
	for _, guid := range settings.Spines.All(e.Config) {
		roots = append(roots, guid)
	}
	if roots != nil {
		files = append(files, File{Name: "root-guids.conf", option: rootsOption, Write: text(guidList("", roots))})
	}
	if nonCompute := settings.NonComputeNodes(e.Config); nonCompute != nil {
		files = append(files, File{Name: "cn-guids.conf", option: computeOption,
			Write: text(guidList(nonComputeMark, nonCompute) + guidList("", computePorts(e.Graph, nonCompute)))})
	}
	var names []topofile.Named
	for _, guid := range slices.Sorted(maps.Keys(e.Names)) {
		names = append(names, topofile.Named{GUID: guid, Name: e.Names[guid]})
	}
	if names != nil {
		files = append(files, File{Name: "node-name-map", option: namesOption, Write: func(w io.Writer) error { return topofile.WriteNames(w, names) }})
	}
	return append(files, File{Name: OptionsFile, Secret: true, Write: text(e.options(folder, files))}), nil
}

// portKeys replaces OpenSM's cache of M_Keys. It trusts that over m_key, so one left from an earlier run would lock it out.
func (e *Export) portKeys() string {
	var records []string
	for _, port := range e.Graph.EndPorts() {
		records = append(records, fmt.Sprintf("%v 0x%016x\n\n", port.GUID, settings.MKey.Get(e.Config)))
	}
	slices.Sort(records)
	return strings.Join(records, "")
}

func text(content string) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	}
}

func guidList(prefix string, guids []mad.GUID) string {
	var list strings.Builder
	for _, guid := range guids {
		fmt.Fprintf(&list, "%s%v\n", prefix, guid)
	}
	return list.String()
}

// computePorts lists the hosts' ports, but for those of the given nodes and those that hang on them.
func computePorts(g *topology.Graph, nonCompute []mad.GUID) (ports []mad.GUID) {
	listed := map[mad.GUID]bool{}
	for _, guid := range nonCompute {
		listed[guid] = true
	}
	for end, port := range g.EndPorts() {
		node := &g.Nodes[end.Node]
		if peer, linked := port.Peer(); linked && node.IsHost() && !listed[node.GUID] && !listed[g.Nodes[peer.Node].GUID] {
			ports = append(ports, port.GUID)
		}
	}
	slices.Sort(ports)
	return ports
}

// lidRanges has the ports of the fabric, and the absent ones whose LIDs are still free.
func (e *Export) lidRanges() (ranges []lidRange) {
	taken, present := make([]bool, mad.MaxUnicastLID+1), map[mad.GUID]bool{}
	claim := func(guid mad.GUID, first, size int) bool {
		if first == 0 || first%size != 0 || first+size > len(taken) || slices.Contains(taken[first:first+size], true) {
			return false
		}
		for lid := range size {
			taken[first+lid] = true
		}
		ranges = append(ranges, lidRange{port: guid, first: first, last: first + size - 1})
		return true
	}
	for _, port := range e.Graph.EndPorts() {
		present[port.GUID] = claim(port.GUID, int(port.LID), port.LIDs())
	}
	// From the top down, so that an absent switch is not taken for a host with a whole range.
	absent := slices.DeleteFunc(slices.Sorted(maps.Keys(e.Remembered)), func(guid mad.GUID) bool { return present[guid] })
	slices.SortStableFunc(absent, func(a, b mad.GUID) int { return cmp.Compare(e.Remembered[b], e.Remembered[a]) })
	for _, guid := range absent {
		if first := int(e.Remembered[guid]); !claim(guid, first, 1<<settings.LMC.Get(e.Config)) {
			claim(guid, first, 1)
		}
	}
	slices.SortFunc(ranges, func(a, b lidRange) int { return a.first - b.first })
	return ranges
}

func (e *Export) options(folder string, files []File) string {
	var w strings.Builder
	c := e.Config
	put := func(option string, value any) { fmt.Fprintln(&w, option, value) }
	hex := func(option string, value uint64) { fmt.Fprintf(&w, "%s 0x%016x\n", option, value) }

	fmt.Fprintf(&w, heading+" It holds keys: let only its owner read it.\n# OpenSM finds %s only in the folder that OSM_CACHE_DIR names.\n\n", LIDFile)
	put("sm_priority", settings.Priority.Get(c))
	put("sweep_interval", settings.SweepInterval.Get(c))
	put("sminfo_polling_timeout", 1000*settings.PollingInterval.Get(c))
	put("polling_retry_number", settings.PollingRetries.Get(c))
	put("honor_guid2lid_file", "TRUE")
	hex("subnet_prefix", settings.SubnetPrefix.Get(c))
	put("lmc", settings.LMC.Get(c))
	put("lmc_esp0", boolean(e.SwitchLMC))
	put("packet_life_time", settings.SwitchLifetime.Get(c))
	put("head_of_queue_lifetime", settings.HeadOfQueue.Get(c))
	put("leaf_head_of_queue_lifetime", settings.HeadOfQueue.Get(c))
	put("max_op_vls", settings.VLCodes[settings.MaxVLs.Get(c)])

	w.WriteString("\n")
	hex("sm_key", settings.SMKey.Get(c))
	hex("sa_key", settings.TrustedKey(c))
	hex("m_key", settings.MKey.Get(c))
	put("m_key_protection_level", max(settings.MKeyProtection.Get(c), 0))
	put("m_key_lease_period", max(settings.MKeyLease.Get(c), 0))

	w.WriteString("\n# The engine \"file\" follows no change of the cabling. Without it, OpenSM computes routes of its own.\n")
	engines := "file," + Counterparts[settings.Algorithm.Get(c)]
	if !settings.Fallback.Get(c) {
		engines += ",no_fallback"
	}
	put("routing_engine", engines)
	for _, file := range files {
		if file.option != "" {
			put(file.option, path.Join(folder, file.Name))
		}
	}
	if !slices.ContainsFunc(files, func(f File) bool { return f.option == policyOption }) {
		w.WriteString("# There is no policy. OpenSM logs ERR AC06 for this line, and without it would read one in /etc/opensm.\n")
		put(policyOption, "(null)")
	}

	w.WriteString("\n")
	put("qos", boolean(settings.QoSMode.Get(c)))
	if settings.QoSMode.Get(c) || settings.QoSIsIdle(c) {
		e.writeQoS(&w)
	}
	return w.String()
}

func boolean(value bool) string { return strings.ToUpper(fmt.Sprint(value)) }

// writeQoS spells out every table, since OpenSM's defaults are not ours. A class gets only what differs from the whole fabric's.
func (e *Export) writeQoS(w io.Writer) {
	policy, most := settings.QoSPolicy(e.Config), 1
	for _, lanes := range e.Lanes {
		most = max(most, lanes)
	}
	general := qosValues(policy, qos.All, most)
	for _, class := range []struct {
		qos.Class
		prefix string
	}{{qos.All, "qos_"}, {qos.Adapter, "qos_ca_"}, {qos.SwitchExternal, "qos_swe_"}, {qos.SwitchPort0, "qos_sw0_"}, {qos.Router, "qos_rtr_"}} {
		values := qosValues(policy, class.Class, cmp.Or(e.Lanes[class.Class], most))
		for _, option := range slices.Sorted(maps.Keys(values)) {
			if class.Class == qos.All || values[option] != general[option] {
				fmt.Fprintln(w, class.prefix+option, values[option])
			}
		}
	}
}

// qosValues needs the lanes only for a low table that is not set, which has an entry for each.
func qosValues(policy qos.Policy, class qos.Class, lanes int) map[string]string {
	const allLanes, allEntries = 15, 64
	tables := policy.Compile(qos.Port{Class: class, VLs: allLanes, HighCap: allEntries, LowCap: allEntries})
	if policy[class].Low == nil && policy[qos.All].Low == nil {
		tables.Low = tables.Low[:lanes]
	}
	trimmed := func(table qos.Table) string {
		for len(table) > 1 && table[len(table)-1] == (qos.Entry{}) {
			table = table[:len(table)-1]
		}
		return table.String()
	}
	return map[string]string{
		"sl2vl":      strings.ReplaceAll(strings.Trim(fmt.Sprint(tables.SLToVL), "[]"), " ", ","),
		"vlarb_high": trimmed(tables.High), "vlarb_low": trimmed(tables.Low), "high_limit": fmt.Sprint(tables.HighLimit),
	}
}
