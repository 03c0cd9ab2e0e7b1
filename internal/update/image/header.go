// Package image is our own format for software and firmware images, and the
// two banks in which a switch keeps each kind. docs/reference/file-formats.md
// describes the format, and docs/guides/maintenance.md the banks.
package image

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/mad"
)

// Kind is what an image is for.
type Kind string

// The kinds: the management's software, and the firmware of the chips.
const (
	Software Kind = "software"
	Firmware Kind = "firmware"
)

// Kinds lists them.
var Kinds = []Kind{Software, Firmware}

// MaxPayload is what a bank holds.
const MaxPayload = 512 << 20

// Header describes an image.
type Header struct {
	Kind Kind `json:"kind" toml:"kind"`
	// Model is as --model takes it.
	Model string `json:"model" toml:"model"`
	// PSID, if set, limits firmware to the chips that have it.
	PSID    string    `json:"psid,omitempty" toml:"psid,omitempty"`
	Version string    `json:"version" toml:"version"`
	Build   int       `json:"build" toml:"build"`
	Date    time.Time `json:"date" toml:"date"`
	// Size is that of the payload.
	Size int64 `json:"size" toml:"size"`
}

// factory returns what a new switch runs: the releases in the one public
// transcript, which scripts written for the real switch expect.
func factory(kind Kind) Header {
	date := time.Date(2007, 10, 9, 11, 46, 0, 0, time.UTC)
	if kind == Firmware {
		return Header{Kind: kind, Version: "1.0.0", Date: date}
	}
	return Header{Kind: kind, Version: "3.4.5", Build: 467, Date: date}
}

var (
	versionPattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._+-]{0,31}$`)
	psidPattern    = regexp.MustCompile(`^[A-Za-z0-9_-]{0,16}$`)
	numberPattern  = regexp.MustCompile(`\d+`)
)

// Check refuses a header that no image may have.
func (h Header) Check() error {
	_, badModel := chassis.ParseModel(h.Model)
	_, badFirmware := mad.ParseFirmware(h.Version)
	switch {
	case !slices.Contains(Kinds, h.Kind):
		return fmt.Errorf("the kind %.40q is neither software nor firmware", h.Kind)
	case badModel != nil:
		return badModel
	case h.Kind == Firmware && badFirmware != nil:
		return badFirmware
	case !versionPattern.MatchString(h.Version):
		return fmt.Errorf("%.40q is no version: write up to 32 letters, digits, dots and dashes, as in 3.5.0", h.Version)
	case h.Kind == Software && h.PSID != "":
		return errors.New("only firmware has a PSID")
	case !psidPattern.MatchString(h.PSID):
		return fmt.Errorf("%.40q is no PSID: write up to 16 letters, digits, dashes and underscores", h.PSID)
	case h.Build < 0 || h.Build >= 1<<31:
		return fmt.Errorf("the build id %d is not from 0 to %d", h.Build, 1<<31-1)
	case h.Date.UTC().Year() < 1970 || h.Date.UTC().Year() > 9999:
		return errors.New("the date is not from 1970 to 9999")
	case h.Size < 0:
		return errors.New("the size is negative")
	case h.Size > MaxPayload:
		return fmt.Errorf("the payload is too large: it has %d bytes, and a bank holds %d MiB", h.Size, MaxPayload>>20)
	default:
		return nil
	}
}

// Fits refuses an image of another kind or for another model. One for an SDR model also fits its DDR twin.
func (h Header) Fits(kind Kind, model chassis.Model) error {
	switch made, _ := chassis.ParseModel(h.Model); {
	case h.Kind != kind:
		return fmt.Errorf("wrong kind: it is a %s image, not %s", h.Kind, kind)
	case model.Number == 0:
		return fmt.Errorf("wrong model: it is for the %v, and this switch is no ISR", made)
	case made.Number != model.Number || made.DDR && !model.DDR:
		return fmt.Errorf("wrong model: it is for the %v, and this switch is an %v", made, model)
	default:
		return nil
	}
}

// compare orders releases by the numbers in their versions, then by build and date.
func compare(a, b Header) int {
	numbers := func(version string) (all []int) {
		release, _, _ := strings.Cut(version, "-")
		for _, digits := range numberPattern.FindAllString(release, -1) {
			n, _ := strconv.Atoi(digits) // one too large counts as the largest
			all = append(all, n)
		}
		return all
	}
	// 3.5.0-rc1 comes before 3.5.0.
	suffixes := func(h Header) int { return min(strings.Count(h.Version, "-"), 1) }
	return cmp.Or(slices.Compare(numbers(a.Version), numbers(b.Version)), suffixes(b)-suffixes(a),
		cmp.Compare(a.Build, b.Build), a.Date.Compare(b.Date))
}

// Flash returns what a chip reports once it has this firmware.
func (h Header) Flash() mad.Flash {
	version, _ := mad.ParseFirmware(h.Version) // Check has seen it
	return mad.Flash{Version: version, Build: uint32(h.Build), Date: h.Date.UTC()}
}
