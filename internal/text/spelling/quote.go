package spelling

import (
	"strings"
	"unicode"
)

// Mask stands for a secret in a command that is shown.
const Mask = "****"

// Quote returns text as one word of a command line.
func Quote(text string) string {
	if text != "" && text != Mask && !strings.ContainsAny(text, `"'|;?\`) && !strings.ContainsFunc(text, unicode.IsSpace) && text[0] != '-' {
		return text
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
}
