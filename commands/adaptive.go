package commands

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/inspect/diag"
	"isrsh/shell"
)

func adaptiveCommands() []*shell.Command {
	return list(
		setting("adaptive-routing enable [sl-mask HEX]", "Let the switches that can do so choose among safe ports, by default on all SLs", enableAdaptive,
			shapeArg(settings.AdaptiveMask.Value, false)),
		setting("adaptive-routing disable", "Let all packets follow the forwarding tables", func(c call) (shell.Result, error) {
			return nil, c.change(config.Edit{Decl: settings.AdaptiveMask.Decl})
		}),
		public("adaptive-routing show", "Show on which switches and SLs adaptive routing is enabled", showAdaptive),
	)
}

func ucxCommands() []*shell.Command {
	return list(query("ucx-sl check [ar-enable yes|no|try|auto] [sl auto|SL]",
		"Say which SL UCX takes for UCX_IB_AR_ENABLE and UCX_IB_SL, or why the job fails", checkUCX, levelArg))
}

// adaptive returns nil on a real fabric, whose switches cannot be asked.
func (c call) adaptive() (*diag.Adaptive, error) {
	if c.Device.IsLive() {
		return nil, nil
	}
	f, err := c.fabric()
	if err != nil {
		return nil, err
	}
	a, err := diag.AskAdaptive(c.Context(), c.Device.Client, f)
	return &a, err
}

func enabledOn(a *diag.Adaptive) any {
	if a == nil {
		return "unknown"
	}
	return a.Enabled
}

func enableAdaptive(c call) (shell.Result, error) {
	edit, err := settings.AdaptiveMask.Edit("", cmp.Or(c.text("HEX"), "0xffff"))
	if err == nil && edit.Value == "" {
		err = errors.New("that mask has no SL; adaptive-routing disable turns it off")
	}
	if err != nil {
		return nil, err
	}
	return nil, c.change(edit)
}

func showAdaptive(c call) (shell.Result, error) {
	a, err := c.adaptive()
	if err != nil {
		return nil, err
	}
	now := c.Device.Config.Config()
	fields := []field{
		{"mode", "mode", toggleText(settings.AdaptiveMask.Get(now) != 0)}, {"sl mask", "sl_mask", now.Text(settings.AdaptiveMask.Decl)},
		{"enabled switches", "enabled_switches", enabledOn(a)},
	}
	if a != nil {
		fields = append(fields, field{"capable switches", "capable_switches", a.Capable}, field{"all switches", "switches", a.Switches})
	}
	return record("adaptive routing info is:", fields), nil
}

// ucxChoice follows UCX: the lowest allowed SL of the wanted kind. With and without are the SLs of each kind, both 0 if that is unknown.
func ucxChoice(wish string, allowed, with, without uint16) (sl int, found bool) {
	switch {
	case wish == "yes", wish == "try" && allowed&with != 0:
		allowed &= with
	case wish == "no":
		allowed &= without
	}
	return bits.TrailingZeros16(allowed), allowed != 0
}

func checkUCX(c call) (shell.Result, error) {
	a, err := c.adaptive()
	if err != nil {
		return nil, err
	}
	wish, allowed, named := cmp.Or(c.Choice("yes", "no", "try"), "auto"), uint16(0xffff), "auto"
	if c.Has("SL") {
		allowed, named = 1<<c.number("SL"), fmt.Sprint(c.number("SL"))
	}
	var with, without uint16
	mask := "unknown"
	if a != nil {
		with, without, mask = a.SLMask, ^a.SLMask, fmt.Sprintf("0x%04x", a.SLMask)
	}
	sl, found := ucxChoice(wish, allowed, with, without)
	value, given := map[string]any{"ar_enable": wish, "sl_mask": mask, "fails": !found}, fmt.Sprintf("UCX_IB_AR_ENABLE=%s UCX_IB_SL=%s", wish, named)
	kind := map[bool]string{true: "with", false: "without"}
	switch {
	case a == nil && !found:
		return nil, fmt.Errorf("%s: this switch cannot ask a real fabric which SLs are adaptive; if the adapter cannot either, the job fails", given)
	case a == nil:
		value["sl"] = sl
		return say(value, "%s: UCX takes SL %d, unless the adapter reports adaptive SLs, which this switch cannot ask of a real fabric.", given, sl), nil
	case !found:
		value["cause"] = fmt.Sprintf("it may use no SL %s adaptive routing (the SL mask is %s)", kind[wish == "yes"], mask)
		return say(value, "%s: the job fails: %s.\nUCX_IB_AR_ENABLE=try or auto would run; config sm adaptive-routing enable sl-mask HEX chooses the SLs.", given, value["cause"]),
			errors.New("the job would fail")
	default:
		value["sl"], value["adaptive"] = sl, with>>sl&1 != 0
		return say(value, "%s: UCX takes SL %d, %s adaptive routing (the SL mask is %s).", given, sl, kind[with>>sl&1 != 0], mask), nil
	}
}
