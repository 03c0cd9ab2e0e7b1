package routing

import (
	"math/rand/v2"
	"slices"
	"testing"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/topology"
)

// TestTreesAreSoundAndHaveNothingToSpare holds the two halves against each other, for random groups.
func TestTreesAreSoundAndHaveNothingToSpare(t *testing.T) {
	g, err := topology.FatTree(4, 3)
	if err != nil {
		t.Fatal(err)
	}
	forest, random := NewForest(g, nil), rand.New(rand.NewPCG(4, 4))
	for mlid := uint16(mad.FirstMulticastLID); mlid < mad.FirstMulticastLID+40; mlid++ {
		group := Group{MLID: mlid}
		for end := range g.EndPorts() {
			if random.IntN(5) == 0 {
				group.Members = append(group.Members, Member{Port: end})
			}
		}
		faults := func(ports []topology.End) []MulticastFault {
			return VerifyMulticast(g, map[uint16][]topology.End{mlid: ports}, []Group{group})
		}
		tree := forest.Tree(group)
		if found := faults(tree); found != nil {
			t.Fatalf("%+v: %+v", group, found)
		}
		for i, port := range tree {
			if faults(slices.Delete(slices.Clone(tree), i, i+1)) == nil {
				t.Fatalf("%+v: the tree does without %v", group, port)
			}
		}
	}
}
