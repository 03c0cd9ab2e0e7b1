package diag

import (
	"context"
	"fmt"
	"strings"

	"isrsh/internal/ib/mad"
)

func portInfo(ctx context.Context, q Query) (Result, error) {
	p, err := q.port(ctx)
	return Fields{fmt.Sprintf("# Port info: %v port %d", q.Route, q.Port), portFields(&p)}, err
}

func portFields(p *mad.PortInfo) []Field {
	return []Field{
		{"Mkey", "<not displayed>"}, {"GidPrefix", hex(16, p.Prefix)}, {"Lid", p.LID}, {"SMLid", p.SMLID},
		{"CapMask", capabilityText(p.Capabilities, capabilityNames)}, {"DiagCode", hex(4, p.DiagCode)}, {"MkeyLeasePeriod", p.MKeyLease}, {"LocalPort", p.LocalPort},
		{"LinkWidthEnabled", anyOf(uint8(p.WidthEnabled), widthNames)}, {"LinkWidthSupported", anyOf(uint8(p.WidthSupported), widthNames)},
		{"LinkWidthActive", anyOf(uint8(p.WidthActive), widthNames)}, {"LinkSpeedSupported", anyOf(p.SpeedSupported, speedNames)},
		{"LinkState", p.State.String()}, {"PhysLinkState", p.Phys.String()}, {"LinkDownDefState", p.DownDefault.String()},
		{"ProtectBits", p.ProtectBits}, {"LMC", p.LMC},
		{"LinkSpeedActive", anyOf(p.SpeedActive, speedNames)}, {"LinkSpeedEnabled", anyOf(p.SpeedEnabled, speedNames)},
		{"NeighborMTU", p.NeighborMTU.Bytes()}, {"SMSL", p.SMSL}, {"VLCap", vlText(p.VLCap)}, {"InitType", hex(2, p.InitType)},
		{"VLHighLimit", p.HighLimit}, {"VLArbHighCap", p.HighCap}, {"VLArbLowCap", p.LowCap}, {"InitReply", hex(2, p.InitReply)},
		{"MtuCap", p.MTUCap.Bytes()}, {"VLStallCount", p.StallCount}, {"HoqLife", p.HeadOfQueueLife}, {"OperVLs", vlText(p.OperationalVLs)},
		{"PartEnforceInb", bit(p.EnforceInbound)}, {"PartEnforceOutb", bit(p.EnforceOutbound)},
		{"FilterRawInb", bit(p.FilterRawInbound)}, {"FilterRawOutb", bit(p.FilterRawOutbound)},
		{"MkeyViolations", p.MKeyViolations}, {"PkeyViolations", p.PKeyViolations}, {"QkeyViolations", p.QKeyViolations},
		{"GuidCap", p.GUIDCap}, {"ClientReregister", bit(p.ClientReregister)}, {"McastPkeyTrapSuppressionEnabled", p.MulticastTrapSuppression},
		{"SubnetTimeout", p.SubnetTimeout}, {"RespTimeVal", p.ResponseTime}, {"LocalPhysErr", p.LocalPhyErrors}, {"OverrunErr", p.OverrunErrors},
		{"MaxCreditHint", p.MaxCreditHint}, {"RoundTrip", p.RoundTrip}, {"CapabilityMask2", capabilityText(uint32(p.Capabilities2), capability2Names)},
		{"LinkSpeedExtActive", activeExtText(p.ExtActive)}, {"LinkSpeedExtSupported", anyOf(p.ExtSupported, extSpeedNames)},
		{"LinkSpeedExtEnabled", anyOf(p.ExtEnabled, extSpeedNames)},
	}
}

// The names of each field's bits, lowest first.
var (
	widthNames    = []string{"1X", "4X", "8X", "12X", "2X"}
	speedNames    = []string{speedText(mad.SDR), speedText(mad.DDR), speedText(mad.QDR)}
	extSpeedNames = []string{speedText(mad.FDR), speedText(mad.EDR), speedText(mad.HDR), speedText(mad.NDR)}

	capabilityNames = []string{
		"", "IsSM", "IsNoticeSupported", "IsTrapSupported", "IsOptionalIPDSupported", "IsAutomaticMigrationSupported",
		"IsSLMappingSupported", "IsMKeyNVRAM", "IsPKeyNVRAM", "IsLedInfoSupported", "IsSMdisabled", "IsSystemImageGUIDsupported",
		"IsPkeySwitchExternalPortTrapSupported", "", "IsExtendedSpeedsSupported", "IsCapabilityMask2Supported",
		"IsCommunicatonManagementSupported", "IsSNMPTunnelingSupported", "IsReinitSupported", "IsDeviceManagementSupported",
		"IsVendorClassSupported", "IsDRNoticeSupported", "IsCapabilityMaskNoticeSupported", "IsBootManagementSupported",
		"IsLinkRoundTripLatencySupported", "IsClientRegistrationSupported", "IsOtherLocalChangesNoticeSupported",
		"IsLinkSpeedWidthPairsTableSupported", "IsVendorSpecificMadsTableSupported", "IsMcastPkeyTrapSuppressionSupported",
		"IsMulticastFDBTopSupported", "IsHierarchyInfoSupported",
	}
	capability2Names = []string{
		"IsSetNodeDescriptionSupported", "IsPortInfoExtendedSupported", "IsVirtualizationSupported", "IsSwitchPortStateTableSupported",
		"IsLinkWidth2xSupported", "IsLinkSpeedHDRSupported", "IsMKeyProtectBitsExtSupported", "IsEnhancedTrap128Supported",
		"IsPartitionTopSupported", "IsEnhancedQoSArbiterSupported", "IsLinkSpeedNDRSupported",
	}
)

func setBits(mask uint32, names []string) (set []string) {
	for i, name := range names {
		if mask&(1<<i) != 0 && name != "" {
			set = append(set, name)
		}
	}
	return set
}

func anyOf(mask uint8, names []string) string {
	switch {
	case mask == 0:
		return "0"
	case mask>>len(names) != 0:
		return fmt.Sprintf("undefined (%d)", mask)
	default:
		return strings.Join(setBits(uint32(mask), names), " or ")
	}
}

func activeExtText(mask uint8) string {
	if mask == 0 {
		return "No Extended Speed"
	}
	return anyOf(mask, extSpeedNames)
}

func capabilityText(mask uint32, names []string) string {
	return strings.Join(append([]string{hex(1, mask)}, setBits(mask, names)...), "\n\t\t\t\t")
}

func vlText(code uint8) string {
	switch lanes := mad.DataVLs(code); lanes {
	case 0:
		return "No change"
	case 1:
		return "VL0"
	default:
		return fmt.Sprintf("VL0-%d", lanes-1)
	}
}
