package config

import (
	"strings"

	"isrsh/internal/store/state"
	"isrsh/internal/text/textfile"
)

const (
	backupComment = "A backup of an isrsh switch, for importCONF. It holds secrets: keep it from other eyes."
	// backupEnd tells a whole backup from one that was cut short, which would be sound TOML too.
	backupEnd = "# End of the backup."
)

// Backup returns a configuration as text. The same settings give the same bytes.
func (c Config) Backup() ([]byte, error) {
	return append(c.appendFile(nil, backupComment, ""), "\n"+backupEnd+"\n"...), nil
}

// IsBackup reports whether a file with this beginning is one for ReadBackup.
func IsBackup(head []byte) bool {
	return strings.Contains(string(head), backupComment) || strings.Contains(string(head), fileComment)
}

// ReadBackup takes what Backup returned, or a config.toml. Name is for errors.
func ReadBackup(name, text string) (Config, error) {
	var file map[string]any
	folded := strings.ToLower(strings.ReplaceAll(textfile.PlainSpaces(text), "\t", " "))
	has := func(comment string) bool { return strings.Contains(folded, strings.ToLower(comment)) }
	if !has(backupEnd) && !has(fileComment) {
		if has(backupComment) {
			return Config{}, textfile.Note{File: name, Text: "the backup is cut short: its last line is missing"}
		}
		return Config{}, textfile.Note{File: name, Text: "is no backup that exportCONF wrote"}
	}
	document, err := state.DecodeTOML(name, text, fileFormat, &file)
	if err != nil {
		return Config{}, err
	}
	r, err := revisionIn(document, file)
	if err != nil {
		return Config{}, err
	}
	return r.Config, nil
}
