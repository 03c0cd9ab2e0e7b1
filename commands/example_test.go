package commands_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"isrsh/commands"
	"isrsh/shell"
)

func Example() {
	ctx := context.Background()
	emulated, err := commands.OpenSwitch(ctx, commands.SwitchOptions{Model: "9024"})
	if err != nil {
		log.Fatal(err)
	}
	defer emulated.Close()

	err = commands.NewSession(emulated.Login()).Run(ctx, shell.Batch{
		Script:  "enable; config sm sm-info priority set 14; sm-info show | include priority",
		Results: os.Stdout, Remarks: os.Stderr,
	})
	fmt.Println("error:", err)
	// Output:
	// sm priority= 14
	// error: <nil>
}

// A batch that is only checked needs no switch.
func ExampleNewSession_check() {
	err := commands.NewSession(commands.Login{}).Run(context.Background(), shell.Batch{
		Script: "enable; config sm sm-info priority set 16", Check: true,
	})
	fmt.Println(err)
	// Output: a command failed
}
