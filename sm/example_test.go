package sm_test

import (
	"context"
	"fmt"
	"log"
	"sync"
	"sync/atomic"

	"isrsh/commands"
	"isrsh/sm"
)

// countingPort is a port of our own. This one hands its datagrams on to an
// emulated fabric; another might give them to a driver or a simulator.
type countingPort struct {
	fabric sm.Port
	sent   atomic.Int64
}

func (p *countingPort) Send(d *sm.Datagram) error {
	p.sent.Add(1)
	return p.fabric.Send(d)
}

func (p *countingPort) Listen(receive func(*sm.Datagram)) { p.fabric.Listen(receive) }

func (p *countingPort) SetIsSM(present bool) error { return p.fabric.SetIsSM(present) }

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// A manager on a host brings up a fabric whose switch runs none.
func Example() {
	ctx, stop := context.WithCancel(context.Background())
	emulated, err := commands.OpenSwitch(ctx, commands.SwitchOptions{Fabric: "fattree:4:2", NoManager: true})
	must(err)
	defer emulated.Close()
	fabric, err := emulated.Attach("node001")
	must(err)

	port, up := &countingPort{fabric: fabric}, make(chan sm.Event, 1)
	manager, err := sm.NewOnPort(port, func(e sm.Event) {
		if e.Name == "subnet-up" {
			up <- e
		}
	})
	must(err)
	must(manager.Apply(sm.Settings{Values: map[string]string{"priority": "14", "lmc": "1"}}))

	var running sync.WaitGroup
	running.Go(func() { manager.Run(ctx) })
	defer running.Wait()
	defer stop()
	must(manager.Sweep(ctx, sm.Light))

	event, snapshot := <-up, manager.Snapshot()
	fmt.Println(event.Severity, event.Name)
	fmt.Println("state:", snapshot.State, "problems:", len(snapshot.Problems), "used our port:", port.sent.Load() > 0)
	for _, p := range snapshot.EndPorts()[:3] {
		fmt.Printf("%s port %d: LID %d, LMC %d\n", p.Description, p.Number, p.LID, p.LMC)
	}
	// Output:
	// info subnet-up
	// state: master problems: 0 used our port: true
	// node001 HCA-1 port 1: LID 2, LMC 1
	// leaf01 port 0: LID 1, LMC 0
	// node002 HCA-1 port 1: LID 10, LMC 1
}
