package event

// The alarms of the history.
var (
	HistoryLost    = alarm(1516, "history-set-aside", Warning, system, "The history was damaged, and starts anew", Resolved)
	HistoryShort   = alarm(1519, "history-short", Warning, system, "The limit in size leaves the history less than a day", Resolved)
	HistoryStopped = alarm(1517, "history-stopped", Warning, system, "Nothing is being added to the history, as on a full disk", Resolved)
)

// ClockSet has as its Key the time before, as in RFC 3339.
var ClockSet = notice(1518, "clock-set", Info, system, "Someone set the switch's clock")
