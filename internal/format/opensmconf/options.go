package opensmconf

import (
	"errors"
	"fmt"
	"strconv"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
)

// managerOption is an option that is one of the manager's settings, once its value is spelt our way.
type managerOption struct {
	decl    *config.Decl
	convert func(value string) (string, error)
}

const lmcOption = "lmc"

var managerOptions = map[string]managerOption{
	"sm_priority":            {settings.Priority.Decl, decimal},
	lmcOption:                {settings.LMC.Decl, decimal},
	"subnet_prefix":          {settings.SubnetPrefix.Decl, key},
	"sm_key":                 {settings.SMKey.Decl, key},
	"m_key":                  {settings.MKey.Decl, key},
	"sa_key":                 {settings.SAKey.Decl, key},
	"m_key_protection_level": {settings.MKeyProtection.Decl, decimal},
	"m_key_lease_period":     {settings.MKeyLease.Decl, decimal},
	"head_of_queue_lifetime": {settings.HeadOfQueue.Decl, decimal},
	"packet_life_time":       {settings.SwitchLifetime.Decl, decimal},
	"max_op_vls":             {settings.MaxVLs.Decl, lanes},
	"sweep_interval":         narrower(settings.SweepInterval.Decl, 1),
	"max_wire_smps":          narrower(settings.Pipeline.Decl, 1),
	"polling_retry_number":   narrower(settings.PollingRetries.Decl, 1),
	"sminfo_polling_timeout": narrower(settings.PollingInterval.Decl, 1000),
}

// decimal leaves what is no number to the setting, whose message has the range.
func decimal(value string) (string, error) {
	if number, err := strconv.ParseUint(value, 0, 32); err == nil {
		return fmt.Sprint(number), nil
	}
	return fmt.Sprintf("%.20s", value), nil
}

func key(value string) (string, error) {
	number, err := strconv.ParseUint(value, 0, 64)
	if err != nil {
		return "", errors.New("that is no 64-bit number: give 0x and up to 16 hex digits")
	}
	return fmt.Sprint(number), nil
}

// narrower is for a setting with a smaller range than OpenSM's, and a unit so many times larger.
func narrower(decl *config.Decl, unit uint64) managerOption {
	return managerOption{decl, func(value string) (string, error) {
		number, err := strconv.ParseUint(value, 0, 32)
		if err != nil {
			return "", fmt.Errorf("%.20q is not a number from 0 to %d", value, uint32(1<<32-1))
		}
		value = fmt.Sprint((number + unit - 1) / unit)
		if _, err := decl.Edit("", value); err != nil {
			return "", unsupported(decl.Noun + " takes only " + decl.Value.Range)
		}
		return value, nil
	}}
}

func lanes(value string) (string, error) {
	number, _ := strconv.ParseUint(value, 0, 8)
	for name, code := range settings.VLCodes {
		if uint64(code) == number {
			return name, nil
		}
	}
	return "", fmt.Errorf("%.20q is not a number from 1 to %d", value, len(settings.VLCodes))
}
