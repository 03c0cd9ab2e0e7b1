package naming

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

var (
	ibdmChip = regexp.MustCompile(`^(.+)/u(\d{1,3})$`)
	// IBDM calls a system that has no name after its GUID.
	ibdmSystemGUID = regexp.MustCompile(`^s([0-9a-f]{16})$`)
	ibdmNodeGUID   = regexp.MustCompile(`^s[0-9a-f]{16}/n([0-9a-f]{16})$`)
)

// ibdmNamed returns the nodes that a name in lower case stands for in IBDM's spelling, which is
// SYSTEM/CHIP: "h-1/u1" for a system of one chip, "node1/u2" for "node1 HCA-2", and "gpu1/mlx5_0".
func (d *Directory) ibdmNamed(name string) []int {
	described := d.byDescription()
	if nodes := described[name+"/u1"]; nodes != nil || !strings.Contains(name, "/") {
		return nodes
	}
	if m := ibdmNodeGUID.FindStringSubmatch(name); m != nil {
		if node, found := d.Graph.Find(hexGUID(m[1])); found {
			return []int{node}
		}
	}
	m := ibdmChip.FindStringSubmatch(name)
	if m == nil {
		return described[strings.Replace(name, "/", " ", 1)]
	}
	if nodes := described[m[1]+" hca-"+m[2]]; nodes != nil {
		return nodes
	}
	number, _ := strconv.Atoi(m[2])
	chips := d.chipsOfSystem(m[1])
	if number < 1 || number > len(chips) {
		return nil
	}
	// Of several nodes with that description, none is the first.
	return slices.DeleteFunc(slices.Clone(chips), func(node int) bool { return d.Description(node) != d.Description(chips[number-1]) })
}

// chipsOfSystem lists, by their descriptions, the nodes of a system that do not number themselves.
func (d *Directory) chipsOfSystem(system string) []int {
	var chips []int
	for _, index := range []func() map[string][]int{d.byGiven, d.byDescription, d.byFirstWord} {
		if chips == nil {
			chips = slices.Clone(index()[system])
		}
	}
	if m := ibdmSystemGUID.FindStringSubmatch(system); m != nil && chips == nil {
		guid := hexGUID(m[1])
		for node := range d.Graph.Nodes {
			if n := &d.Graph.Nodes[node]; n.SystemGUID == guid || n.GUID == guid {
				chips = append(chips, node)
			}
		}
	} else if slices.ContainsFunc(chips, func(node int) bool { return strings.Contains(fold(d.Description(node)), " hca-") }) {
		return nil
	}
	slices.SortStableFunc(chips, func(a, b int) int { return CompareNames(d.Description(a), d.Description(b)) })
	return chips
}

func hexGUID(digits string) mad.GUID {
	guid, _ := strconv.ParseUint(digits, 16, 64) // a pattern has checked them
	return mad.GUID(guid)
}

var ibdmPort = regexp.MustCompile(`^(.+)/[Pp](\d{1,3})$`)

// CutPort splits IBDM's name of a port, such as "H-1/U1/P2", into the node's and the number.
func CutPort(name string) (node string, port uint8, found bool) {
	m := ibdmPort.FindStringSubmatch(name)
	if m == nil {
		return name, 0, false
	}
	number, _ := strconv.Atoi(m[2])
	return m[1], uint8(min(number, topology.MaxPorts+1)), true
}
