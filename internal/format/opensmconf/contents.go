package opensmconf

import (
	"fmt"
	"slices"
	"strings"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/format/qospolicy"
	"isrsh/internal/format/topofile"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/routing"
	"isrsh/internal/text/spelling"
	"isrsh/internal/text/textfile"
	"isrsh/partition"
)

// wanted returns the configuration with the edits so far.
func (f *follower) wanted() config.Config { return f.Config.With(f.Edits...) }

func (f *follower) takePartitions(file, text string) (string, error) {
	_, ports, err := f.Fabric()
	if err != nil {
		return "", err
	}
	policy, warnings, err := partition.Import(file, text, nil, ports)
	if err != nil {
		return "", err
	}
	edits := settings.ReplacePolicy(f.Config, policy)
	if edits != nil && !f.ReplacePartitions && !config.Same(config.Config{}, f.Config, settings.PartitionSettings...) {
		f.skip("other partitions are configured, and stay; replace-partitions takes those of %s", file)
		return "", nil
	}
	warnOf(f, file, warnings)
	if !slices.ContainsFunc(policy, func(p partition.Partition) bool { return p.IPoIB }) {
		f.warnf("no partition has the flag ipoib, so IPoIB has no broadcast group")
	}
	f.Edits, f.Partitions = append(f.Edits, edits...), policy
	return spelling.Count(len(policy), "partition"), nil
}

func (f *follower) takePolicy(file, text string) (string, error) {
	policy, notes, err := qospolicy.Parse(file, text)
	if err != nil && !settings.QoSMode.Get(f.wanted()) {
		f.skip("%v; QoS is disabled anyway", err)
		return "", nil
	}
	if err != nil {
		return "", err
	}
	warnOf(f, file, notes)
	f.Edits = append(f.Edits, settings.ReplacePathPolicy(f.Config, policy)...)
	return "a QoS policy of " + spelling.Count(len(policy.Rules)+len(policy.ULPs), "rule"), nil
}

// readGUIDs leaves out a file without any. One with nothing but odd lines is an error.
func (f *follower) readGUIDs(file, text string) ([]topofile.Named, error) {
	lines, odd, err := topofile.ReadNames(file, strings.NewReader(text))
	switch {
	case err != nil:
		return nil, err
	case lines == nil && odd != nil:
		return nil, odd[0]
	case lines == nil:
		f.skip("%s holds no GUID", file)
	}
	warnOf(f, file, odd)
	return lines, nil
}

func (f *follower) takeRoots(file, text string) (string, error) {
	lines, err := f.readGUIDs(file, text)
	if lines == nil {
		return "", err
	}
	for number := range settings.Spines.All(f.Config) {
		f.Edits = append(f.Edits, settings.Spines.Delete(number))
	}
	for i, line := range lines {
		edit, err := settings.Spines.Set(i+1, line.GUID)
		if err != nil {
			return "", textfile.Note{File: file, Line: line.Line, Text: fmt.Sprintf("the limit is %d spines", settings.MaxSpines)}
		}
		f.Edits = append(f.Edits, edit)
	}
	if settings.Algorithm.Get(f.wanted()) != routing.UpDown {
		return spelling.Count(len(lines), "spine") + ", which only up-down goes by", nil
	}
	return spelling.Count(len(lines), "spine"), nil
}

func (f *follower) takeNames(file, text string) (string, error) {
	lines, err := f.readGUIDs(file, text)
	if lines == nil {
		return "", err
	}
	var odd []textfile.Note
	for _, line := range lines {
		if edit, err := settings.NodeNames.Set(line.GUID, line.Name); err != nil {
			odd = append(odd, textfile.Note{File: file, Line: line.Line, Text: err.Error() + "; the line is left out"})
		} else {
			f.Edits = append(f.Edits, edit)
		}
	}
	warnOf(f, file, odd)
	return spelling.Count(len(lines)-len(odd), "node name"), nil
}

// hostsOf splits the fabric's hosts into those that a file lists, by a port or as a node, and the others.
// It leaves out a file that lists none, which must be another fabric's.
func (f *follower) hostsOf(file, text string) (listed, others []mad.GUID, err error) {
	lines, err := f.readGUIDs(file, text)
	if lines == nil {
		return nil, nil, err
	}
	g, _, err := f.Fabric()
	if err != nil {
		return nil, nil, err
	}
	inFile := map[mad.GUID]bool{}
	for _, line := range lines {
		inFile[line.GUID] = true
	}
	for end, port := range g.EndPorts() {
		if inFile[port.GUID] {
			inFile[g.Nodes[end.Node].GUID] = true
		}
	}
	for i := range g.Nodes {
		switch node := &g.Nodes[i]; {
		case !node.IsHost():
		case inFile[node.GUID]:
			listed = append(listed, node.GUID)
		default:
			others = append(others, node.GUID)
		}
	}
	if listed == nil {
		f.skip("%s lists no host of this fabric", file)
	}
	return listed, others, nil
}

// nonComputeMark starts the comments in which an export keeps the list that its compute nodes came from, which may hold switches and absent nodes.
const nonComputeMark = "# non-compute "

func (f *follower) takeCompute(file, text string) (string, error) {
	listed, others, err := f.hostsOf(file, text)
	if listed == nil {
		return "", err
	}
	var marked []mad.GUID
	for _, line := range textfile.Lines(text) {
		if rest, isMarked := strings.CutPrefix(line, nonComputeMark); isMarked {
			if guid, err := mad.ParseGUID(rest); err == nil {
				marked = append(marked, guid)
			}
		}
	}
	if g, _, _ := f.Fabric(); marked != nil && slices.Equal(computePorts(g, marked), computePorts(g, others)) {
		others = marked
	}
	for guid := range settings.NonCompute.All(f.Config) {
		f.Edits = append(f.Edits, settings.NonCompute.Delete(guid))
	}
	f.addNonCompute(others)
	return fmt.Sprintf("%s, which leaves %d as non-compute", spelling.Count(len(listed), "compute node"), len(others)), nil
}

func (f *follower) takeStorage(file, text string) (string, error) {
	listed, _, err := f.hostsOf(file, text)
	if listed == nil {
		return "", err
	}
	f.addNonCompute(listed)
	return spelling.Count(len(listed), "non-compute node"), nil
}

func (f *follower) addNonCompute(nodes []mad.GUID) {
	for _, guid := range nodes {
		if edit, err := settings.NonCompute.Set(guid, true); err == nil {
			f.Edits = append(f.Edits, edit)
		}
	}
}
