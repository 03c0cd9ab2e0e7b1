package capture

import (
	"encoding/json"
	"fmt"
	"io"
	"path"

	"isrsh/internal/ib/survey"
	"isrsh/internal/store/files"
)

// source is what a capture knows of the real fabric, if it was taken of a twin.
type source struct {
	Format int            `json:"format"`
	Twin   *survey.Survey `json:"twin"`
}

// WriteSource keeps what a twin's source recorded. It is nil for any other fabric, which overwrites what an earlier capture left.
func WriteSource(to files.Files, folder string, twin *survey.Survey) error {
	return to.Write(path.Join(folder, sourceFile), func(w io.Writer) error { return json.NewEncoder(w).Encode(source{format, twin}) })
}

// Survey returns what the capture with these tables tells of the real fabric. Listed is what its topology file does.
func (t *Tables) Survey(from files.Files, folder string, listed *survey.Survey) (*survey.Survey, error) {
	const largest = 1 << 30
	var s source
	// The first release wrote none.
	if name := path.Join(folder, sourceFile); from.Exists(name) {
		err := from.Read(name, func(r io.Reader) error {
			if err := json.NewDecoder(io.LimitReader(r, largest)).Decode(&s); s.Format > format {
				return fmt.Errorf("%s: format %d was written by a newer isrsh; this one reads format %d", name, s.Format, format)
			} else if err != nil {
				return fmt.Errorf("%s: is damaged: %w", name, err)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	known := s.Twin
	if known == nil {
		if !t.ModelledPorts {
			listed.PKeys = t.PKeys()
		}
		return listed, nil
	}
	// The tables fit only the LMC that the twin had.
	recorded, _ := known.LMC()
	if used, _ := listed.LMC(); known.Graph == nil || recorded != used {
		known.Graph, known.UnknownLIDs, known.ModelledLIDs = listed.Graph, listed.UnknownLIDs, true
	}
	// The topology file repeats the source's losses, and may have some of its own.
	known.HasLMC, known.Losses = true, listed.Losses
	return known, nil
}

// mark is a comment of the ports' file that stands for a flag. Releases that do not know it read the tables all the same.
type mark struct {
	line string
	flag *bool
}

func (t *Tables) marks() [2]mark {
	return [2]mark{{"# modelled: routes", &t.ModelledRoutes}, {"# modelled: ports", &t.ModelledPorts}}
}
