package clusterping

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

var noon = time.Date(2015, 9, 24, 12, 0, 0, 0, time.UTC)

func TestFilesNeitherClashNorFollowLinks(t *testing.T) {
	folder := t.TempDir()
	if err := os.Symlink(filepath.Join(folder, "target"), filepath.Join(folder, "db2ClusterPing-150924_120000.trace")); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		r, err := NewReport(folder, noon, nil, io.Discard, nil)
		if err == nil {
			_, err = r.Close()
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	got, _ := filepath.Glob(folder + "/*")
	for i := range got {
		got[i] = strings.TrimPrefix(got[i], folder+"/db2ClusterPing-150924_")
	}
	if want := []string{"120000.trace", "120001.log", "120001.trace", "120002.log", "120002.trace"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestOutcomesArePrintedInOrderAndCausesOnce(t *testing.T) {
	var out strings.Builder
	var causes []string
	r, err := NewReport(t.TempDir(), noon, []Adapter{{Netname: "a"}, {Netname: "b"}}, &out, func(cause string) { causes = append(causes, cause) })
	if err != nil {
		t.Fatal(err)
	}
	out.Reset()
	r.outcome(3, errors.New("b is\n\x1bdown"))
	r.outcome(1, nil)
	r.outcome(2, errors.New("b is down"))
	r.outcome(0, nil)
	got := strings.NewReplacer("Performing udapl ping test from ", "", ". Status:", "").Replace(out.String())
	if passed, err := r.Close(); passed || err != nil || got != "a to a PASS\nb to a PASS\na to b FAIL\nb to b FAIL\n" || !slices.Equal(causes, []string{"b is down"}) {
		t.Errorf("got %v, %v, %q and\n%s", passed, err, causes, got)
	}
}
