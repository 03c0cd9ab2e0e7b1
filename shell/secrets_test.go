package shell

import (
	"strings"
	"testing"
	"testing/synctest"
)

func TestSecretsStayOutOfEchoErrorsAndHistory(t *testing.T) {
	for _, c := range [][2]string{
		{"ftp password hunter2", "ftp password ****"},
		{`ftp passw "hunter2 hunter2" | json`, "ftp passw **** | json"},
		{"ftp join --token hunter2 host", "ftp join --token **** host"},
		{"ftp password my hunter2", "ftp password ****"},
		{"ftp password my|hunter2", "ftp password ****"},
		{"ftp password my|i (hunter2", "ftp password ****"},
		{`ftp password "hunter2`, "ftp password ****"},
		{"ftp pasword hunter2", "ftp pasword ****"},
		{"ftp p hunter2", "ftp p ****"},
		{"ftp jion --token hunter2", "ftp jion --token ****"},
		{"password hunter2", "password ****"},
		{"fpt password hunter2", "fpt password ****"},
		{"sm sm-info sm-key set hunter2", "sm sm-info sm-key set ****"},
		{"sm sm-info sm-key hunter2", "sm sm-info sm-key ****"},
		{"sm-info sm-key set hunter2", "sm-info sm-key set ****"},
		{"sm sm-info priority set high", "sm sm-info priority set high"},
	} {
		s := newTestSession()
		got, _ := transcript(t, s, Batch{Script: "enable; config; " + c[0], Echo: true})
		if strings.Contains(got, "hunter") || !strings.Contains(got, "(config)# "+c[1]+"\n") {
			t.Errorf("%s:\n%s", c[0], got)
		}
		synctest.Test(t, func(t *testing.T) {
			u := logIn(t, Terminal{})
			_, answer, _ := strings.Cut(u.send("enable\rconfig\r", c[0]+"\r"), c[0])
			recalled := u.send(up)
			same(t, c[0]+" recalled", recalled, c[1])
			if shown := answer + u.send("\x03", "history\r", "\x12hunt\r"); strings.Contains(shown, "hunter") {
				t.Errorf("%s:\n%s", c[0], shown)
			}
		})
	}
}

func TestErrorsPointAtTheMask(t *testing.T) {
	checkScripts(t, [][2]string{
		{"enable; config sm; sm-info sm-key set hunter2", "% that is no valid KEY: A number\n  sm-info sm-key set ****\n                     ^^^^"},
		{"enable; config ftp; password a hunter2", "% that is not valid here\n  password ****\n           ^^^^\n  valid here: <Enter>"},
		{"enable; config ftp; password a hunter2 ?", "% that is not valid here\n  password ****\n           ^^^^\n  valid here: <Enter>"},
	})
	_, err := newTestSession().helpAt("password hunter2", defaultColumns)
	same(t, "help", err.Error(), "nothing here starts with that")
}

func TestRecalledLinesNeitherSetNorKeepASecret(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		u := logIn(t, Terminal{})
		got := u.send("enable\rconfig ftp\rpassword first\r", up+"\r")
		same(t, "refused", strings.Contains(got, errMaskTyped.Error()), true)
		same(t, "unchanged", stateOf(u.session).secret, "first")

		u.send(up + "\x17hunter2\r")
		same(t, "changed", stateOf(u.session).secret, "hunter2")
		same(t, "in the history", strings.Contains(u.press(up+up+up+down+down+down), "hunter"), false)
	})
}

func TestAskedSecretIsNotEchoedOrKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		u := logIn(t, Terminal{})
		same(t, "output", u.press("password update\rhun?x\x7f2\r"+up), "sw> password update\r\nPassword: \r\nsw> password update")
		same(t, "secret", stateOf(u.session).secret, "hun?2")
	})
}
