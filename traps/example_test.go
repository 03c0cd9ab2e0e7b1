package traps_test

import (
	"context"
	"fmt"
	"log"
	"net"
	"sync"

	"isrsh/traps"
)

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// A sender and a receiver exchange traps and informs of versions 2c and 3.
func Example() {
	user := traps.User{Name: "ops", AuthKey: "a phrase that signs", PrivKey: "a phrase that encrypts"}

	arrived := make(chan traps.Notification, 1)
	receiver := traps.Receiver{Deliver: func(n traps.Notification) error {
		arrived <- n
		return nil
	}}
	must(receiver.Accept("lab", user))
	conn, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	must(err)
	ctx, stop := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() { receiver.Serve(ctx, conn) })
	defer serving.Wait()
	defer stop()

	sender := traps.NewSender(traps.Origin{Name: func() string { return "sw1" }})
	defer sender.Close()
	address := conn.LocalAddr().String()
	for _, target := range []traps.Target{
		{Address: address, Community: "lab"},
		{Address: address, Community: "lab", Inform: true},
		{Address: address, User: user},
		{Address: address, User: user, Inform: true},
	} {
		must(sender.SetTargets(target))
		must(sender.Notify(traps.Event{Name: "link-down", Message: "L1 port 3 is down"}))
		n := <-arrived
		for _, v := range n.Variables {
			if v.Name == "isrshEventMessage" {
				fmt.Printf("%s inform=%t %s: %s\n", n.Version, n.Inform, n.Name, v.Value)
			}
		}
	}
	// Output:
	// v2c inform=false isrshLinkDown: L1 port 3 is down
	// v2c inform=true isrshLinkDown: L1 port 3 is down
	// v3 inform=false isrshLinkDown: L1 port 3 is down
	// v3 inform=true isrshLinkDown: L1 port 3 is down
}
