package shell

import (
	"maps"
	"slices"
	"strings"
)

// overview answers a question mark on an empty line, in a mode that has Groups.
func (s *scope) overview(choices []choice, columns int) string {
	var groups []choice
	for _, title := range slices.Sorted(maps.Keys(s.Groups)) {
		var words []string
		choices = slices.DeleteFunc(choices, func(c choice) bool {
			grouped := slices.Contains(s.Groups[title], c.word)
			if grouped {
				words = append(words, c.word)
			}
			return grouped
		})
		if words != nil {
			groups = append(groups, choice{word: title + ":", help: strings.Join(words, ", ")})
		}
	}
	// The modes come last, next to the prompt.
	var modes []choice
	for _, child := range s.children {
		i := slices.IndexFunc(choices, func(c choice) bool { return c.word == child.Name })
		if i < 0 {
			continue
		}
		entry := choices[i]
		choices = slices.Delete(choices, i, i+1)
		if !child.Sealed || child.children == nil {
			modes = append(modes, entry)
			continue
		}
		// No question mark behind its name would show what lies in a sealed mode.
		modes = append(modes, choice{word: entry.word, help: entry.help + ", which opens:"})
		for _, inner := range child.children {
			modes = append(modes, choice{word: "  " + inner.Name, help: inner.Help})
		}
	}
	return listChoices(slices.Concat(groups, choices, modes), columns) +
		wrap("", "WORD ? shows what follows a word, and help WORD searches all commands.", columns) + "\n"
}
