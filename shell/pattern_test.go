package shell

import (
	"bytes"
	"context"
	"regexp"
	"strings"
	"testing"
)

func TestPatternsAreBounded(t *testing.T) {
	for pipes, fits := range map[string]bool{
		"| i " + strings.Repeat("(.?){1000}", 400):     false,
		strings.Repeat("| i (.?){1000} ", 200):         false,
		"| i ((a{30}){30})(b?){1000}x{900}":            false,
		"| i .{1000}":                                  true,
		`| i ^(\S+\s+){5}[0-9a-f]{16}`:                 true,
		"| i x" + strings.Repeat("|node0001[ab]", 300): true,
	} {
		got, err := transcript(t, newTestSession(), Batch{Script: "lines 1 " + pipes})
		if (err == nil) != fits || !fits && !strings.Contains(got, "larger than the limit of 4096 parts") {
			t.Errorf("%.40s: %.200s", pipes, got)
		}
	}
}

func TestAMatchOnALongLineEndsWithItsContext(t *testing.T) {
	line, pattern := append(bytes.Repeat([]byte("é"), maxLine), 'x'), regexp.MustCompile("^é+x$")
	ctx, cancel := context.WithCancel(t.Context())
	before := match(ctx, pattern, line)
	if cancel(); !before || match(ctx, pattern, line) {
		t.Errorf("before the end: %t, and it matches after it", before)
	}
}
