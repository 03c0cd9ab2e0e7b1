package pair

import (
	"fmt"
	"maps"
)

// version counts the changes of the fabric's settings that each switch has made, by its id. It tells settings
// that are merely older from those that were changed apart, without a clock.
type version map[string]int64

// includes reports whether v has all the changes of other.
func (v version) includes(other version) bool {
	for id, changes := range other {
		if v[id] < changes {
			return false
		}
	}
	return true
}

func (v version) isNewerThan(other version) bool { return v.includes(other) && !other.includes(v) }

// isRelated reports whether two switches have ever shared their settings.
func (v version) isRelated(other version) bool {
	for id := range other {
		if v[id] > 0 {
			return true
		}
	}
	return false
}

func (v version) with(other version) version {
	merged := version{}
	maps.Copy(merged, v)
	for id, changes := range other {
		merged[id] = max(merged[id], changes)
	}
	return merged
}

func (v version) next(id string) version { return v.with(version{id: v[id] + 1}) }

func (v version) String() string { return fmt.Sprint(map[string]int64(v)) }
