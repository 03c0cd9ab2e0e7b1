package report_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"isrsh/internal/emulator/hardware/hardwaretest"
	"isrsh/internal/testkit/switchtest"
)

func TestErrorsThatGrowFromDayToDayAreFound(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := switchtest.Start(t, hardwaretest.Sketch("A-worse A-steady A-restarts"))
		for day := range 4 {
			s.Must(s.Clock.Set(s.Clock.Now().AddDate(0, 0, min(day, 1))))
			s.Run(fmt.Sprintf("emulator; counter add worse 1 PortRcvErrors %d; counter add steady 1 PortRcvErrors 2", 1<<day))
			s.Run(fmt.Sprintf("emulator; link flap restarts 1 1; counter add restarts 1 SymbolErrorCounter %d", 1<<day))
			time.Sleep(time.Minute)
			if text, _ := s.Try("utilities fabric check"); day < 3 && (strings.Contains(text, "errors-growing") || !strings.Contains(text, "3 days of history")) {
				t.Errorf("on day %d:\n%s", day, text)
			}
		}
		text, ok := s.Try("utilities fabric check")
		if ok || !strings.Contains(text, "day to day: 1  [errors-growing]") || !strings.Contains(text, "the link from worse") || !strings.Contains(text, "2, then 4, then 8 today") {
			t.Errorf("on the fourth day:\n%s", text)
		}
		s.Run("config health waiver add errors-growing worse reason ordered")
		if text, _ := s.Try("utilities fabric check"); strings.Contains(text, "day to day: 1  [errors-growing]") {
			t.Errorf("with a waiver:\n%s", text)
		}
	})
}
