// Package spreadsheet keeps the cells of a CSV file from being taken for formulas or numbers.
package spreadsheet

import (
	"strconv"
	"strings"
)

// Text returns a cell that a spreadsheet shows as text. Anyone who owns a host
// chooses its description, so one that starts like a formula gets an apostrophe before it.
func Text(cell string) string {
	trimmed := strings.TrimLeft(cell, " ")
	if trimmed == "" {
		return cell
	}
	if _, err := strconv.ParseFloat(trimmed, 64); err == nil || strings.ContainsRune("=+-@'\t\r\n", rune(trimmed[0])) {
		return "'" + cell
	}
	return cell
}
