package opensmconf

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/ib/routing"
)

// engine is what one of OpenSM's or NVIDIA's engines comes to here.
type engine struct {
	ours     routing.Engine
	adaptive bool
	// distant marks one for meshes and tori, which gives way to any later one of the list.
	distant bool
}

var engines = map[string]engine{
	"minhop": {ours: routing.Balanced}, "sssp": {ours: routing.Balanced}, "ar_minhop": {ours: routing.Balanced, adaptive: true},
	"ftree": {ours: routing.Rearrangeable}, "pqft": {ours: routing.Rearrangeable}, "ar_ftree": {ours: routing.Rearrangeable, adaptive: true},
	"updn": {ours: routing.UpDown}, "dnup": {ours: routing.UpDown}, "ar_updn": {ours: routing.UpDown, adaptive: true},
	"dfsssp": {ours: routing.DeadlockFree}, "lash": {ours: routing.DeadlockFree}, "nue": {ours: routing.DeadlockFree},
	"dfp": {ours: routing.DeadlockFree, adaptive: true}, "dfp2": {ours: routing.DeadlockFree, adaptive: true},
	"dor": {routing.DeadlockFree, false, true}, "torus-2qos": {routing.DeadlockFree, false, true},
	"ar_dor": {routing.DeadlockFree, true, true}, "ar_torus": {routing.DeadlockFree, true, true},
	"kdor-hc": {routing.DeadlockFree, false, true}, "kdor-ghc": {routing.DeadlockFree, false, true},
}

// adaptivity is what NVIDIA's options say of adaptive routing. They count only together.
type adaptivity struct {
	// engine is nil unless the file names one, and has no counterpart then if ours is empty.
	engine *engine
	// advanced is the value of adv_routing_engine.
	advanced string
	mask     *uint16
	disabled bool
	// options are those that were read, for the case that they cannot be followed.
	options []Omission
}

// setEngine takes the first of a list that has a counterpart.
func (r *reader) setEngine(line int, value string) error {
	names := strings.FieldsFunc(strings.ToLower(value), func(r rune) bool { return r == ',' || r == ' ' })
	var chosen engine
	for _, name := range names {
		if e, found := engines[name]; found && (chosen.ours == "" || chosen.distant && !e.distant) {
			chosen = e
		}
	}
	if r.adaptivity.engine = &chosen; chosen.ours == "" {
		return unsupported("no engine here is like it; choose one with sm-info algorithm set")
	}
	if chosen.adaptive {
		r.adaptivity.options = append(r.adaptivity.options, Omission{Line: line, Option: "routing_engine"})
	}
	if slices.Contains(names, "no_fallback") {
		r.Edits = append(r.Edits, config.Edit{Decl: settings.Fallback.Decl, Value: "disable"})
	}
	edit, err := settings.Algorithm.Edit("", string(chosen.ours))
	r.Edits = append(r.Edits, edit)
	return err
}

func isAdaptiveOption(name string) bool {
	return name == "ar_sl_mask" || name == "ar_mode" || name == "adv_routing_engine"
}

func (a *adaptivity) set(line int, name, value string) error {
	number, err := strconv.ParseUint(value, 0, 16)
	switch {
	case name == "adv_routing_engine":
		a.advanced = strings.ToLower(value)
	case err != nil:
		return fmt.Errorf("%.20q is not a number from 0 to 0xffff", value)
	case name == "ar_mode":
		a.disabled = number == 0
	default:
		a.mask = new(uint16(number))
	}
	a.options = append(a.options, Omission{Line: line, Option: name})
	return nil
}

// slMask is 0 for an engine that is not adaptive: a file that NVIDIA's OpenSM wrote has a mask whatever the engine.
// Without an engine its default holds, which is ar_updn.
func (a *adaptivity) slMask() uint16 {
	if a.disabled || a.advanced == "none" || a.engine != nil && !a.engine.adaptive && !strings.HasPrefix(a.advanced, "ar_") {
		return 0
	}
	return *cmp.Or(a.mask, new(uint16(0xffff)))
}

func (r *reader) addAdaptiveEdit() {
	r.adaptiveOptions = r.adaptivity.options
	if r.adaptiveOptions != nil {
		edit, _ := settings.AdaptiveMask.Edit("", fmt.Sprintf("%#x", r.adaptivity.slMask())) // any 16 bits are a mask
		r.Edits = append(r.Edits, edit)
	}
}

// LeaveOutAdaptiveRouting is for a fabric on which it cannot be turned on. The engine stays.
func (found *Import) LeaveOutAdaptiveRouting(reason string) {
	at := slices.IndexFunc(found.Edits, func(e config.Edit) bool {
		return e.Decl == settings.AdaptiveMask.Decl && e.Value != ""
	})
	if at < 0 {
		return
	}
	found.Edits, found.Taken = slices.Delete(found.Edits, at, at+1), slices.DeleteFunc(found.Taken, isAdaptiveOption)
	for _, o := range found.adaptiveOptions {
		if o.Advice = reason; !isAdaptiveOption(o.Option) {
			o.Advice = "only its static routes are taken, since " + reason
		}
		found.LeftOut = append(found.LeftOut, o)
	}
}
