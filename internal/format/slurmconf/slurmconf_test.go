package slurmconf

import (
	"fmt"
	"math/bits"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// tree makes pods of leaves with so many hosts each.
func tree(pods ...[]int) *Group {
	root, serial := &Group{}, 0
	for _, sizes := range pods {
		pod := &Group{Switches: []string{"up"}}
		for _, size := range sizes {
			leaf := &Group{Switches: []string{"down"}}
			for range size {
				serial++
				leaf.Hosts = append(leaf.Hosts, fmt.Sprint("n", serial))
			}
			pod.Children = append(pod.Children, leaf)
		}
		root.Children = append(root.Children, pod)
	}
	return root
}

func TestDescriptionsStayInTheirComment(t *testing.T) {
	var text strings.Builder
	if err := WriteTree(&text, &Group{Hosts: []string{"a1", "a2"}, Switches: []string{"x\nInclude other.conf", `y\`}}); err != nil {
		t.Fatal(err)
	}
	if want := "\n\n# x?Include other.conf, y?\nSwitchName=leaf1 Nodes=a[1-2]\n"; !strings.HasSuffix(text.String(), want) {
		t.Errorf("got %q", text.String())
	}
	for _, name := range []string{"", "a b", "a,b", "a[1]", "a#", `a\`, "a=b", "-a", "ALL", "é", "a\n", strings.Repeat("a", 65)} {
		if IsName(name) {
			t.Errorf("%q is taken for a name", name)
		}
	}
}

func TestBlockSizesFollowThePods(t *testing.T) {
	for want, root := range map[string]*Group{
		"[4 8 16]": tree([]int{4, 4}, []int{4, 5}),
		"[2 8]":    tree([]int{2, 2, 2}, []int{2, 2, 2}),
		"[1 4]":    tree([]int{1, 1, 1, 1}, []int{1}),
		"[3 6 24]": tree([]int{3, 3, 3, 3, 3, 3}, []int{3, 3, 3, 3, 3, 3}),
		"[7]":      tree([]int{7}),
		"[1 2 4]":  tree([]int{1, 9}, []int{9, 9}, []int{9}),
	} {
		if got := fmt.Sprint(root.BlockSizes()); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

// TestBlocksKeepSlurmsRules holds the file to topology.conf(5), since the Slurm that the tests have knows no blocks.
func TestBlocksKeepSlurmsRules(t *testing.T) {
	block := regexp.MustCompile(`^BlockName=(\w{1,64}) Nodes=n\[?(\d+)(?:-(\d+)\])?$`)
	rapid.Check(t, func(t *rapid.T) {
		pods := rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(1, 20), 1, 9), 1, 6).Draw(t, "pods")
		var text strings.Builder
		if err := WriteBlocks(&text, tree(pods...)); err != nil {
			t.Fatal(err)
		}
		lines := slices.DeleteFunc(strings.Split(text.String(), "\n"), func(line string) bool { return line == "" || line[0] == '#' })
		list, found := strings.CutPrefix(lines[len(lines)-1], "BlockSizes=")
		var sizes []int
		for word := range strings.SplitSeq(list, ",") {
			size, _ := strconv.Atoi(word)
			if n := len(sizes); !found || size < 1 || n > 0 && (size <= sizes[n-1] || size%sizes[n-1] != 0 || bits.OnesCount(uint(size/sizes[n-1])) != 1) {
				t.Fatalf("each size must be the one before times a power of two:\n%s", &text)
			}
			sizes = append(sizes, size)
		}
		names, hosts := map[string]bool{}, 0
		for _, line := range lines[:len(lines)-1] {
			m := block.FindStringSubmatch(line)
			if m == nil || names[m[1]] {
				t.Fatalf("%q is no block with a name of its own", line)
			}
			first, _ := strconv.Atoi(m[2])
			last, _ := strconv.Atoi(m[3])
			if last = max(first, last); first != hosts+1 || last-hosts < sizes[0] {
				t.Fatalf("%q repeats or skips a host, or is below the base size %d", line, sizes[0])
			}
			names[m[1]], hosts = true, last
		}
		if len(names) != len(slices.Concat(pods...)) || sizes[len(sizes)-1] > sizes[0]*len(names) {
			t.Fatalf("a leaf has no block, or a size is more than all blocks:\n%s", &text)
		}
	})
}
