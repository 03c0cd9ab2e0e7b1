package commands

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"isrsh/internal/device"
	"isrsh/internal/emulator"
	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/history"
	"isrsh/internal/ib/topology"
	"isrsh/internal/port/dial"
	"isrsh/internal/port/ibsim"
)

// open returns the bench on another switch.
func (b bench) open(options device.Options) bench {
	b.tb.Helper()
	d, err := device.Open(b.tb.Context(), options)
	if err != nil {
		b.tb.Fatal(err)
	}
	b.tb.Cleanup(func() { d.Close() })
	if err := d.Ready(); err != nil {
		b.tb.Fatal(err)
	}
	b.who.Device = d
	return b
}

// observedAndEmulated returns two switches on one fabric, in which gpu1 has two adapters, gpu2 one with two ports, and db1 one port.
func observedAndEmulated(t *testing.T) (observer, lab bench) {
	t.Helper()
	g := hardwaretest.Sketch("A-S A-T B-S B-T A-a B-b A-c B-c A-d B-e")
	for short, description := range map[string]string{"a": "gpu1 mlx5_0", "b": "gpu1 mlx5_1", "c": "gpu2 mlx5_0", "d": "db1 mlx5_0", "e": "MT4129 ConnectX7"} {
		g.Nodes[hardwaretest.Node(g, short)].Description = description
	}
	lab = bench{t, Login{Owner: true}}.open(device.Options{Source: &emulator.Source{Graph: g}})
	name := fmt.Sprint("replace", os.Getpid())
	server, err := ibsim.Listen(name, emulator.Guests{Emulator: lab.who.Device.Emulator, Names: lab.who.Device.Names})
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(context.WithoutCancel(t.Context())) // it outlasts its client
	var serving sync.WaitGroup
	serving.Go(func() { server.Serve(ctx) })
	t.Cleanup(func() {
		stop()
		serving.Wait()
	})
	return lab.open(device.Options{External: dial.Spec("ibsim:" + name), Attach: "A", SMMode: new(false)}), lab
}

func TestAFileMeansTheSameWhileNodesAreAway(t *testing.T) {
	observer, lab := observedAndEmulated(t)
	const text = "config partition\nadd blue 0x10\nmember add blue gpu[1-2],db1 full\nconfig sm non-compute add gpu1,db1\n" +
		"config health waiver add link-slow gpu1 reason known until 2099-01-01\nconfig group rack add r1\nconfig group rack assign r1 gpu1\n" +
		"config names node-name set db1 oracle\nutilities port drain S 1\nutilities switch drain S\n"
	for _, b := range []bench{observer, lab} {
		if !b.replaceBy(text) || strings.Count(b.run("show"), "member add blue") != 5 {
			t.Fatal(b.run("show"))
		}
	}
	for _, fault := range []string{`link down "gpu1 mlx5_1" 1`, "link down gpu2 2", "node down db1", "node down gpu1", "node down T", "node up T; node down S"} {
		lab.run("enable; emulator; " + fault)
		for _, b := range []bench{observer, lab} {
			if got := b.given(text).run("enable; config replace -"); !strings.Contains(got, "nothing changes") {
				t.Fatalf("after %s, %s:\n%s", fault, b.who.Device.FabricLabel(), got)
			}
		}
	}
	// A host that the file no longer names goes all the same, and one that it names anew is told of.
	got := observer.given(strings.Replace(text, "gpu[1-2],db1", "gpu[1-2]", 1)).run("enable; config replace -")
	if strings.Count(got, "- config partition member add blue") != 1 || strings.Contains(got, "no name in the file") {
		t.Error(got)
	}
	if got := observer.given(text).run("enable; config replace -"); !strings.Contains(got, "as they were last seen: config partition member add blue") {
		t.Error(got)
	}
	observer.refuses("config partition member add Default ghost full", `no node is called "ghost"`)
}

func TestAFileKnowsBootingHostsAndNewAdapters(t *testing.T) {
	observer, _ := observedAndEmulated(t)
	d := observer.who.Device
	f, err := d.Scan(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	// Earlier, the adapter without a name had one, and db1 had another adapter.
	before := f.Graph.Clone()
	booting, db1 := hardwaretest.Node(before, "MT4129 ConnectX7"), hardwaretest.Node(before, "db1 mlx5_0")
	before.Nodes[booting].Description, before.Nodes[db1].Description = "gpu3 mlx5_0", "spare mlx5_0"
	before.Nodes[before.Add(topology.Node{Type: before.Nodes[db1].Type, GUID: 0xdead0000, Description: "db1 mlx5_0"}, 1)].Ports[1].GUID = 0xdead0001
	for _, g := range []*topology.Graph{before, f.Graph} {
		d.History.RecordFabric(history.Fabric{Time: d.Clock.Now(), Graph: g})
	}
	const tenant = "config partition\nadd blue 0x10\nmember add blue "
	observer.replaceBy(tenant + "0xdead0001 full")
	got := observer.given(tenant + "gpu3,db1 full").run("enable; config replace -")
	for _, want := range []string{
		"lose what a GUID would keep: config partition member add blue 0x00000000dead0001", "3 changes",
		fmt.Sprint("+ config partition member add blue ", before.Nodes[booting].Ports[1].GUID), fmt.Sprint("+ config partition member add blue ", before.Nodes[db1].Ports[1].GUID),
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}

func TestAWaiverInAFileEndsAtOneTime(t *testing.T) {
	b := newBench(t)
	const waiver = "config ntp time-zone set Asia/Tokyo\nconfig health waiver add link-slow all reason known until "
	b.refuses(waiver+"30d", "stdin:2: this waiver would end at another time with each replace: give a date")
	b.refuses(waiver+"13:00", "give a date")
	if !b.replaceBy(waiver+"2099-01-01T09:00") || b.replaceBy(waiver+"2099-01-01T09:00") || b.replaceBy(waiver+"2099-01-01T00:00:00Z") {
		t.Error(b.run("show"))
	}
}
