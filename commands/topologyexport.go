package commands

import (
	"io"

	"isrsh/internal/format/slurmconf"
	"isrsh/internal/ib/naming"
	"isrsh/internal/inspect/outline"
	"isrsh/shell"
)

func topologyExports() []*shell.Command {
	nodes := nodeArg("NODES", "Only these hosts, such as gpu[001-064]")
	return list(
		action("topology export slurm FILE [tree|block] [NODES]", "Write Slurm's topology.conf, by default for its tree plugin", exportSlurm,
			fileArg("The file to write"), nodes).since(1),
		action("topology export dot FILE [NODES]", "Write a drawing of the fabric for Graphviz", exportDot, fileArg("The file to write"), nodes).since(1),
	)
}

// outline passes over the hosts of NODES that are absent: a scheduler's list always has some that are down.
func (c call) outline() (*outline.Outline, error) {
	f, err := c.scan()
	if err != nil {
		return nil, err
	}
	o := outline.Of(f)
	if !c.Has("NODES") {
		return o, nil
	}
	chosen, err := f.Select(c.text("NODES"))
	switch {
	case err != nil:
		return nil, err
	case len(chosen.Ends) == 0 && len(chosen.Absent) > 0:
		return nil, f.Refuse(chosen.Absent)
	case len(chosen.Absent) > 0:
		c.Warnf("left out what is not in the fabric: %s", naming.Abridged(chosen.Absent))
	}
	var nodes []int
	for _, end := range chosen.Ends {
		nodes = append(nodes, end.Node)
	}
	o.Narrow(nodes)
	return o, nil
}

func exportSlurm(c call) (shell.Result, error) {
	o, err := c.outline()
	if err != nil {
		return nil, err
	}
	root, warnings, err := o.Tree()
	for _, warning := range warnings {
		c.Warnf("%s", warning)
	}
	if err != nil {
		return nil, err
	}
	write, tiers, hosts := slurmconf.WriteTree, root.Tiers(), 0
	if c.Has("block") {
		write = slurmconf.WriteBlocks
	}
	if err := c.writeFile(func(w io.Writer) error { return write(w, root) }); err != nil {
		return nil, err
	}
	leaves := tiers[0]
	for _, leaf := range leaves {
		hosts += len(leaf.Hosts)
	}
	if !c.Has("block") {
		return say(map[string]int{"hosts": hosts, "leaves": len(leaves), "levels": len(tiers)},
			"Wrote %s in %s and %s.", count(hosts, "host"), count(len(leaves), "leaf group"), count(len(tiers), "level")), nil
	}
	sizes := root.BlockSizes()
	for _, leaf := range leaves {
		if len(leaf.Hosts) == sizes[0] && 2*sizes[0]*len(leaves) < hosts {
			c.Warnf("the base size is only %d, for the block of %s; give NODES to leave out hosts that run no jobs", sizes[0], naming.Abridged(leaf.Hosts))
			break
		}
	}
	return say(map[string]any{"hosts": hosts, "blocks": len(leaves), "block_sizes": sizes}, "Wrote %s in %s.", count(hosts, "host"), count(len(leaves), "block")), nil
}

func exportDot(c call) (shell.Result, error) {
	o, err := c.outline()
	if err != nil {
		return nil, err
	}
	drawing, slow := o.Drawing(), 0
	if err := c.writeFile(drawing.Write); err != nil {
		return nil, err
	}
	for _, line := range drawing.Lines {
		if line.Slow {
			slow += line.Cables
		}
	}
	return say(map[string]int{"boxes": len(drawing.Boxes), "lines": len(drawing.Lines), "slow_links": slow}, "Drew %s, with %s.", drawing.Title, count(slow, "slow link")), nil
}
