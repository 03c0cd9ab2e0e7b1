package ibnl

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"isrsh/internal/store/files"
	"isrsh/internal/text/textfile"
)

// Folder is a place to look for netlists, as one login sees it.
type Folder struct {
	In   files.Files
	Path string
}

// Library finds types for one topology. A type's name never becomes a path:
// it is looked up among the TOPSYSTEM lines of the files in each folder.
type Library struct {
	own, installed []*shelf
	systems        map[string]*System
	steps          int
}

// shelf is a folder, read when a type is first looked for in it.
type shelf struct {
	Folder
	byType map[string]*source
	// unreadable is the first file that might have defined a missing type.
	unreadable error
}

type source struct {
	file, text string
	parsed     *netlist
}

// NewLibrary looks in the given folders, then in $IBDM_IBNL_PATH, among the built-in types, and where ibutils installs its own.
func NewLibrary(first ...Folder) *Library {
	l := &Library{systems: map[string]*System{}}
	for _, folder := range first {
		l.own = append(l.own, &shelf{Folder: folder})
	}
	for path := range strings.FieldsFuncSeq(os.Getenv("IBDM_IBNL_PATH"), func(r rune) bool { return r == ':' || r == ',' }) {
		l.own = append(l.own, &shelf{Folder: Folder{files.Local(""), strings.TrimSpace(path)}})
	}
	for _, pattern := range []string{"/usr/lib/*/ibdm*/ibnl", "/usr/lib*/ibdm*/ibnl"} {
		paths, _ := filepath.Glob(pattern) // fails only for a bad pattern
		for _, path := range paths {
			l.installed = append(l.installed, &shelf{Folder: Folder{files.Local(""), path}})
		}
	}
	return l
}

// System returns a type with its boards as the modifiers say. The result is shared.
func (l *Library) System(name string, modifiers Modifiers) (s *System, err error) {
	upper := strings.ToUpper(name)
	key := upper
	if len(modifiers) > 0 {
		key = fmt.Sprint(upper, " ", modifiers)
	}
	if s = l.systems[key]; s != nil {
		return s, nil
	}
	if s, err = l.from(l.own, upper, modifiers); s == nil && err == nil {
		s, err = builtIn(upper, modifiers)
	}
	if s == nil && err == nil {
		s, err = l.from(l.installed, upper, modifiers)
	}
	if err != nil {
		return nil, fmt.Errorf("type %.40q: %w", name, err)
	}
	if s == nil {
		return nil, l.unknown(name)
	}
	l.systems[key] = s
	return s, nil
}

func (l *Library) unknown(name string) error {
	for _, s := range l.own {
		if s.unreadable != nil {
			return fmt.Errorf("the system type %.40q is not known, and a netlist cannot be read: %w", name, s.unreadable)
		}
	}
	return fmt.Errorf("the system type %.40q is not known; put its .ibnl file beside this one or in $IBDM_IBNL_PATH, or use a built-in type such as ISR9288, SW36 or HCA", name)
}

func (l *Library) from(shelves []*shelf, name string, modifiers Modifiers) (_ *System, err error) {
	for _, s := range shelves {
		if s.byType == nil {
			s.index()
		}
		if found := s.byType[name]; found != nil {
			if found.parsed == nil {
				if found.parsed, err = parse(found.file, found.text); err != nil {
					return nil, err
				}
			}
			return found.parsed.expand(modifiers, &l.steps)
		}
	}
	return nil, nil
}

// index does not parse, so that a faulty netlist troubles only those who use it.
func (s *shelf) index() {
	s.byType = map[string]*source{}
	names, _ := s.In.List(s.Path) // a search path may name folders that are not there
	room := textfile.ListLimit
	for _, name := range names {
		if !strings.EqualFold(filepath.Ext(name), ".ibnl") {
			continue
		}
		found := &source{file: filepath.Join(s.Path, name)}
		err := s.In.Read(found.file, func(r io.Reader) (err error) {
			found.text, err = textfile.Read(found.file, r, textfile.ListLimit)
			return err
		})
		if room -= len(found.text); room < 0 {
			s.unreadable = fmt.Errorf("%s: the folder's netlists exceed %d MiB", found.file, textfile.ListLimit>>20)
			return
		}
		if s.unreadable == nil {
			s.unreadable = err
		}
		for _, line := range textfile.Lines(found.text) {
			for _, name := range sectionNames(line, "TOPSYSTEM") {
				if s.byType[name] == nil {
					s.byType[name] = found
				}
			}
		}
	}
}
