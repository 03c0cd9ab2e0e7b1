package emulator

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"isrsh/internal/ib/survey"
	"isrsh/internal/ib/topology"
	"isrsh/internal/store/state"
)

const (
	surveyFile   = "survey.json"
	surveyFormat = 1
)

type storedSurvey struct {
	Format int `json:"format"`
	// Origin tells whose it is, should a crash have come between the record and this file.
	Origin string         `json:"origin"`
	Survey *survey.Survey `json:"survey"`
}

// Survey returns what the fabric's source recorded of the real one. The caller must not change it.
func (e *Emulator) Survey() *survey.Survey {
	s := *e.current.Load().survey
	s.ModelledRoutes = e.modelledRoutes.Load()
	s.LoadedRoutes = e.hasLoadedRoutes.Load() && !s.ModelledRoutes
	return &s
}

// storeSurvey leaves a failure to the folder, which raises the alarm and tries again.
func (e *Emulator) storeSurvey(now *instance) {
	if e.folder == nil {
		return
	}
	if isEmpty(now.survey) {
		e.folder.Discard(surveyFile)
		return
	}
	_ = e.folder.KeepJSON(surveyFile, storedSurvey{surveyFormat, now.origin, now.survey})
}

// Provenance returns what a file must say that is written of a part of the fabric, or nil unless that is a twin.
func (e *Emulator) Provenance(part *topology.Graph) *survey.Survey {
	if !e.IsTwin() {
		return nil
	}
	s, whole := e.Survey(), e.Hardware().Wiring()
	if subnets := len(whole.Subnets()); subnets > len(part.Subnets()) {
		s.Losses = append(slices.Clip(s.Losses), survey.Loss{Text: fmt.Sprintf("the twin that was saved had %d subnets, of which this is one", subnets)})
	}
	return s
}

func isEmpty(s *survey.Survey) bool {
	return s.Graph == nil && s.Gaps == nil && sameSurvey(s, &survey.Survey{})
}

// sameSurvey passes over the words of gaps and losses, which name the file.
func sameSurvey(a, b *survey.Survey) bool {
	encode := func(s survey.Survey) []byte {
		s.Gaps, s.Losses = nil, make([]survey.Loss, len(s.Losses))
		content, _ := json.Marshal(&s) // nothing in it can fail
		return content
	}
	return bytes.Equal(encode(*a), encode(*b))
}

// restoreSurvey returns an empty one if the folder holds none of that fabric.
func restoreSurvey(folder *state.Folder, origin string) (*survey.Survey, error) {
	var stored storedSurvey
	found, err := folder.ReadJSON(surveyFile, surveyFormat, &stored)
	if !found || stored.Origin != origin || stored.Survey == nil {
		return &survey.Survey{}, folder.SetAside(surveyFile, err, "the twin knows no more of the real fabric than its cabling")
	}
	return stored.Survey, nil
}

// noteOutdated returns a warning if a source has the cabling of a stored twin, but tells something else of it.
// The twin stays, with all that has been done to it, so the check must say that it did not see the source.
func (now *instance) noteOutdated(source *Source, folder *state.Folder) string {
	if source == nil || source.Survey == nil || isEmpty(now.survey) || sameSurvey(now.survey, source.Survey) {
		return ""
	}
	warning := fmt.Sprintf("the state folder %s holds an earlier twin with the same cabling, so what else the file says is not used; \"emulator load\" replaces that twin", folder.Path(""))
	now.survey.Gaps = append(slices.Clip(now.survey.Gaps), warning)
	return warning
}
