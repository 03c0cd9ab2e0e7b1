package outline

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"isrsh/internal/format/slurmconf"
	"isrsh/internal/ib/naming"
	"isrsh/internal/text/spelling"
)

// branch is a group with the switches that it stands for.
type branch struct {
	*slurmconf.Group
	switches []int
}

// Tree returns the hosts in groups, each under exactly one leaf, and says what it has left out.
func (o *Outline) Tree() (root *slurmconf.Group, warnings []string, err error) {
	hosts, warnings := o.slurmHosts()
	warnings = append(o.leftOut(), warnings...)
	if len(hosts) == 0 {
		return nil, warnings, errors.New("there is no host with a name that Slurm takes; hosts set their descriptions, or config names node-name import gives them names")
	}
	if o.shape.Kind == "" {
		warnings = append(warnings, "the fabric is neither a fat tree nor a dragonfly+, so the groups above the leaves only roughly tell which hosts are close")
	}
	branches := o.leaves(hosts)
	for level, top := 1, slices.Max(o.levels); level <= top && len(branches) > 1; level++ {
		branches = o.climb(branches, level)
	}
	if len(branches) == 1 {
		return branches[0].Group, warnings, nil
	}
	root = &slurmconf.Group{}
	for _, b := range branches {
		root.Children = append(root.Children, b.Group)
	}
	return root, warnings, nil
}

// leaves merges the rails. Where a host has adapters on leaves and further up, the leaves count.
func (o *Outline) leaves(hosts []naming.Host) (leaves []branch) {
	switchesOf := make([][]int, len(hosts))
	for i, host := range hosts {
		switches := o.switchesAt(host.Nodes)
		lowest := o.levels[slices.MinFunc(switches, func(a, b int) int { return o.levels[a] - o.levels[b] })]
		switchesOf[i] = slices.DeleteFunc(switches, func(s int) bool { return o.levels[s] != lowest })
	}
	for _, c := range merge(switchesOf) {
		leaf := o.newBranch(c.switches)
		for _, member := range c.members {
			leaf.Hosts = append(leaf.Hosts, hosts[member].Name)
		}
		leaves = append(leaves, leaf)
	}
	return leaves
}

// climb puts branches under the switches of a level. One that reaches none of them waits for a higher level.
func (o *Outline) climb(branches []branch, level int) []branch {
	var climbing, waiting []branch
	var switchesOf [][]int
	for _, b := range branches {
		// Hosts on a spine are a leaf beside the others under that spine.
		above := slices.Clone(b.switches)
		if o.levels[b.switches[0]] < level {
			above = o.switchesAt(b.switches)
		}
		above = slices.DeleteFunc(above, func(s int) bool { return o.levels[s] != level })
		if len(above) == 0 {
			waiting = append(waiting, b)
			continue
		}
		slices.Sort(above)
		climbing, switchesOf = append(climbing, b), append(switchesOf, above)
	}
	var parents []branch
	for _, c := range merge(switchesOf) {
		parent := o.newBranch(c.switches)
		for _, member := range c.members {
			parent.Children = append(parent.Children, climbing[member].Group)
		}
		parents = append(parents, parent)
	}
	return append(parents, waiting...)
}

func (o *Outline) newBranch(switches []int) branch {
	b := branch{&slurmconf.Group{}, switches}
	for _, s := range switches {
		b.Switches = append(b.Switches, o.Name(s))
	}
	slices.SortFunc(b.Switches, naming.CompareNames)
	return b
}

// ibdmChip ends a description such as "H-1/U2".
var ibdmChip = regexp.MustCompile(`/U\d+$`)

// slurmHosts calls the hosts as "hostname -s" does, unless that would make two of them one.
func (o *Outline) slurmHosts() (hosts []naming.Host, warnings []string) {
	all, firstOf, clashes := o.hosts(), map[string]string{}, map[string]bool{}
	names := func(h naming.Host) (full, short string) {
		full = ibdmChip.ReplaceAllString(h.Name, "")
		short, _, _ = strings.Cut(full, ".")
		return full, short
	}
	for _, host := range o.Hosts() {
		full, short := names(host)
		clashes[short] = clashes[short] || firstOf[short] != "" && firstOf[short] != full || strings.Trim(short, "0123456789") == ""
		firstOf[short] = full
	}
	var odd []string
	index := map[string]int{}
	for _, host := range all {
		full, name := names(host)
		if clashes[name] {
			name = full
		}
		switch at, known := index[name]; {
		case o.switchesAt(host.Nodes) == nil:
		case !slurmconf.IsName(name):
			odd = append(odd, fmt.Sprintf("%q", host.Name))
		case known:
			hosts[at].Nodes = slices.Concat(hosts[at].Nodes, host.Nodes)
		default:
			index[name], hosts = len(hosts), append(hosts, naming.Host{Name: name, Nodes: host.Nodes})
		}
	}
	if odd != nil {
		warnings = append(warnings, fmt.Sprintf("left out %s with a name that Slurm does not take: %s", spelling.Count(len(odd), "host"), spelling.Abridged(odd)))
	}
	return hosts, warnings
}

// leftOut tells of the adapters that are part of no host.
func (o *Outline) leftOut() (warnings []string) {
	var unnamed []string
	others := 0
	for node := range o.Graph.Nodes {
		switch n := &o.Graph.Nodes[node]; {
		case n.IsSwitch() || !o.wants(node) || o.HostName(node) != "":
		case o.HasFactoryName(node):
			unnamed = append(unnamed, n.GUID.String())
		default:
			others++
		}
	}
	if unnamed != nil {
		slices.Sort(unnamed)
		warnings = append(warnings, fmt.Sprintf("left out %s with a factory description, which names no host: %s", spelling.Count(len(unnamed), "adapter"), spelling.Abridged(unnamed)))
	}
	if others > 0 {
		warnings = append(warnings, fmt.Sprintf("left out aggregation nodes and routers, which run no jobs: %d", others))
	}
	return warnings
}
