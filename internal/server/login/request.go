package login

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"isrsh/commands"
	"isrsh/internal/store/files"
	"isrsh/shell"
)

// maxOutput bounds what one request may make the switch hold.
const maxOutput = 64 << 20

// Request is a browser's turn to have commands run. It holds their output until Close.
type Request struct {
	pacer
	browser *Browser
	ctx     context.Context
	// size is that of the output so far, and large tells that it may go beyond smallReply.
	size    int
	large   bool
	release []func()
}

// Begin waits until the account has a turn. The request ends with ctx, or with the login.
func (b *Browser) Begin(ctx context.Context) (*Request, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	detach := context.AfterFunc(b.Context, func() { cancel(context.Cause(b.Context)) })
	r := &Request{pacer: pacer{b.service, b.Login}, browser: b, ctx: ctx, release: []func(){func() {
		detach()
		cancel(nil)
	}}}
	release, err := b.service.load.requests.Take(ctx, b.Name)
	if err != nil {
		r.Close()
		return nil, err
	}
	r.release = append(r.release, release)
	return r, nil
}

// Close is for when the reply has been sent.
func (r *Request) Close() {
	for _, release := range r.release {
		release()
	}
}

// Work holds up a request whose reply has grown large, until there is room for that.
func (r *Request) Work(ctx context.Context) (done func(), err error) {
	if r.size > smallReply && !r.large {
		release, err := r.service.load.largeReplies.Take(ctx, r.holder())
		if err != nil {
			return nil, err
		}
		r.large, r.release = true, append(r.release, release)
	}
	return r.pacer.Work(ctx)
}

// Outcome is what commands gave.
type Outcome struct {
	// Results are as --json prints them.
	Results  []json.RawMessage
	Warnings []string
	Error    string
}

// collector keeps what a request's commands write.
type collector struct {
	request *Request
	keep    func([]byte)
}

func (c collector) Write(p []byte) (int, error) {
	if c.request.size+len(p) > maxOutput {
		return 0, fmt.Errorf("the output is larger than the limit of %d MiB", maxOutput>>20)
	}
	c.request.size += len(p)
	c.keep(p)
	return len(p), nil
}

// Run carries out commands, from the privileged mode if the user has that. It fails only with ErrUnprivileged.
func (r *Request) Run(lines []string, withText bool) (Outcome, error) {
	return r.run(r.service.guest(r.browser.User), strings.Join(lines, "\n"), withText)
}

func (r *Request) batch(script string) shell.Batch {
	return shell.Batch{Input: strings.NewReader(script), Name: "command", Pacer: r}
}

func (r *Request) parses(who commands.Login, script string) bool {
	ctx, stop := context.WithCancel(r.ctx)
	defer stop()
	batch := r.batch(script)
	batch.Check, batch.Failed = true, func(error) { stop() }
	return commands.NewSession(who).Run(ctx, batch) == nil
}

func (r *Request) run(who commands.Login, script string, withText bool) (Outcome, error) {
	b := r.browser
	who.Enabled, _ = b.Rights()
	session := commands.NewSession(who)
	// The session watches the enable password from its start, so a change just before that must be caught here.
	stillEnabled, _ := b.Rights()
	if who.Enabled && !stillEnabled || !who.Enabled && !r.parses(who, script) && r.parses(commands.Login{Device: who.Device, Owner: true, Privileged: true}, script) {
		who.Device.Audit.Add(b.User, "a privileged command", "refused: "+b.Refusal().Error())
		return Outcome{}, b.Refusal()
	}
	_ = who.Device.Ready() // routing show and the events tell of a failed sweep
	outcome := Outcome{Results: []json.RawMessage{}, Warnings: []string{}}
	warn := func(text []byte) {
		outcome.Warnings = append(outcome.Warnings, strings.TrimSpace(shell.Printable(string(text))))
	}
	var help []byte
	batch := r.batch(script)
	batch.JSON, batch.WithText = true, withText
	batch.Results = collector{r, func(lines []byte) {
		for line := range bytes.Lines(lines) {
			if json.Valid(line) {
				outcome.Results = append(outcome.Results, bytes.Clone(line))
			}
		}
	}}
	batch.Remarks = collector{r, func(text []byte) { help = append(help, text...) }}
	batch.Warned = func(text string) { _, _ = collector{r, warn}.Write([]byte(text)) } // the results tell of the limit
	batch.Failed = func(err error) { outcome.Error = strings.TrimSpace(shell.Printable(err.Error())) }
	if err := session.Run(r.ctx, batch); err != nil && outcome.Error == "" {
		outcome.Error = err.Error()
	}
	if len(help) > 0 {
		warn(help)
	}
	return outcome, nil
}

// Export gives a command a file to write, as its last word, and passes that to use.
func (r *Request) Export(command string, use func(*os.File)) error {
	folder, err := os.MkdirTemp("", "isrsh-download")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	who := r.service.guest(r.browser.User)
	who.Files = files.Confined(folder)
	outcome, err := r.run(who, command+" download", false)
	if err == nil && outcome.Error != "" {
		err = errors.New(outcome.Error)
	}
	if err != nil {
		return err
	}
	file, err := os.Open(filepath.Join(folder, "download"))
	if err != nil {
		return err
	}
	use(file)
	return file.Close()
}
