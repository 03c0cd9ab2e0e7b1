package shell_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"

	"isrsh/shell"
)

type greeting struct {
	Name string `json:"name"`
}

func (g greeting) WriteText(w io.Writer) { fmt.Fprintf(w, "Hello, %s\n", g.Name) }

// One declaration gives a command its abbreviations, its text and its JSON.
func Example() {
	sh, err := shell.New(&shell.Mode{Prompt: "> ", Commands: []*shell.Command{{
		Syntax: "greet NAME", Help: "Say hello",
		Args: []shell.Arg{{Name: "NAME", Help: "Whom to greet"}},
		Run: func(c *shell.Call) (shell.Result, error) {
			return greeting{shell.Value[string](c, "NAME")}, nil
		},
	}}})
	if err != nil {
		log.Fatal(err)
	}
	err = sh.NewSession().Run(context.Background(), shell.Batch{Script: "gr world; greet Ada | json", Results: os.Stdout, Remarks: os.Stderr})
	if err != nil {
		log.Fatal(err)
	}
	// Output:
	// Hello, world
	// {"command":"greet Ada","result":{"name":"Ada"}}
}
