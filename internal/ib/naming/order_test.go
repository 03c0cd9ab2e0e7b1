package naming

import (
	"slices"
	"testing"
)

func TestNamesSortByTheirNumbers(t *testing.T) {
	want := []string{"a2", "a10", "b1x9", "b1x10", "node009", "node10"}
	got := slices.Clone(want)
	slices.Reverse(got)
	if slices.SortFunc(got, CompareNames); !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
