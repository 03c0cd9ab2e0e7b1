package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"isrsh/internal/testkit"
)

// docPage is README.md or a page under docs/.
type docPage struct {
	path string
	// prose is all that lies outside the blocks.
	prose  string
	blocks []fencedBlock
}

// fencedBlock has the words behind its opening fence as language and tags.
type fencedBlock struct {
	language string
	tags     []string
	text     string
}

var (
	fence    = regexp.MustCompile("(?ms)^```([^\n]*)\n(.*?)^```$")
	codeSpan = regexp.MustCompile("`([^`]+)`")
)

func readPage(path string) docPage {
	text := string(must(os.ReadFile(path)))
	page := docPage{path: path, prose: fence.ReplaceAllString(text, "")}
	for _, found := range fence.FindAllStringSubmatch(text, -1) {
		language, tags, _ := strings.Cut(found[1], " ")
		page.blocks = append(page.blocks, fencedBlock{language, strings.Fields(tags), found[2]})
	}
	return page
}

// docFiles returns the paths of all files in docs/ and its subfolders.
func docFiles() (paths []string) {
	err := filepath.WalkDir(filepath.Join(testkit.Root(), "docs"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	})
	return must(paths, err)
}

func docPages() (pages []docPage) {
	for _, path := range append(docFiles(), filepath.Join(testkit.Root(), "README.md")) {
		if filepath.Ext(path) == ".md" {
			pages = append(pages, readPage(path))
		}
	}
	return pages
}

// anchors are those that GitHub makes of the headings.
func (p docPage) anchors() (anchors []string) {
	dropped := regexp.MustCompile(`[^\pL\pN _-]`)
	for _, found := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(p.prose, -1) {
		anchors = append(anchors, strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-"))
	}
	return anchors
}

func TestDocsLinksResolve(t *testing.T) {
	t.Parallel()
	link, linked := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`), map[string]bool{}
	anchors := map[string][]string{}
	for _, page := range docPages() {
		anchors[page.path] = page.anchors()
	}
	for _, page := range docPages() {
		for _, found := range link.FindAllStringSubmatch(codeSpan.ReplaceAllString(page.prose, ""), -1) {
			target := page.path
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(page.path), found[1])
				linked[target] = true
			}
			if _, err := os.Stat(target); err != nil || found[2] != "" && !slices.Contains(anchors[target], found[2]) {
				t.Errorf("%s: %s leads nowhere", page.path, found[0])
			}
		}
	}
	for _, path := range docFiles() {
		if !linked[path] {
			t.Errorf("nothing links to %s", path)
		}
	}
}

// commandSpans returns the code spans of table columns that hold commands, and all others that start with a mode.
func (p docPage) commandSpans() (spans []string) {
	holdsCommands := regexp.MustCompile("commands?$|^in `")
	startsWithMode := regexp.MustCompile(`^(config|utilities|emulator|logs|maintenance) `)
	var header []string
	for line := range strings.Lines(p.prose) {
		cells := strings.Split(strings.ReplaceAll(line, `\|`, "\x00"), "|")
		if line[0] != '|' {
			header, cells = nil, []string{line}
		}
		for column, cell := range cells {
			for _, found := range codeSpan.FindAllStringSubmatch(strings.ReplaceAll(cell, "\x00", "|"), -1) {
				if startsWithMode.MatchString(found[1]) || column < len(header) && holdsCommands.MatchString(strings.TrimSpace(header[column])) {
					spans = append(spans, found[1])
				}
			}
		}
		if line[0] == '|' && header == nil {
			header = cells
		}
	}
	return spans
}

// declaredCommands has the words of each command behind those of its mode. A test of package commands keeps their source true.
func declaredCommands() (commands [][]string) {
	mode := ""
	for line := range strings.Lines(readPage(filepath.Join(testkit.Root(), "docs", "reference", "commands.md")).prose) {
		if title, ok := strings.CutPrefix(line, "## "); ok {
			if mode = title; title != strings.ToLower(title) {
				mode = ""
			}
		} else if strings.HasPrefix(line, "| `") {
			words := strings.Fields(mode + " " + strings.ReplaceAll(codeSpan.FindStringSubmatch(line)[1], `\|`, "|"))
			for skipped := range len(strings.Fields(mode)) + 1 {
				commands = append(commands, words[skipped:])
			}
		}
	}
	return append(commands, []string{"enable"})
}

// startsCommand compares keywords up to the first value or option of the declaration.
func startsCommand(span, declared []string) bool {
	isKeyword := func(word string) bool { return word[0] >= 'a' && word[0] <= 'z' }
	for i, word := range span {
		if i > 0 && (!isKeyword(word) || i < len(declared) && !isKeyword(declared[i])) {
			return true
		}
		for choice := range strings.SplitSeq(word, "|") {
			if i == len(declared) || !slices.Contains(strings.Split(declared[i], "|"), choice) {
				return false
			}
		}
	}
	return true
}

func TestDocsNameDeclaredCommands(t *testing.T) {
	t.Parallel()
	declared, checked := declaredCommands(), 0
	isDeclared := func(words []string) bool {
		return slices.ContainsFunc(declared, func(command []string) bool { return startsCommand(words, command) })
	}
	if isDeclared([]string{"config", "sm", "sm-info", "colour"}) || isDeclared([]string{"utilities", "link", "down"}) {
		t.Fatal("anything passes for a command")
	}
	ofTheHost := regexp.MustCompile(`^(isrsh|make|go|sudo|systemctl|man) |^[-.[]`)
	for _, page := range docPages() {
		for _, span := range page.commandSpans() {
			if ofTheHost.MatchString(span) {
				continue
			}
			// In "syslog add|delete" each choice is a declaration of its own.
			words := strings.Fields(span)
			at := max(slices.IndexFunc(words, func(word string) bool { return strings.Contains(word, "|") }), 0)
			for choice := range strings.SplitSeq(words[at], "|") {
				if checked++; choice != "" && !isDeclared(slices.Concat(words[:at], []string{choice}, words[at+1:])) {
					t.Errorf("%s: `%s` starts no command", page.path, span)
				}
			}
		}
	}
	if checked < 300 {
		t.Errorf("only %d commands were found", checked)
	}
}
