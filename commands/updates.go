package commands

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"isrsh/internal/event"
	"isrsh/internal/ib/mad"
	"isrsh/internal/update"
	"isrsh/internal/update/image"
	"isrsh/internal/update/task"
	"isrsh/shell"
)

func updateCommands() []*shell.Command {
	path := shell.Arg{Name: "PATH", Help: "An image on the FTP server, or a folder there, whose newest fitting image is taken"}
	board := shell.Arg{Name: "MODULE", Help: "One board, such as L3 or S1", Values: func(s *shell.Session, _ string) (names []string) {
		for _, m := range s.Data.(*login).Device.Chassis.Modules() {
			if m.IsBoard() {
				names = append(names, m.Name)
			}
		}
		return names
	}}
	return list(
		action("update software PATH", "Fetch and check the switch's software, for reload to activate", fetchImage(image.Software), path).from(recalled),
		action("update firmware PATH [MODULE]", "Fetch and check the chips' firmware, for reload to flash", fetchImage(image.Firmware), path, board),
		public("images show", "Show the banks of software and firmware", showImages),
		action("image rollback [software|firmware]", "Go back to the earlier image at once, or withdraw an update that waits", rollBackImage),
		action("reload", "Restart management and activate new images; the fabric goes on forwarding", reload),
	)
}

func fetchImage(kind image.Kind) handler {
	return func(c call) (shell.Result, error) {
		u, module, path := c.Device.Updater, c.text("MODULE"), c.text("PATH")
		return c.runTask(task.Fetch, func(ctx context.Context, t *task.Task) (shell.Result, error) {
			from, err := u.Update(ctx, kind, module, image.Request{Path: path, Watch: t.Meter})
			if err != nil {
				return nil, err
			}
			shelf := u.Images.Shelf(kind)
			row, outlook := bankRowOf(u, kind, shelf, shelf.Next), "Give reload to activate it."
			switch {
			case !shelf.Waits() && !shelf.Unfinished:
				outlook = "It is active already."
			case len(shelf.Pending) > 0:
				outlook = fmt.Sprintf("Give reload to flash %s, board by board.", count(len(boardsOf(u, shelf.Pending)), "board"))
			}
			return say(struct {
				bankRow
				Path string `json:"path"`
			}{row, from}, "The %s %s from %s passed its check and is in bank %s. %s", kind, row.Version, from, row.Bank, outlook), nil
		})
	}
}

// boardsOf names the boards that some steps concern.
func boardsOf(u *update.Updater, steps []image.Step) (names []string) {
	for _, m := range u.Chassis.Modules() {
		if slices.ContainsFunc(m.Chips, func(chip mad.GUID) bool {
			return slices.ContainsFunc(steps, func(s image.Step) bool { return s.Chip == chip })
		}) {
			names = append(names, m.Name)
		}
	}
	return names
}

type bankRow struct {
	Kind    image.Kind `json:"kind"`
	Bank    string     `json:"bank"`
	State   string     `json:"state"`
	Version string     `json:"version,omitempty"`
	Build   int        `json:"build"`
	Date    time.Time  `json:"date,omitzero"`
	SHA256  string     `json:"sha256,omitempty"`
	Note    string     `json:"note,omitempty"`
}

func bankRowOf(u *update.Updater, kind image.Kind, shelf image.Shelf, bank int) bankRow {
	b := shelf.Banks[bank]
	row := bankRow{kind, image.BankName(bank), "idle", b.Version, b.Build, b.Date, b.SHA256, b.Fault}
	switch {
	case b.IsEmpty():
		row.State = "empty"
	case bank == shelf.Active && shelf.Unfinished && u.Flashing():
		row.State = "flashing"
	case bank == shelf.Active && shelf.Unfinished:
		row.State = "incomplete"
	case bank == shelf.Active:
		row.State = "active"
	case bank == shelf.Next:
		row.State = "next"
	case b.Fault != "":
		row.State = "damaged"
	}
	if b.IsFactory() {
		row.Note = "factory image"
	}
	return row
}

