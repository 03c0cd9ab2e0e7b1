package shell

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/iotest"
)

func TestBatchFiles(t *testing.T) {
	longest := strings.Repeat("a", maxLine-len("say "))
	for _, c := range []struct {
		name, input string
		batch       Batch
		want        string
		err         error
	}{
		{"empty", "", Batch{}, "", nil},
		{"comments", "# a\n\n  ! b\n#" + longest + longest + "\nsay #c;d", Batch{}, "#c;d", nil},
		{"CR LF", "say a\r\n\r\nfail\r\nsay b\r\n", Batch{}, "a\nf:3: % it broke", ErrFailed},
		{"BOM", "\ufeffsay a\n", Batch{}, "a", nil},
		{"UTF-16", "\xff\xfes\x00a\x00y\x00 \x00\xe9\x00\r\x00\n\x00", Batch{}, "é", nil},
		{"keep going", "fail\nsay b", Batch{KeepGoing: true}, "f:1: % it broke\nb", ErrFailed},
		{"echo", "say a\nenable\nconf", Batch{Echo: true}, "sw> say a\na\nsw> enable\nsw# conf", nil},
		{"check runs nothing", "fail\nenable\nconfig sm\nsm-info priority set 1\nexit\nftp", Batch{Check: true}, "", nil},
		{"check finds all", "lines x\nverify\nlines y", Batch{Check: true},
			"f:1: % \"x\" is not a number\n  lines x\n        ^\nf:3: % \"y\" is not a number\n  lines y\n        ^", ErrFailed},
		{"comment after close", "enable\nend\n# done", Batch{}, "", nil},
		{"command after close", "exit\nsay a\nsay b", Batch{KeepGoing: true}, "f:2: % " + errClosed.Error(), ErrFailed},
		{"check after close", "enable\nend\nverify", Batch{Check: true}, "f:3: % " + errClosed.Error(), ErrFailed},
		{"longest line", "say " + longest + "\r\n", Batch{}, longest, nil},
		{"too long", "say " + longest + " \nsay b", Batch{KeepGoing: true}, "f:1: % " + errLineTooLong.Error() + "\nb", ErrFailed},
		{"no questions", "reload\npassword update", Batch{}, "reloaded\nf:2: % a batch asks no questions", ErrFailed},
		{"no pager", "terminal length 2\nlines 3", Batch{}, "line 1\nline 2\nline 3", nil},
		{"help", "version ?\nsay why?", Batch{}, "  show  Show the version\nwhy?", nil},
	} {
		c.batch.Name, c.batch.Input = "f", iotest.DataErrReader(strings.NewReader(c.input))
		got, err := transcript(t, newTestSession(), c.batch)
		same(t, c.name, got, c.want)
		same(t, c.name, err, c.err)
	}
}

func TestUnreadableBatchIsNoFailedCommand(t *testing.T) {
	_, err := transcript(t, newTestSession(), Batch{Name: "f", Input: strings.NewReader("\x7fELF\x00\x00")})
	same(t, "error", fmt.Sprint(err), "f: holds binary data, not text")
}

func TestScripts(t *testing.T) {
	for script, want := range map[string]string{
		"say a;say 'b;c'\nsay d":   "a\nb;c\nd",
		"say a; # not this; say b": "a",
		"fail;":                    "% it broke",
		"say a;;\r\nfail; say b":   "a\n% it broke\n  in command 2: fail",
	} {
		got, _ := transcript(t, newTestSession(), Batch{Script: script})
		same(t, script, got, want)
	}
}

func TestJSONBatchKeepsItsResultsPure(t *testing.T) {
	s := newTestSession()
	s.Labels = func() map[string]string { return map[string]string{"site": "lab"} }
	var results, remarks strings.Builder
	err := s.Run(t.Context(), Batch{Script: "vers sh; version ?; lines 2", JSON: true, Echo: true, Results: &results, Remarks: &remarks})
	same(t, "error", err, nil)
	same(t, "results", results.String(), `{"command":"version show","result":"version show","site":"lab"}`+"\n"+`{"command":"lines 2","result":2,"site":"lab"}`+"\n")
	same(t, "remarks", remarks.String(), "sw> vers sh\n  show  Show the version\nsw> lines 2\n")
}

func TestUnfinishedWorkFailsABatch(t *testing.T) {
	for _, check := range []bool{false, true} {
		s := newTestSession()
		s.Unfinished = func() error { return errors.New("not committed") }
		got, err := transcript(t, s, Batch{Name: "f", Input: strings.NewReader("enable\nend\n"), Check: check})
		same(t, "output", got, "f:2: % not committed")
		same(t, "error", err, ErrFailed)
	}
}

func TestInterruptEndsEvenABatchThatKeepsGoing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	s := newTestSession()
	s.Around = func(_ *Call, run func() (Result, error)) (Result, error) {
		cancel()
		return run()
	}
	var out strings.Builder
	same(t, "error", s.Run(ctx, Batch{Script: "wait; say b", KeepGoing: true, Results: &out, Remarks: &out}), ErrFailed)
	same(t, "output", out.String(), "% interrupted\n  in command 1: wait\n")
}
