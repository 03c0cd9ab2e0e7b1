package event

// The alarms of the history.
var (
	HistoryLost    = alarm(1516, "history-set-aside", Warning, system, "The history was damaged, and starts anew", Resolved)
	HistoryStopped = alarm(1517, "history-stopped", Warning, system, "Nothing is being added to the history, as on a full disk", Resolved)
)
