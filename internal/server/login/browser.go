package login

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"isrsh/commands"
	"isrsh/internal/account"
	"isrsh/internal/config/settings"
	"isrsh/internal/store/files"
	"isrsh/shell"
)

// Browser is a login over HTTP. Each request is a batch of its own, so it may serve several at once.
type Browser struct {
	User account.User
	// Close ends the login.
	Close func()

	service *Service
	// password is the account's hash at the time of the login.
	password string
	enabled  atomic.Bool
	progress atomic.Pointer[Progress]
}

// Progress is how far a transfer has come. Total is negative if that is unknown.
type Progress struct {
	Label string `json:"label"`
	Done  int64  `json:"done"`
	Total int64  `json:"total"`
}

// OpenBrowser checks a password, and lists the user until Close.
func (s *Service) OpenBrowser(ctx context.Context, user account.User, password string) (*Browser, error) {
	d := s.device
	if err := s.CheckPassword(ctx, user, password); err != nil {
		return nil, err
	}
	user.Since = d.Clock.Now().Truncate(time.Second)
	leave, err := d.Users.Enter(user, settings.MaxLogins.Get(d.Config.Config()))
	if d.Audit.AddAccess(user, "login", err); err != nil {
		return nil, err
	}
	hash, _ := settings.Passwords.Get(d.Config.Config(), user.Name)
	return &Browser{User: user, Close: leave, service: s, password: hash}, nil
}

// Valid is false once the account is closed or has another password. A cookie may be stolen as a connection cannot.
func (b *Browser) Valid() bool {
	now := b.service.device.Config.Config()
	hash, _ := settings.Passwords.Get(now, b.User.Name)
	return account.MayLogIn(now, b.User.Name) && hash == b.password
}

// Rights tells whether the user may give privileged commands, and whether the enable password would allow that.
func (b *Browser) Rights() (enabled, mayEnable bool) {
	role := account.RoleOf(b.service.device.Config.Config(), b.User.Name)
	return role == settings.Privileged || role == settings.Admin && b.enabled.Load(), role == settings.Privileged || role == settings.Admin
}

// Enable takes the enable password.
func (b *Browser) Enable(ctx context.Context, password string) (err error) {
	d := b.service.device
	if _, may := b.Rights(); !may {
		err = b.refusal()
	} else if d.Gate.CheckEnable(ctx, b.User.Address, password) != nil {
		err = errors.New("wrong password")
	}
	if b.enabled.Store(err == nil); err != nil {
		d.Audit.AddAccess(b.User, "enable", err)
	}
	return err
}

// ErrUnprivileged marks the refusal of a privileged command.
var ErrUnprivileged = errors.New("that is a privileged command")

func (b *Browser) refusal() error {
	if _, may := b.Rights(); may {
		return fmt.Errorf("%w: give the enable password first", ErrUnprivileged)
	}
	return fmt.Errorf("%w, and the account %s is read-only", ErrUnprivileged, b.User.Name)
}

// Progress returns that of the login's running transfer, or nil.
func (b *Browser) Progress() *Progress { return b.progress.Load() }

// Outcome is what commands gave.
type Outcome struct {
	// Results are as --json prints them.
	Results  []json.RawMessage `json:"results"`
	Warnings []string          `json:"warnings"`
	Error    string            `json:"error,omitempty"`
}

// maxOutput bounds what one request may make the switch hold.
const maxOutput = 64 << 20

type bounded struct{ bytes.Buffer }

func (b *bounded) Write(p []byte) (int, error) {
	if b.Len()+len(p) > maxOutput {
		return 0, fmt.Errorf("the output is larger than the limit of %d MiB", maxOutput>>20)
	}
	return b.Buffer.Write(p)
}

// Run carries out commands, from the privileged mode if the user has that. It fails only with ErrUnprivileged.
func (b *Browser) Run(ctx context.Context, lines []string, withText bool) (Outcome, error) {
	return b.run(ctx, b.service.guest(b.User), lines, withText)
}

func (b *Browser) run(ctx context.Context, who commands.Login, lines []string, withText bool) (Outcome, error) {
	var results, help bounded
	run := func(who commands.Login, batch shell.Batch) error {
		batch.Input, batch.Name = strings.NewReader(strings.Join(lines, "\n")), "command"
		return commands.NewSession(who).Run(ctx, batch)
	}
	parses := func(who commands.Login) bool {
		return run(who, shell.Batch{Check: true, Results: io.Discard, Remarks: io.Discard}) == nil
	}
	if who.Enabled, _ = b.Rights(); !who.Enabled && !parses(who) && parses(commands.Login{Device: who.Device, Owner: true, Privileged: true}) {
		who.Device.Audit.Add(b.User, "a privileged command", "refused: "+b.refusal().Error())
		return Outcome{}, b.refusal()
	}
	_ = who.Device.Ready() // routing show and the events tell of a failed sweep
	var own *Progress
	outcome, warned := Outcome{Results: []json.RawMessage{}, Warnings: []string{}}, 0
	warn := func(text string) {
		if warned += len(text); text != "" && warned <= maxOutput {
			outcome.Warnings = append(outcome.Warnings, strings.TrimSpace(shell.Printable(text)))
		}
	}
	err := run(who, shell.Batch{
		JSON: true, WithText: withText, Results: &results, Remarks: &help, Warned: warn,
		Failed: func(err error) { outcome.Error = strings.TrimSpace(shell.Printable(err.Error())) },
		Progress: func(label string, done, total int64) {
			own = &Progress{label, done, total}
			b.progress.Store(own)
		},
	})
	b.progress.CompareAndSwap(own, nil)
	warn(help.String())
	for line := range bytes.Lines(results.Bytes()) {
		if json.Valid(line) {
			outcome.Results = append(outcome.Results, line)
		}
	}
	if err != nil && outcome.Error == "" {
		outcome.Error = err.Error()
	}
	return outcome, nil
}

// Export gives a command a file to write, as its last word, and passes that to use.
func (b *Browser) Export(ctx context.Context, command string, use func(*os.File)) error {
	folder, err := os.MkdirTemp("", "isrsh-download")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	who := b.service.guest(b.User)
	who.Files = files.Confined(folder)
	outcome, err := b.run(ctx, who, []string{command + " download"}, false)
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
