package partition_test

import (
	"fmt"
	"log"

	"isrsh/partition"
)

// OpenSM's partitions.conf gives each port its P_Key table. The top bit marks a full member.
func Example() {
	const conf = `
Default=0x7fff, ipoib : ALL=limited;
storage=0x10 : 0x1001=full, 0x1002=limited;
`
	policy, err := partition.Read("partitions.conf", conf, nil, nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, guid := range []uint64{0x1001, 0x1002, 0x1003} {
		table, _ := policy.Table(partition.Port{GUID: guid, Kind: partition.Adapters}, nil, 64)
		fmt.Printf("%#x: %04x\n", guid, table)
	}
	// Output:
	// 0x1001: [7fff 8010]
	// 0x1002: [7fff 0010]
	// 0x1003: [7fff]
}
