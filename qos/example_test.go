package qos_test

import (
	"fmt"
	"log"

	"isrsh/qos"
)

// A policy for eight lanes is fitted to a port that runs four.
func Example() {
	policy := qos.Policy{qos.All: {SLToVL: map[uint8]uint8{1: 6}}}
	if _, err := policy.SetOption("qos_vlarb_low", "0:64,6:192"); err != nil {
		log.Fatal(err)
	}
	tables := policy.Compile(qos.Port{Class: qos.Adapter, VLs: 4, HighCap: 2, LowCap: 2})
	fmt.Println("SL 1 takes VL", tables.SLToVL[1])
	fmt.Println("low table:", tables.Low)
	// Output:
	// SL 1 takes VL 2
	// low table: 0:64,2:192
}
