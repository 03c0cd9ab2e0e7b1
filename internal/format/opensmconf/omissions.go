package opensmconf

import (
	"cmp"
	_ "embed"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Omission is an option that departs from OpenSM's default and has no effect here.
type Omission struct {
	Line   int    `json:"line"`
	Option string `json:"option"`
	// Advice is empty if the switch has nothing like it.
	Advice string `json:"advice,omitempty"`
	// Security marks one that bears on who may reach or manage what.
	Security bool `json:"security,omitempty"`
}

//go:embed defaults.conf
var defaultsText string

var defaults = sync.OnceValue(func() map[string]string {
	values := map[string]string{}
	for line := range strings.Lines(defaultsText) {
		if name, value, _ := strings.Cut(strings.TrimSpace(line), " "); name != "#" {
			values[name] = value
		}
	}
	return values
})

// isDefault passes over the base of a number, letter case, and the folder that OpenSM was built for.
func isDefault(option, value string) bool {
	usual, known := defaults()[option]
	switch {
	case strings.HasSuffix(option, "_max_vls"):
		return sameValue(value, "0") || sameValue(value, "15")
	case strings.HasPrefix(usual, "/etc/"):
		return path.Base(value) == path.Base(usual)
	case strings.HasPrefix(usual, "/"):
		return path.Clean(value) == path.Clean(usual)
	default:
		return known && sameValue(value, usual)
	}
}

func sameValue(a, b string) bool {
	x, errA := strconv.ParseUint(a, 0, 64)
	y, errB := strconv.ParseUint(b, 0, 64)
	return strings.EqualFold(a, b) || errA == nil && errB == nil && x == y
}

// securityOption has NVIDIA's options too.
var securityOption = regexp.MustCompile(`key|^part_enforce$|partition|^console|^ignore_other_sm$|^allowed_sm|^sa_etm_|trust|spoofing|_validation$`)

func (found *Import) leaveOut(line int, option, advice string) {
	found.LeftOut = append(found.LeftOut, Omission{Line: line, Option: option, Advice: advice, Security: securityOption.MatchString(option)})
}

func (found *Import) sortOmissions() {
	rank := func(o Omission) int {
		if o.Security {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(found.LeftOut, func(a, b Omission) int { return cmp.Or(rank(a)-rank(b), a.Line-b.Line) })
}

var adviceByOption = map[string]string{
	"part_enforce":             "switches check the P_Keys of hosts both ways, wherever they can",
	"no_partition_enforcement": "switches check the P_Keys of hosts both ways, wherever they can",
	"allow_both_pkeys":         "a member that is both gets only the full key",
	"keep_pkey_indexes":        "P_Keys always keep their indexes",
	"ignore_other_sm":          "this manager always takes part in the election",
	"m_key_per_port":           "all ports get the same m_key",
	"m_key_lookup":             "the manager tries the m_key and those that it has set before",
	"console":                  "log in by SSH, with an account of this switch",
	"guid":                     "--fabric chooses the port",
	"lfts_file":                "the routes are computed here; on a twin, emulator routes load takes that file",
	"reassign_lids":            "ports keep their LIDs",
	"lmc_esp0":                 "a switch has one LID",
	leafLifetimeOption:         "sm-info hoq holds for all switch ports",
	"ar_transport_mask":        "adaptive routing is chosen by SL alone",
	"enable_ar_by_device_cap":  "adaptive routing is chosen by SL alone",
}

const leafLifetimeOption = "leaf_head_of_queue_lifetime"

// usualLifetime is the default of head_of_queue_lifetime.
const usualLifetime = "0x12"

// advice says what holds in place of an option that is left out.
func advice(option string) string {
	switch {
	case strings.HasPrefix(option, "qos_sw2sw_"):
		return "the qos_swe_ options hold for all external ports of switches"
	case strings.HasSuffix(option, "_max_vls"), strings.HasPrefix(option, "max_op_vls_"):
		return "max_op_vls, here sm-info mopvl, limits the lanes"
	default:
		return adviceByOption[option]
	}
}
