package traps

import (
	"flag"
	"os"
	"testing"
)

var update = flag.Bool("update", false, "rewrite ISRSH-MIB.txt")

func TestMIBIsCurrent(t *testing.T) {
	const file = "ISRSH-MIB.txt"
	if *update {
		if err := os.WriteFile(file, []byte(MIB()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if stored, _ := os.ReadFile(file); string(stored) != MIB() {
		t.Errorf("%s is out of date: run make docs", file)
	}
}
