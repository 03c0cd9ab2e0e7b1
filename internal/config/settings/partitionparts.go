package settings

import (
	"maps"
	"slices"
	"strconv"

	"isrsh/internal/config"
	"isrsh/internal/ib/mad"
	"isrsh/partition"
)

// MemberKinds are the members that are one word.
var MemberKinds = []string{"all", "all-hosts", "all-switches", "all-routers", "self"}

// flagParts has the choices of the flags that have few. It asks partition.Flags, which is what judges a command.
func flagParts() map[string]config.Shape {
	taken := func(flag string, valueOf func(code uint8) float64) config.Shape {
		const codes = 64
		values := map[float64]bool{}
		for code := range uint8(codes) {
			values[valueOf(code)] = true
		}
		var choices []string
		for _, value := range slices.Sorted(maps.Keys(values)) {
			if text := strconv.FormatFloat(value, 'f', -1, 64); new(partition.Flags).Set(flag, text) == nil {
				choices = append(choices, text)
			}
		}
		return config.OneOf(choices...).Shape()
	}
	return map[string]config.Shape{
		"mtu":  taken("mtu", func(code uint8) float64 { return float64(mad.MTU(code).Bytes()) }),
		"rate": taken("rate", func(code uint8) float64 { return float64(mad.Rate(code).Mbps()) / 1000 }),
		"sl":   taken("sl", func(code uint8) float64 { return float64(code) }),
	}
}
