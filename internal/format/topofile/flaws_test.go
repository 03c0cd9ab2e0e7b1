package topofile

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/survey"
	"isrsh/internal/testkit"
)

const twoLeaves = `Switch 8 "S-0000000000000010" # "east" base port 0 lid 1 lmc 0
[1] "H-0000000000000100"[1](101) # "ant" lid 3 4xQDR
[5] "S-0000000000000020"[6] # "west" lid 2 4xQDR
Switch 8 "S-0000000000000020" # "west" base port 0 lid 2 lmc 0
[2] "H-0000000000000200"[1](201) # "bee" lid 4 4xQDR
[6] "S-0000000000000010"[5] # "east" lid 1 4xQDR
Ca 1 "H-0000000000000100" # "ant"
[1](101) "S-0000000000000010"[1] # lid 3 lmc 0 "east" lid 1 4xQDR
Ca 1 "H-0000000000000200" # "bee"
[1](201) "S-0000000000000020"[2] # lid 4 lmc 0 "west" lid 2 4xQDR
`

const twoLeavesListed = `SW 1 1 0x0000000000000010 4x QDR - CA 3 1 0x0000000000000101 ( 'east' - 'ant' )
CA 3 1 0x0000000000000101 4x QDR - SW 1 1 0x0000000000000010 ( 'ant' - 'east' )
SW 1 5 0x0000000000000010 4x QDR - SW 2 6 0x0000000000000020 ( 'east' - 'west' )
SW 2 6 0x0000000000000020 4x QDR - SW 1 5 0x0000000000000010 ( 'west' - 'east' )
SW 2 2 0x0000000000000020 4x QDR - CA 4 1 0x0000000000000201 ( 'west' - 'bee' )
CA 4 1 0x0000000000000201 4x QDR - SW 2 2 0x0000000000000020 ( 'bee' - 'west' )
`

