package qos

import (
	"fmt"
	"strings"
)

var optionPrefixes = map[Class]string{All: "qos_", Adapter: "qos_ca_", SwitchExternal: "qos_swe_", SwitchPort0: "qos_sw0_", Router: "qos_rtr_"}

// SetOption takes in one option of opensm.conf, such as qos_ca_sl2vl, and
// reports whether it is one that a policy holds. The values "(null)" and "-1"
// unset it. After an error the policy is as it was.
func (p Policy) SetOption(name, value string) (known bool, err error) {
	for class, prefix := range optionPrefixes {
		part, ofClass := strings.CutPrefix(name, prefix)
		if !ofClass {
			continue
		}
		rules := p[class]
		switch part {
		case "sl2vl":
			rules.SLToVL, err = unlessUnset(value, parseLanes)
		case "vlarb_high":
			rules.High, err = unlessUnset(value, ParseTable)
		case "vlarb_low":
			rules.Low, err = unlessUnset(value, ParseTable)
		case "high_limit":
			rules.HighLimit, err = unlessUnset(value, parseLimit)
		default:
			continue
		}
		if err == nil {
			p[class] = rules
		}
		return true, err
	}
	return false, nil
}

func unlessUnset[T any](value string, parse func(string) (T, error)) (unset T, err error) {
	if value == "(null)" || value == "-1" {
		return unset, nil
	}
	return parse(value)
}

// parseLanes reads the lane of each SL in turn. Those beyond a short list take VL 0, as in OpenSM.
func parseLanes(text string) (map[uint8]uint8, error) {
	listed, lanes := items(text), map[uint8]uint8{}
	if len(listed) > levels {
		return nil, fmt.Errorf("%d VLs are listed, but SLs go from 0 to %d", len(listed), levels-1)
	}
	for sl := range uint8(levels) {
		lanes[sl] = 0
	}
	for sl, item := range listed {
		vl, err := parseNumber("VL", item, dropVL)
		if err != nil {
			return nil, err
		}
		lanes[uint8(sl)] = vl
	}
	return lanes, nil
}

func parseLimit(text string) (*uint8, error) {
	limit, err := parseNumber("the limit", text, 255)
	return &limit, err
}
