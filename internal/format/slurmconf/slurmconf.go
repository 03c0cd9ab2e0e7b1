// Package slurmconf writes Slurm's topology.conf, for its tree and block plugins.
package slurmconf

import (
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"isrsh/internal/ib/naming"
)

// Group is what Slurm calls a switch. It has either hosts or children.
type Group struct {
	// Hosts must be names that IsName takes.
	Hosts    []string
	Children []*Group
	// Switches names the real ones that it stands for, in any words.
	Switches []string
}

var plainName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,63}$`)

// IsName reports whether Slurm takes text as the name of one node.
func IsName(text string) bool {
	return plainName.MatchString(text) && !strings.EqualFold(text, "ALL") && !strings.EqualFold(text, "DEFAULT")
}

// Tiers lists a tree's groups by their height, the leaves first and each tier from left to right.
func (g *Group) Tiers() (tiers [][]*Group) {
	var visit func(*Group) int
	visit = func(at *Group) (height int) {
		for _, child := range at.Children {
			height = max(height, visit(child)+1)
		}
		if height == len(tiers) {
			tiers = append(tiers, nil)
		}
		tiers[height] = append(tiers[height], at)
		return height
	}
	visit(g)
	return tiers
}

// WriteTree writes the form for topology/tree. The names are made up, since
// descriptions are neither unique nor plain. Children come before their parents.
func WriteTree(w io.Writer, root *Group) error {
	var text strings.Builder
	text.WriteString("# For TopologyPlugin=topology/tree, written by isrsh. Above each line are the switches that it stands for.\n")
	names := map[*Group]string{}
	for height, tier := range root.Tiers() {
		text.WriteString("\n")
		for i, g := range tier {
			names[g] = fmt.Sprint(tierName(height), i+1)
			key, members := "Nodes", g.Hosts
			for _, child := range g.Children {
				key, members = "Switches", append(members, names[child])
			}
			fmt.Fprintf(&text, "%sSwitchName=%s %s=%s\n", comment(g), names[g], key, naming.Hostlist(members))
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func tierName(height int) string {
	if usual := []string{"leaf", "spine", "core"}; height < len(usual) {
		return usual[height]
	}
	return fmt.Sprintf("tier%d-", height+1)
}

// WriteBlocks writes the form for topology/block, with a block for each leaf.
func WriteBlocks(w io.Writer, root *Group) error {
	var text strings.Builder
	text.WriteString("# For TopologyPlugin=topology/block, written by isrsh. Above each line are the switches that it stands for.\n\n")
	for i, leaf := range root.Tiers()[0] {
		fmt.Fprintf(&text, "%sBlockName=block%d Nodes=%s\n", comment(leaf), i+1, naming.Hostlist(leaf.Hosts))
	}
	fmt.Fprintf(&text, "\nBlockSizes=%s\n", strings.ReplaceAll(strings.Trim(fmt.Sprint(root.BlockSizes()), "[]"), " ", ","))
	_, err := io.WriteString(w, text.String())
	return err
}

// BlockSizes starts with the size of the smallest leaf. Slurm makes the larger blocks of 2, 4, 8 or more
// neighbours in the file, so a tier gets a size only if its groups fall on those bounds. The last spans as much as it can.
func (g *Group) BlockSizes() []int {
	tiers := g.Tiers()
	base := len(slices.MinFunc(tiers[0], func(a, b *Group) int { return len(a.Hosts) - len(b.Hosts) }).Hosts)
	sizes := []int{base}
	for height := 1; height < len(tiers); height++ {
		// The largest power of two that every group but the last is a multiple of, and that the first holds.
		span, covered := 1, 0
		for 2*span <= tiers[height][0].countLeaves() {
			span *= 2
		}
		for _, each := range tiers[height] {
			for covered%span != 0 {
				span /= 2
			}
			covered += each.countLeaves()
		}
		if covered == len(tiers[0]) && span*base > sizes[len(sizes)-1] {
			sizes = append(sizes, span*base)
		}
	}
	return sizes
}

func (g *Group) countLeaves() (count int) {
	for _, child := range g.Children {
		count += child.countLeaves()
	}
	return max(count, 1)
}

// notInComments includes the backslash, which would join the next line to the comment.
var notInComments = regexp.MustCompile(`[^A-Za-z0-9 ._:;/()=+-]`)

func comment(g *Group) string {
	const maxNamed = 16
	if len(g.Switches) == 0 {
		return "# No one switch: these are joined directly, or through each other\n"
	}
	var names []string
	for _, name := range g.Switches[:min(len(g.Switches), maxNamed)] {
		names = append(names, notInComments.ReplaceAllString(name, "?"))
	}
	if more := len(g.Switches) - maxNamed; more > 0 {
		names = append(names, fmt.Sprintf("and %d more", more))
	}
	return "# " + strings.Join(names, ", ") + "\n"
}
