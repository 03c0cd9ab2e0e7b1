package e2e

import (
	"strings"
	"testing"
)

// fullDisk breaks and mends a link of a whole fabric while nothing can be stored. The checks
// after it want the alarm gone, and those after the last kill want every event of that time.
func (s *soak) fullDisk(t *testing.T) {
	t.Helper()
	disk := server{s.server.daemon, t, s.server.state}
	disk.fillDisk()
	defer disk.freeDisk()
	want := func(line, refusal string) {
		if got := s.try(t, line).Error; !strings.Contains(got, refusal) {
			t.Fatalf("%s on a full disk: %q", line, got)
		}
	}
	want("config snmp contact set unstored", "file too large")
	s.checkChanges(t)
	want("emulator link down L1/C1 1", "the change is made")
	s.checkRoutes(t)
	s.visitBySSH(t, 2)
	want("emulator link up L1/C1 1", "the change is made")
	if alarms := s.do(t, "alarms show").Results[0].Text; strings.Count(alarms, "cannot be written: file too large") != 1 {
		t.Fatalf("on a full disk the alarms are:\n%s", alarms)
	}
}
