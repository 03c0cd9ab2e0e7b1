// Package spelling writes words for a command line, and guesses what a mistyped one was meant to be.
package spelling

import "strings"

// Nearest returns the candidate fewest slips away from word, whatever the
// letter case, or "" if none is close.
func Nearest(word string, candidates []string) string {
	typed := []rune(strings.ToLower(word))
	nearest, fewest := "", min(len(typed)/3, 2)+1
	for _, candidate := range candidates {
		meant := []rune(strings.ToLower(candidate))
		if max(len(meant)-len(typed), len(typed)-len(meant)) >= fewest {
			continue
		}
		if count := slips(typed, meant); count < fewest {
			nearest, fewest = candidate, count
		}
	}
	return nearest
}

// slips counts the letters to add, drop, replace or swap with their neighbour.
func slips(a, b []rune) int {
	older, old, row := make([]int, len(b)+1), make([]int, len(b)+1), make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		older, old, row = old, row, older
		row[0] = i + 1
		for j := range b {
			replace := old[j]
			if a[i] != b[j] {
				replace++
			}
			row[j+1] = min(replace, old[j+1]+1, row[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				row[j+1] = min(row[j+1], older[j-1]+1)
			}
		}
	}
	return row[len(b)]
}
