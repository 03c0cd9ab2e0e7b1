// Command isrsh-rdma does for isrsh what needs the C libraries of rdma-core.
// Only real hardware needs it, and isrsh starts it by itself.
package main

import (
	"fmt"
	"os"
	"strconv"
)

func main() {
	if len(os.Args) == 4 && os.Args[1] == "umad" {
		if port, err := strconv.Atoi(os.Args[3]); err == nil {
			relay(os.Args[2], port)
			return
		}
	}
	fmt.Fprintln(os.Stderr, "usage: isrsh-rdma umad DEVICE PORT\nIt is started by isrsh --fabric umad:, and is of no use on its own.")
	os.Exit(2)
}
