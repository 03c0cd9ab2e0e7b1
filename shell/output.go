package shell

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// output is where a session's commands write.
type output struct {
	results, remarks io.Writer
	// console is nil in a batch.
	console        *Console
	json, checking bool
	withText       bool
	progress       func(label string, done, total int64)
	warned         func(string)
	// turn is a batch's; a console has its own.
	turn turn
}

func (o *output) warn(text string) { fmt.Fprintln(o.remarks, printable(text)) }

// prose is where echoes and help go: beside the results, unless those must stay JSON.
func (o *output) prose() io.Writer {
	if o.json {
		return o.remarks
	}
	return o.results
}

// show writes a result through its pipes.
func (o *output) show(c *Call, result Result, p pipes) error {
	if warner, warns := result.(Warner); warns {
		for _, warning := range warner.Warnings() {
			c.Warnf("%s", warning)
		}
	}
	var value any = result
	switch {
	case o.json && !p.json && (p.count || p.filters != nil):
		value, p = filtered(c.ctx, result, p), pipes{}
	case p.beforeJSON != nil:
		value = filtered(c.ctx, result, pipes{filters: p.beforeJSON})
	}
	lines := &lineWriter{ctx: c.ctx, pipes: p, to: o.results}
	if o.console != nil && !p.noMore {
		lines.to = o.console.paged(c.ctx, c.Session.pageLength)
	}
	if o.json || p.json {
		envelope := map[string]any{"command": c.String(), "result": value}
		if o.withText {
			var text strings.Builder
			writeFiltered(c.ctx, &text, result, c.pipes)
			envelope["text"] = printable(text.String())
		}
		if c.Session.Labels != nil {
			for key, label := range c.Session.Labels() {
				envelope[key] = label
			}
		}
		var encoded strings.Builder
		encoder := json.NewEncoder(&encoded)
		if encoder.SetEscapeHTML(false); o.console != nil {
			encoder.SetIndent("", "  ")
		}
		if err := encoder.Encode(envelope); err != nil {
			return err
		}
		_, _ = lines.Write(escapeUnprintable(encoded.String())) // kept in lines.err
	} else {
		result.WriteText(lines)
	}
	if err := lines.close(); !errors.Is(err, errPagerQuit) {
		return err
	}
	return nil
}

// writeFiltered writes a result's text through the filters that stand before any "| json".
func writeFiltered(ctx context.Context, to io.Writer, result Result, p pipes) {
	if p.json {
		p = pipes{filters: p.beforeJSON}
	}
	if !p.count && p.filters == nil {
		result.WriteText(to)
		return
	}
	lines := &lineWriter{ctx: ctx, pipes: p.anew(), to: to}
	result.WriteText(lines)
	_ = lines.close() // only the end of ctx fails it, which the caller meets too
}

// filtered is the JSON value of a result whose text goes through pipes: the lines that pass, or their number.
func filtered(ctx context.Context, result Result, p pipes) any {
	var text strings.Builder
	lines := &lineWriter{ctx: ctx, pipes: p, to: &text}
	result.WriteText(lines)
	_ = lines.close() // only the end of ctx fails it, which the caller meets too
	if p.count {
		return lines.count
	}
	passed := []string{}
	for line := range strings.Lines(text.String()) {
		passed = append(passed, strings.TrimSuffix(line, "\n"))
	}
	return passed
}

// escapeUnprintable keeps in JSON the characters that printable would replace.
func escapeUnprintable(encoded string) []byte {
	escaped := make([]byte, 0, len(encoded))
	for _, r := range encoded {
		if r <= '~' || unicode.IsGraphic(r) {
			escaped = utf8.AppendRune(escaped, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	return escaped
}

// lineWriter passes whole, printable lines through the filters. After a
// failure it refuses all writes, so that a long result can stop early.
type lineWriter struct {
	ctx     context.Context
	pipes   pipes
	to      io.Writer
	partial []byte
	ready   []byte
	count   int
	err     error
}

// flushAt is how much output is gathered for one write.
const flushAt = 16 << 10

func (w *lineWriter) Write(p []byte) (int, error) {
	for rest := p; w.err == nil && len(rest) > 0; {
		line, after, whole := bytes.Cut(rest, []byte("\n"))
		if rest = after; !whole || len(w.partial) > 0 {
			w.partial = append(w.partial, line...)
			line = w.partial
		}
		if whole {
			w.line(line)
			w.partial = w.partial[:0]
		}
	}
	return len(p), w.err
}

func (w *lineWriter) line(line []byte) {
	passes := w.err == nil && w.pipes.passes(w.ctx, line)
	if w.err == nil {
		w.err = w.ctx.Err()
	}
	if !passes {
		return
	}
	if w.count++; w.pipes.count {
		return
	}
	if slices.ContainsFunc(line, func(b byte) bool { return b > '~' || b < ' ' && b != '\t' }) {
		line = []byte(printable(string(line)))
	}
	if w.ready = append(append(w.ready, line...), '\n'); len(w.ready) >= flushAt {
		w.flush()
	}
}

func (w *lineWriter) flush() {
	if w.err == nil && len(w.ready) > 0 {
		_, w.err = w.to.Write(w.ready)
	}
	w.ready = w.ready[:0]
}

func (w *lineWriter) close() error {
	if len(w.partial) > 0 {
		w.line(w.partial)
	}
	if w.pipes.count {
		w.ready = fmt.Appendln(w.ready, w.count)
	}
	w.flush()
	return w.err
}
