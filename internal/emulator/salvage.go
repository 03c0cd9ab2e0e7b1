package emulator

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"isrsh/internal/store/state"
)

var wiringPattern = regexp.MustCompile(`^fabric-[0-9a-f]{16}\.net$`)

func storedWirings(folder *state.Folder) []string {
	names, _ := folder.List("") // a folder that cannot be listed loses no file either
	return slices.DeleteFunc(names, func(name string) bool { return !wiringPattern.MatchString(name) })
}

// salvage returns the fabric of a cabling whose record is missing, or nil if there is none.
func salvage(folder *state.Folder, cold bool) (*instance, error) {
	names := storedWirings(folder)
	if len(names) == 0 {
		return nil, nil
	}
	if len(names) > 1 {
		return nil, fmt.Errorf("%s is missing, and nothing tells which of %s is the cabling; put it back, or move all but one of those away",
			folder.Path(recordFile), strings.Join(names, ", "))
	}
	content, err := folder.Read(names[0])
	if err != nil || wiringName(content) != names[0] {
		return nil, fmt.Errorf("%s is missing, and the cabling %s is damaged; move that away, and name the fabric with --fabric or --model", folder.Path(recordFile), names[0])
	}
	source, err := FromReader(folder.Path(names[0]), bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	origin := source.Graph.Fingerprint()
	// What the stored cabling says beyond that is our own, not the real fabric's.
	if source.Survey, err = restoreSurvey(folder, origin); err != nil {
		return nil, err
	}
	for _, port := range source.Graph.EndPorts() {
		if cold {
			port.LID, port.LMC = 0, 0
		}
	}
	now := powerOn(source)
	now.origin, now.wiringFile = origin, names[0]
	return now, nil
}
