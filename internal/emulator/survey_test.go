package emulator

import (
	"os"
	"reflect"
	"testing"

	"isrsh/internal/ib/survey"
	"isrsh/internal/store/files"
)

func sampleRun(t *testing.T) *Source {
	t.Helper()
	source, err := Find("../format/topofile/testdata/run", files.Local(""))
	must(t, err)
	return source
}

func TestSurveyOutlastsARestart(t *testing.T) {
	folder, want := newFolder(t), sampleRun(t).Survey
	wantSurvey := func(when string, e *Emulator, want *survey.Survey) {
		t.Helper()
		if got := e.Survey(); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", when, got, want)
		}
		must(t, e.Close())
	}
	wantSurvey("at first", open(t, Options{Folder: folder, Source: sampleRun(t)}), want)
	wantSurvey("after a restart", open(t, Options{Folder: folder, Cold: true}), want)
	wantSurvey("with the same source", open(t, Options{Folder: folder, Source: sampleRun(t)}), want)
	must(t, os.Remove(folder.Path(recordFile)))
	wantSurvey("without the record", open(t, Options{Folder: folder}), want)

	must(t, folder.Write(surveyFile, []byte(`{"format":2}`)))
	_, err := Open(Options{Folder: folder})
	wantError(t, err, "newer isrsh")
	must(t, folder.Write(surveyFile, []byte(`{"format":1,"survey":{"graph":{"cables":[[0,1,9,1,2,1]]}}}`)))
	wantSurvey("after damage", open(t, Options{Folder: folder}), &survey.Survey{})
	if !folder.Has(surveyFile + ".damaged") {
		t.Error("the damaged file was not set aside")
	}

	e := open(t, Options{Folder: folder})
	must(t, e.Replace(sampleRun(t)))
	must(t, e.Replace(sketch("A-a")))
	must(t, e.Close())
	wantSurvey("of a fabric that is made up", open(t, Options{Folder: folder}), &survey.Survey{})
}
