package shell

import (
	"fmt"
	"io"
	"strings"
)

// Progress returns a writer that counts bytes and draws a bar for them, at a terminal only.
// Total is -1 if it is not known. The bar needs no escape sequence, only a carriage return.
// For work that is counted elsewhere, the writer has a method Set(done int64).
func (c *Call) Progress(label string, total int64) io.WriteCloser {
	b := &bar{label: oneLine(label), total: total, tell: c.out.progress}
	if console := c.out.console; console != nil && !console.terminal.Plain {
		b.out = c.out.remarks
		b.columns, _ = console.size()
	}
	return b
}

type bar struct {
	out         io.Writer
	columns     int
	label       string
	done, total int64
	shown       string
	tell        func(label string, done, total int64)
}

func (b *bar) Write(p []byte) (int, error) {
	b.Set(b.done + int64(len(p)))
	return len(p), nil
}

// Set moves the bar.
func (b *bar) Set(done int64) {
	if b.done = done; b.tell != nil {
		b.tell(b.label, b.done, b.total)
	}
	if b.out == nil {
		return
	}
	if line := b.line(); line != b.shown {
		b.shown = line
		fmt.Fprint(b.out, "\r", line)
	}
}

// line stays clear of the last column, where a terminal would wrap.
func (b *bar) line() string {
	const widest = 40
	label := fmt.Sprintf("%.*s", b.columns/4, b.label)
	if b.total <= 0 {
		return fmt.Sprintf("%s %d MiB", label, b.done>>20)
	}
	percent := int(min(b.done, b.total) * 100 / b.total)
	width := min(max(b.columns-b.columns/2-len(" [] 100% "), 1), widest)
	return fmt.Sprintf("%s [%-*s] %3d%%", label, width, strings.Repeat("=", width*percent/100), percent)
}

func (b *bar) Close() error {
	if b.shown != "" {
		fmt.Fprintln(b.out)
	}
	return nil
}
