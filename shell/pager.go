package shell

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
)

var errPagerQuit = errors.New("the rest was not wanted")

const morePrompt = "--More-- (Space: page, Enter: line, q: quit)"

// pager pauses after each page. It must be given whole lines.
type pager struct {
	ctx           context.Context
	console       *Console
	columns, page int
	// room is how many rows may be written before the next pause.
	room int
}

// paged returns a writer that pauses every length lines; -1 leaves that to the terminal.
func (c *Console) paged(ctx context.Context, length int) io.Writer {
	columns, rows := c.size()
	if length < 0 && c.terminal.Paged {
		length = rows
	}
	if length <= 0 {
		return c
	}
	page := max(length-1, 1)
	return &pager{ctx, c, columns, page, page}
}

func (p *pager) Write(text []byte) (int, error) {
	for line := range bytes.Lines(text) {
		const tabStop = 8
		shown := width(string(line[:len(line)-1])) + (tabStop-1)*bytes.Count(line, []byte("\t"))
		rows := max((shown+p.columns-1)/p.columns, 1)
		if p.room < rows && p.room < p.page {
			if err := p.pause(); err != nil {
				return 0, err
			}
		}
		p.room -= rows
		if _, err := p.console.Write(line); err != nil {
			return 0, err
		}
	}
	return len(text), nil
}

func (p *pager) pause() error {
	prompt := morePrompt
	if len(prompt) >= p.columns {
		prompt, _, _ = strings.Cut(prompt, " ")
	}
	p.console.print(prompt)
	defer p.console.print("\r" + strings.Repeat(" ", len(prompt)) + "\r")
	ctx, done := p.console.turn.page(p.ctx)
	defer done()
	for {
		switch key, err := p.console.key(ctx); {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err != nil:
			return err
		case key == ' ':
			p.room = p.page
			return nil
		case key == keyEnter || key == ctrlN || key == 'j':
			p.room = 1
			return nil
		case key == 'q' || key == 'Q' || key == ctrlC || key == ctrlZ:
			return errPagerQuit
		}
	}
}
