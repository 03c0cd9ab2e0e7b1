package rping

import (
	"fmt"
	"io"
	"math"
	"slices"
	"time"
)

// Report is a line of the helper's JSON output. One field is set.
type Report struct {
	// Listening and Connected hold the server's address and port.
	Listening string `json:"listening,omitempty"`
	Connected string `json:"connected,omitempty"`
	// Sent is the number of the ping that starts, from 1.
	Sent int `json:"sent,omitempty"`
	// Answered is its round-trip time, once the bytes are back and equal.
	Answered time.Duration `json:"answered_ns,omitempty"`
	// Dropped is why a server ended a client's connection.
	Dropped string `json:"dropped,omitempty"`
	Error   string `json:"error,omitempty"`
}

// Result is what a client measured, up to its end or its first failure.
type Result struct {
	Sent     int `json:"sent"`
	Received int `json:"received"`
	// Times has the round-trip time of each ping that came back.
	Times []time.Duration `json:"times_ns"`
}

// Add counts a client's report.
func (r *Result) Add(report Report) {
	r.Sent = max(r.Sent, report.Sent)
	if report.Answered > 0 {
		r.Received++
		r.Times = append(r.Times, report.Answered)
	}
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// WriteHeading writes ping's first line.
func WriteHeading(w io.Writer, o Options) {
	fmt.Fprintf(w, "RDMA PING %s port %d: %d data bytes\n", o.Address, o.Port, o.Size)
}

// WriteReply writes ping's line for one answer.
func WriteReply(w io.Writer, o Options, number int, took time.Duration) {
	fmt.Fprintf(w, "%d bytes from %s: seq=%d time=%.3f ms\n", o.Size, o.Address, number, milliseconds(took))
}

// WriteSummary writes ping's last lines.
func (r Result) WriteSummary(w io.Writer, o Options) {
	loss := 100 * float64(r.Sent-r.Received) / float64(max(r.Sent, 1))
	fmt.Fprintf(w, "--- %s rdma-ping statistics ---\n%d pings sent, %d received, %.3g%% loss\n", o.Address, r.Sent, r.Received, loss)
	if len(r.Times) == 0 {
		return
	}
	var sum, squares float64
	for _, took := range r.Times {
		sum += milliseconds(took)
		squares += milliseconds(took) * milliseconds(took)
	}
	n := float64(len(r.Times))
	mean := sum / n
	fmt.Fprintf(w, "rtt min/avg/max/mdev = %.3f/%.3f/%.3f/%.3f ms\n",
		milliseconds(slices.Min(r.Times)), mean, milliseconds(slices.Max(r.Times)), math.Sqrt(max(squares/n-mean*mean, 0)))
}
