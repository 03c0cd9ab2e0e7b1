package settings

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"isrsh/internal/config"
	"isrsh/internal/ib/mad"
)

// Threshold is reached by so many counts within so many seconds. The zero value is no threshold.
type Threshold struct {
	Count   int `json:"count"`
	Seconds int `json:"seconds"`
}

// Window is the time within which counts add up.
func (t Threshold) Window() time.Duration { return time.Duration(t.Seconds) * time.Second }

// Exceeds reports a count that a port's counter stops short of. Those of data and packets have 64 bits on nearly every port.
func (t Threshold) Exceeds(c mad.Counter) bool {
	return (c.IsError() || c == mad.XmitWait) && uint64(t.Count) > uint64(c.Max())
}

func (t Threshold) String() string {
	if t.Count == 0 {
		return "none"
	}
	return fmt.Sprintf("%d per %d", t.Count, t.Seconds)
}

// The window of a threshold that names none, and the longest.
const (
	DefaultWindow = 3600
	maxWindow     = 7 * 86400
)

// The parts of a threshold.
var (
	ThresholdCount  = config.Int("N", 1, math.MaxInt)
	ThresholdWindow = config.Int("SECONDS", 1, maxWindow)

	thresholdParts = map[string]config.Shape{"count": ThresholdCount.Shape(), "seconds": ThresholdWindow.Shape()}
)

var threshold = config.Kind[Threshold]{Format: Threshold.String, Parse: func(text string) (Threshold, error) {
	if text == (Threshold{}).String() {
		return Threshold{}, nil
	}
	first, second, _ := strings.Cut(text, " per ")
	count, countErr := ThresholdCount.Parse(first)
	seconds, err := ThresholdWindow.Parse(second)
	return Threshold{count, seconds}, cmp.Or(countErr, err)
}}

// The performance manager's settings.
var (
	PMMode = config.NewSetting(config.Decl{Key: "pm.mode", Scope: config.Own, Mode: "pm", Label: "pm mode", Default: "enable",
		Spell: func(_, value string) []string { return []string{"pm", value} }}, config.Toggle())

	PMInterval = config.NewSetting(config.Decl{Key: "pm.interval", Scope: config.Own, Mode: "pm", Noun: "interval", Label: "interval (seconds)", Default: "30",
		Help: "Seconds between polls of all port counters"}, config.Int("SECONDS", 1, 86400))

	Flapping = config.NewSetting(config.Decl{Key: "pm.flapping", Scope: config.Fabric, Mode: "pm", Label: "flapping (downs per seconds)", Default: "5 per 600", Parts: thresholdParts,
		Spell: func(_, value string) []string { return spellThreshold("flapping", value) }}, threshold)

	AutoClear = config.NewSetting(config.Decl{Key: "pm.auto-clear", Scope: config.Own, Mode: "pm", Label: "auto-clear", Default: "disable",
		Spell: func(_, value string) []string { return []string{"auto-clear", "set", value} }}, config.Toggle())

	RetentionDays = config.NewSetting(config.Decl{Key: "pm.retention-days", Scope: config.Own, Mode: "pm", Noun: "retention days", Label: "retention (days)", Default: "30",
		Help: "For how many days the history is kept", Generation: 1}, config.Int("DAYS", 1, 3660))

	RetentionSize = config.NewSetting(config.Decl{Key: "pm.retention-size", Scope: config.Own, Mode: "pm", Noun: "retention size", Label: "retention (MiB)", Default: "4096",
		Help: "How large the history may grow, in MiB", Generation: 1}, config.Int("MIB", 1, 1<<20))

	BadPorts = config.NewSetting(smInfo("bad-ports", "bad ports mode", "disable", "Whether routes avoid links between switches that flap or count errors"),
		config.Toggle())

	Thresholds = config.NewTable(config.Decl{Key: "pm.thresholds", Scope: config.Fabric, Mode: "pm", Parts: thresholdParts,
		Spell: func(counter, value string) []string { return spellThreshold("threshold", value, counter) }},
		config.Kind[mad.Counter]{Choices: mad.CounterNames(), Parse: mad.ParseCounter, Format: mad.Counter.String}, threshold)
)

// MaxPollWait is the longest that may pass between two polls while someone counts as looking.
func MaxPollWait(c config.Config) time.Duration {
	return 2*time.Duration(PMInterval.Get(c))*time.Second + time.Minute
}

func spellThreshold(noun, value string, index ...string) []string {
	if value == (Threshold{}).String() {
		return append([]string{noun, "delete"}, index...)
	}
	return append(append([]string{noun, "set"}, index...), strings.Fields(value)...)
}

// factoryCounts are for an hour. LinkDownedCounter has none, since flapping covers it.
var factoryCounts = [mad.CounterCount]int{
	mad.SymbolErrors: 10, mad.LinkRecoveries: 10, mad.RcvErrors: 10, mad.RcvRemotePhysicalErrors: 100, mad.RcvSwitchRelayErrors: 100,
	mad.XmitDiscards: 200, mad.XmitConstraintErrors: 200, mad.RcvConstraintErrors: 200,
	mad.LocalLinkIntegrityErrors: 10, mad.ExcessiveBufferOverruns: 10, mad.VL15Dropped: 50,
}

// ThresholdOf returns a counter's threshold.
func ThresholdOf(c config.Config, counter mad.Counter) Threshold {
	if t, isSet := Thresholds.Get(c, counter); isSet || factoryCounts[counter] == 0 {
		return t
	}
	return Threshold{factoryCounts[counter], DefaultWindow}
}

// SetThreshold returns the edit that gives a counter a threshold, or none.
func SetThreshold(counter mad.Counter, t Threshold) (config.Edit, error) {
	if t == ThresholdOf(config.Config{}, counter) {
		return Thresholds.Delete(counter), nil
	}
	return Thresholds.Set(counter, t)
}