// firmwareNote names the boards that a bank's state does not hold for.
func firmwareNote(u *update.Updater, shelf image.Shelf, bank int) string {
	switch {
	case bank == shelf.Next && len(shelf.Pending) > 0:
		return "reload flashes " + strings.Join(boardsOf(u, shelf.Pending), " ")
	case bank != shelf.Active:
	case shelf.Unfinished && u.Flashing():
		return "not yet on " + cmp.Or(strings.Join(u.Unflashed(), " "), "every board")
	case shelf.Unfinished:
		return "not on " + cmp.Or(strings.Join(u.Unflashed(), " "), "every board") + " yet; reload goes on"
	case !shelf.Banks[bank].IsFactory():
		if without := u.BoardsWithout(shelf.Running().Header); without != nil {
			return "not on " + strings.Join(without, " ")
		}
	}
	return ""
}

func showImages(c call) (shell.Result, error) {
	var rows []bankRow
	u := c.Device.Updater
	for _, kind := range image.Kinds {
		shelf := u.Images.Shelf(kind)
		for bank := range shelf.Banks {
			row := bankRowOf(u, kind, shelf, bank)
			if kind == image.Firmware {
				row.Note = cmp.Or(firmwareNote(u, shelf, bank), row.Note)
			}
			if e := c.Device.Emulator; kind == image.Firmware && shelf.Banks[bank].IsFactory() && (e == nil || e.IsTwin()) {
				row.Note += "; modelled, and not what the chips run"
			}
			rows = append(rows, row)
		}
	}
	return table(rows, "Kind\tBank\tState\tVersion\tBuild\tDate\tSHA-256\tNote", "", func(r bankRow) []any {
		if r.Version == "" {
			return []any{r.Kind, r.Bank, r.State, "-", "-", "-", "-", "-"}
		}
		sum := fmt.Sprintf("%.16s", cmp.Or(r.SHA256, "-"))
		return []any{r.Kind, r.Bank, r.State, r.Version, r.Build, r.Date.UTC().Format(time.DateOnly), sum, cmp.Or(r.Note, "-")}
	}), nil
}

const boardResets = "Boards are reset one by one; the hosts on a line board are cut off while it is."

func reload(c call) (shell.Result, error) {
	consequence := "Management will restart. The fabric goes on forwarding."
	for _, kind := range image.Kinds {
		if shelf := c.Device.Updater.Images.Shelf(kind); shelf.Waits() || shelf.Unfinished {
			consequence += fmt.Sprintf("\nThe %s %s becomes active.", kind, shelf.Banks[shelf.Next].Version)
			if kind == image.Firmware {
				consequence += " " + boardResets
			}
		}
	}
	if err := c.Confirm(consequence); err != nil {
		return nil, err
	}
	return c.recount(c.Device.Updater.Reload)
}

func rollBackImage(c call) (shell.Result, error) {
	var kinds []image.Kind
	if kind := c.Choice(string(image.Software), string(image.Firmware)); kind != "" {
		kinds = append(kinds, image.Kind(kind))
	}
	if err := c.Confirm("An update that waits is withdrawn. Otherwise the idle bank becomes active: for software, management restarts.\nFor firmware: " + boardResets); err != nil {
		return nil, err
	}
	u := c.Device.Updater
	return c.recount(func(ctx context.Context, report func(task.Progress)) error { return u.RollBack(ctx, kinds, report) })
}

// recount does some work on the images as a task, and tells the events that came of it.
func (c call) recount(work func(context.Context, func(task.Progress)) error) (shell.Result, error) {
	u := c.Device.Updater
	return c.runTask(task.Flash, func(ctx context.Context, t *task.Task) (shell.Result, error) {
		var steps []string
		cancel := u.Events.Subscribe(func(e event.Event) {
			switch {
			case e.Category != event.Reloaded.Category, e.ID == event.TaskStarted.ID, e.ID == event.TaskDone.ID, e.ID == event.TaskFailed.ID:
			case e.Severity == event.Info:
				steps = append(steps, e.Message)
			default:
				t.Warnf("%s", e.Message)
			}
		})
		err := work(ctx, t.Report)
		if cancel(); err != nil {
			return nil, err
		}
		return show(map[string]any{"software": u.Software().Version, "steps": steps}, func(w io.Writer) {
			for _, step := range steps {
				fmt.Fprintf(w, "%s%s.\n", strings.ToUpper(step[:1]), step[1:])
			}
		}), nil
	})
}