func readAny(t *testing.T, text string) *Contents {
	t.Helper()
	f, err := ReadAll("f", strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	checkStorable(t, f.Survey)
	return f
}

func twoLeavesAsLst(t *testing.T) string {
	t.Helper()
	var text strings.Builder
	if err := Lst.Write(&text, readWhole(t, twoLeaves).Graph, nil); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestNoiseIsNoLoss(t *testing.T) {
	const noise = `[root@login ~]# ibnetdiscover 2>&1
[1]+  Done   ibnetdiscover
From: "Ann" <ann@example.org>
Date: Mon, 5 Jan 2026 10:00:00 +0100
Subject: Switch 3, the dump
==> dump.txt <==
Switch to the other file for the storage, please.
src/query_smp.c:235; mad (DR path slid 0; dlid 0; 0,1 Attr 0xff90:1) bad status 0xc
`
	texts := []string{twoLeaves, twoLeavesListed, twoLeavesAsLst(t)}
	for _, name := range samples {
		texts = append(texts, sample(t, name))
	}
	for _, text := range texts {
		equal(t, text[:40], readAny(t, noise+text+noise).Survey, readWhole(t, text).Survey)
	}
}

func TestACutIsALossOfCabling(t *testing.T) {
	testkit.LongComputation(t)
	for _, text := range []string{twoLeaves, twoLeavesListed} {
		whole := cabling(readWhole(t, text).Graph)
		for size := strings.Index(text, "west") + len("west"); size < len(text); size += 11 {
			f, err := ReadAll("f", strings.NewReader(text[:size]))
			// A listing that ends with the two lines of a link leaves none half told.
			unseen := text == twoLeavesListed && strings.Count(text[:min(size+1, len(text))], "\n") == 4
			if err == nil && !unseen && f.Graph.Census().Links < strings.Count(whole, "\n")/2 && !f.Survey.LacksCabling() {
				t.Errorf("this passes for whole:\n%s", text[:size])
			}
		}
	}
	lines := strings.SplitAfter(twoLeavesAsLst(t), "\n")
	equal(t, "a subnet.lst", readAny(t, strings.Join(lines[:3], "")).Survey.LacksCabling(), true)

	many := "Switch 99 \"s\"\n"
	for port := 1; port < 40; port++ {
		many += fmt.Sprintf("[%d] \"H-%016x\"[1]\n[%d] \"H-00\n", port, 16*port, port+50)
	}
	f := readAny(t, many)
	equal(t, "warnings and losses", []int{len(f.Warnings), len(f.Survey.Losses)}, []int{5, 1})
}

func TestDumpsThatDifferAreNotTakenForOne(t *testing.T) {
	for _, text := range []string{twoLeaves, twoLeavesListed} {
		lines := strings.SplitAfter(text, "\n")
		later := strings.Join(slices.DeleteFunc(lines, func(line string) bool { return strings.Contains(line, "201") }), "")
		equal(t, "losses", []int{len(readAny(t, text+later).Survey.Losses), len(readAny(t, text+text).Survey.Losses)}, []int{1, 0})
	}
}

func TestSwitchesOnlyIsNoLoss(t *testing.T) {
	f := readAny(t, "Switch: 0x10 s:\n 1 2[  ] ==( 4X 10.0 Gbps Active/ LinkUp)==> 7 1[  ] \"h\" ( )\n")
	equal(t, "losses and gaps", []int{len(f.Survey.Losses), len(f.Survey.Gaps)}, []int{0, 1})
}

func TestOneGUIDBehindTwoPorts(t *testing.T) {
	same := func(text string) string { return strings.NewReplacer("0200", "0100", "201", "101").Replace(text) }
	for _, text := range []string{
		same(twoLeaves), same(twoLeavesListed), same(twoLeavesAsLst(t)),
		swap(sample(t, netDump), "0xaa00000000000300", "0xaa00000000000100"), swap(sample(t, linkInfo), "0xaa00000000000300", "0xaa00000000000100"),
		swap(sample(t, linkInfoLines), "0xaa00000000000300", "0xaa00000000000100"),
	} {
		if s := readAny(t, text).Survey; len(s.Duplicates) != 1 || len(s.Duplicates[0].Nodes) != 2 || s.Losses != nil {
			t.Errorf("got %v and %v of\n%s", s.Duplicates, s.Losses, text)
		}
	}
	for _, harmless := range []string{twoLeaves + twoLeaves, twoLeaves + swap(twoLeaves, "ant", "renamed")} {
		equal(t, "two dumps", readAny(t, harmless).Survey, readWhole(t, twoLeaves).Survey)
	}
}

func TestTimeoutsAreKeptWithTheirPorts(t *testing.T) {
	timeout := func(route string, attr int) string {
		return fmt.Sprintf("src/query_smp.c:195; umad (DR path slid 0; dlid 0; %s Attr %#x:0) bad status 110; Connection timed out\n", route, attr)
	}
	const fromAnt = "# Initiated from node 0000000000000100 port 0000000000000101\n"
	for text, want := range map[string]survey.Timeout{
		timeout("0,1,3", 0x11) + timeout("0,1,3", 0x11) + fromAnt + twoLeaves:                  {Route: "0,1,3", Attr: mad.AttrNodeInfo, At: at(0x10, 3)},
		timeout("0,1,5", 0x10) + fromAnt + twoLeaves:                                           {Route: "0,1,5", Attr: mad.AttrNodeDescription, At: at(0x10, 5)},
		timeout("0,1,5,7", 0x11) + twoLeavesListed + "SW 2 7 0x0000000000000020 4x SDR 'west'": {Route: "0,1,5,7", Attr: mad.AttrNodeInfo, At: at(0x20, 7)},
		timeout("0,1,3", 0x11) + twoLeaves:                                                     {Route: "0,1,3", Attr: mad.AttrNodeInfo},
		"ibwarn: [9] NodeInfo on DR path slid 0; dlid 0; 0,1,6,4 failed\n" + twoLeaves:         {Route: "0,1,6,4", Attr: mad.AttrNodeInfo, At: at(0x10, 4)},
	} {
		s := readAny(t, text).Survey
		equal(t, text, s.Timeouts, []survey.Timeout{want})
		equal(t, "losses", s.Losses, nil)
	}
}

func TestASavedTwinSaysWhatIsModelled(t *testing.T) {
	f := readAny(t, swap(twoLeaves, "lid 4 4xQDR", "lid 4 4x???", `"west" lid 2 4xQDR`+"\n", `"west" lid 2 4x???`+"\n")+`[2] "S-00`)
	saved := func() *survey.Survey {
		var text strings.Builder
		if err := WriteTwin(&text, f.Graph, f.Survey); err != nil {
			t.Fatal(err)
		}
		return readAny(t, text.String()).Survey
	}
	equal(t, "unrated", f.Survey.Unrated, map[survey.Port]bool{at(0x20, 2): true, at(0x200, 1): true})
	equal(t, "as it was", saved(), f.Survey)
	f.Graph.Nodes[0].Ports[0].LID = 9
	equal(t, "with another LID", saved().ModelledLIDs, true)
}
