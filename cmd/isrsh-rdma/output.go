package main

import (
	"encoding/json"
	"fmt"
	"os"
	"sync"

	"isrsh/internal/rdma/rping"
)

// output shows a client's or a server's reports, as text or as lines of JSON.
type output struct {
	options rping.Options
	json    bool
	mu      sync.Mutex
	result  rping.Result
}

func (o *output) report(r rping.Report) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.write(r)
}

func (o *output) write(r rping.Report) {
	if o.json {
		_ = json.NewEncoder(os.Stdout).Encode(r) // a reader that is gone ends this process by SIGPIPE
		return
	}
	switch o.result.Add(r); {
	case r.Listening != "":
		fmt.Println("listening on", r.Listening)
	case r.Sent == 1:
		rping.WriteHeading(os.Stdout, o.options)
	case r.Answered > 0:
		rping.WriteReply(os.Stdout, o.options, o.result.Sent, r.Answered)
	case r.Dropped != "":
		fmt.Fprintln(os.Stderr, "isrsh-rdma: dropped", r.Dropped)
	case r.Error != "":
		fmt.Fprintln(os.Stderr, "isrsh-rdma:", r.Error)
	}
}

// exit writes the last lines and ends the process, whereupon the kernel closes its connections.
func (o *output) exit(err error) {
	o.mu.Lock()
	if o.result.Sent > 0 {
		o.result.WriteSummary(os.Stdout, o.options)
	}
	if err != nil {
		o.write(rping.Report{Error: err.Error()})
		os.Exit(1)
	}
	os.Exit(0)
}
