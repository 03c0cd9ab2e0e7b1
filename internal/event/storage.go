package event

import (
	"fmt"

	"isrsh/internal/store/state"
)

// The events of the state folder and the logs.
var (
	StoreFailed  = alarm(1511, "store-failed", Critical, system, "The state folder cannot be written, as on a full disk", Resolved)
	FileSetAside = notice(1512, "file-set-aside", Warning, system, "A damaged file was moved out of the way, and the switch runs without it")
	LogGap       = notice(1513, "log-gap", Warning, system, "A log lacks entries that could not be stored")
	NoiseSkipped = notice(1514, "noise-skipped", Warning, system, "Logins, refusals or ports' reports came too fast to be stored and forwarded")
	FileMissing  = notice(1515, "file-missing", Warning, system, "A file of the state folder is missing, and the switch runs on what is left")
)

// GapMarker returns a function that records the gaps in a journal, given by its name for a person.
func (l *Log) GapMarker(journal string) func(state.Gap) {
	return func(gap state.Gap) {
		if !gap.Late {
			l.Add(LogGap, fmt.Sprintf("%s lacks %s, which could not be stored", journal, gap.Describe(l.now())))
			l.Flush()
		}
	}
}
