package commands

import (
	"cmp"
	"errors"
	"fmt"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/mad"
	"isrsh/internal/inspect/links"
	"isrsh/internal/manager/pm"
	"isrsh/shell"
	"isrsh/sm"
)

var counterArg = shell.Arg{Name: "COUNTER", Help: "A counter, named as perfquery prints it",
	Values: func(*shell.Session, string) []string { return mad.CounterNames() },
	Parse:  func(text string) (any, error) { return mad.ParseCounter(text) }}

func (c call) counter() mad.Counter { return shell.Value[mad.Counter](c.Call, "COUNTER") }

func pmCommands() []*shell.Command {
	const modeHelp, showHelp = "Poll the counters and raise alarms, or do neither", "Show the performance manager's settings and its last poll"
	limit := []shell.Arg{boundedArg("N", "How many", settings.ThresholdCount.Bounds), boundedArg("SECONDS", "Within how many seconds", settings.ThresholdWindow.Bounds)}
	setMode := func(c call) (shell.Result, error) {
		return nil, c.changePM(settings.PMMode.Edit("", c.Choice("enable", "disable")))
	}
	setThreshold := func(c call) (shell.Result, error) {
		if c.Has("delete") && settings.ThresholdOf(c.config(), c.counter()).Count == 0 {
			return nil, fmt.Errorf("%v has no threshold", c.counter())
		}
		t := c.threshold(settings.DefaultWindow)
		return nil, c.changePM(settings.SetThreshold(c.counter(), t))
	}
	setFlapping := func(c call) (shell.Result, error) {
		t := c.threshold(settings.Flapping.Get(config.Config{}).Seconds)
		return nil, c.changePM(settings.Flapping.Edit("", t.String()))
	}
	return list(
		setting("pm enable|disable", modeHelp, setMode),
		setting("enable|disable", modeHelp, setMode).hidden(),
		public("pm show", showHelp, showPM),
		public("show", showHelp, showPM).hidden(),
		setting("threshold set COUNTER N [per SECONDS]", "Raise an alarm once a port counts so many within a time, by default an hour", setThreshold, append(limit, counterArg)...),
		setting("threshold delete COUNTER", "Raise no alarm for a counter", setThreshold, counterArg),
		public("threshold show", "Show the threshold of each counter", showThresholds),
		setting("flapping set N [per SECONDS]", "Raise an alarm once a link goes down so often within a time, by default 600 seconds", setFlapping, limit...),
		setting("flapping delete", "Raise no alarm for flapping", setFlapping),
		setting("auto-clear set enable|disable [force]", "Clear counters before they saturate, behind other tools' backs (at first disable)", setAutoClear),
	)
}

// threshold returns the one that the command gives, or none if it gives no count.
func (c call) threshold(defaultSeconds int) settings.Threshold {
	if !c.Has("N") {
		return settings.Threshold{}
	}
	return settings.Threshold{Count: c.number("N"), Seconds: cmp.Or(c.number("SECONDS"), defaultSeconds)}
}

func (c call) changePM(edit config.Edit, err error) error {
	if err != nil {
		return err
	}
	return c.change(edit)
}

func setAutoClear(c call) (shell.Result, error) {
	if c.Has("enable") && c.Device.IsLive() {
		if err := c.mayDisturb("Counters will be cleared whenever they near their maximum."); err != nil {
			return nil, err
		}
	}
	return nil, c.changePM(settings.AutoClear.Edit("", c.Choice("enable", "disable")))
}

func showPM(c call) (shell.Result, error) {
	s, last := c.Device.PM.Snapshot(), "never"
	if !s.Time.IsZero() {
		last = c.when(s.Time)
	}
	return record("performance manager info is:", append(settingFields(c.Device.Config.Config(), "pm"),
		field{"last poll", "last_poll", last}, field{"ports polled", "ports", len(s.Ports)}, field{"poll took (ms)", "poll_ms", s.Took.Milliseconds()})), nil
}

func showThresholds(c call) (shell.Result, error) {
	type row struct {
		Counter string `json:"counter"`
		settings.Threshold
	}
	var rows []row
	for counter := range mad.Counter(mad.CounterCount) {
		if t := settings.ThresholdOf(c.Device.Config.Config(), counter); t.Count > 0 {
			rows = append(rows, row{counter.String(), t})
		}
	}
	return table(rows, "Counter\tThreshold\tPer seconds", "No counter has a threshold.", func(r row) []any { return []any{r.Counter, r.Count, r.Seconds} }), nil
}

func badPortCommands() []*shell.Command {
	return list(action("bad-ports restore "+portSyntax(""), "Forget the faults of a link that bad-ports routes round, and use it again", restoreBadPort, directory(discovered).port("")...))
}

func restoreBadPort(c call) (shell.Result, error) {
	s, err := c.poll()
	if err != nil {
		return nil, err
	}
	sockets, err := c.sockets(s.Fabric)
	if err != nil {
		return nil, err
	}
	return nil, c.settle(sm.Light, func() error {
		if !c.Device.PM.Pardon(sockets) {
			return errors.New("that link is not held to be bad; alarms show lists those that are")
		}
		return nil
	})
}

func pmLogCommands() []*shell.Command {
	return list(
		query("bad-ports-log show [NODES]", "Show which links were found bad, and what was done", func(c call) (shell.Result, error) {
			entries, err := narrowLog(c, c.Device.PM.BadPortsLog(), func(e pm.BadPortEntry) string { return e.Link })
			if err != nil {
				return nil, err
			}
			return table(entries, "Time\tLink\tAction: reason", "No link has been found bad.", func(e pm.BadPortEntry) []any {
				return []any{c.when(e.Time), e.Link, e.Action + ": " + e.Reason}
			}), nil
		}, narrowingArg),
		query("cleared-log show [NODES]", "Show what counters held before this switch cleared them", func(c call) (shell.Result, error) {
			entries, err := narrowLog(c, c.Device.PM.ClearedLog(), func(e pm.ClearedEntry) string { return e.Port })
			if err != nil {
				return nil, err
			}
			return table(entries, "Time\tBy\tPort\tCounters", "No counter has been cleared.", func(e pm.ClearedEntry) []any {
				return []any{c.when(e.Time), e.By, e.Port, links.CountersText(e.Counters, nil)}
			}), nil
		}, narrowingArg),
	)
}

// poll reads all counters now.
func (c call) poll() (*pm.Snapshot, error) { return c.Device.PM.Poll(c.Context()) }

// notice lets the performance manager see the counters as they are now, and waits for any routes that move because of it.
func (c call) notice() error {
	if !c.Device.PM.Enabled() {
		return nil
	}
	_, _ = c.poll() // the command's own work does not depend on it
	return c.Device.Manager.Sweep(c.Context(), 0)
}

// noticed runs a handler between two polls, so that all it causes counts as new, and its alarms stand when it returns.
func noticed(run handler) handler {
	return func(c call) (shell.Result, error) {
		if err := c.notice(); err != nil {
			return nil, err
		}
		result, err := run(c)
		if err != nil {
			return result, err
		}
		return result, c.notice()
	}
}
