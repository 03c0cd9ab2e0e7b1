package settings

import (
	"fmt"
	"strconv"
	"strings"

	"isrsh/internal/config"
)

// AdaptiveMask has a bit for each SL that is routed adaptively.
var AdaptiveMask = config.NewSetting(config.Decl{Key: "sm.adaptive-routing", Scope: config.Fabric, Mode: "sm", Default: "0x0000", Spell: func(_, mask string) []string {
	return []string{"adaptive-routing", "enable", "sl-mask", mask}
}, Parts: map[string]config.Shape{"mode": config.Toggle().Shape()}}, config.Kind[uint16]{Placeholder: "HEX", Range: "A bit for each SL, 0x0001 to 0xffff",
	Format: func(mask uint16) string { return fmt.Sprintf("0x%04x", mask) },
	Parse: func(text string) (uint16, error) {
		mask, err := strconv.ParseUint(strings.TrimPrefix(strings.ToLower(text), "0x"), 16, 16)
		if err != nil {
			return 0, fmt.Errorf("%.40q is no mask of service levels, 0x0001 to 0xffff", text)
		}
		return uint16(mask), nil
	}})
