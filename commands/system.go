package commands

import (
	"fmt"
	"io"
	"strings"
	"time"

	"isrsh/internal/config/clock"
	"isrsh/internal/device"
	"isrsh/internal/ib/chassis"
	"isrsh/internal/ib/mad"
	"isrsh/internal/ib/view"
	"isrsh/internal/inspect/diag"
	"isrsh/internal/update"
	"isrsh/shell"
)

func systemCommands() []*shell.Command {
	return list(
		public("version show", "Show the version of the switch's software", showVersion).from(attested),
		public("module-firmware show", "Show each chip of this switch with its GUID and firmware", showModuleFirmware).from(attested),
		public("firmware-version show", "Show the firmware version of the chip that management sits on", showFirmwareVersion),
		public("remote show", "Show where the switch listens for remote users", showRemote),
		public("clock show", "Show the switch's date and time", func(c call) (shell.Result, error) {
			now := c.Device.Clock.Now().Truncate(time.Second)
			return say(map[string]any{"time": now}, "%s", now.Format(time.UnixDate)), nil
		}),
	)
}

func clockCommands() []*shell.Command {
	when := shell.Arg{Name: "MMDDhhmmYYYY", Help: "Month, day, hour, minute and year", Parse: func(text string) (any, error) {
		t, err := time.Parse("010215042006", text)
		if err != nil || t.Year() < 1970 || t.Year() > 2199 {
			return nil, fmt.Errorf("%.40q is no time from 1970 to 2199: write MMDDhhmmYYYY, as in 123123592030", text)
		}
		return t, nil
	}}
	return list(action("clock set MMDDhhmmYYYY", "Set the switch's clock; the host's is left alone", func(c call) (shell.Result, error) {
		return nil, c.Device.SetClock(clock.InZone(shell.Value[time.Time](c.Call, when.Name), c.Device.Clock.Zone()), c.User.Name)
	}, when).from(recalled))
}

func showVersion(c call) (shell.Result, error) {
	model, software := c.Device.Identity().Model, c.Device.Updater.Software()
	family := "ISR"
	if model.Number != 0 {
		family = fmt.Sprintf("ISR %d", model.Number)
	}
	return show(struct {
		Model string `json:"model"`
		update.Software
	}{model.String(), software}, func(w io.Writer) {
		fmt.Fprintf(w, "%s version: %s\n        date:    %s\n        build Id:%d\n\n", family, software.Version, software.Date, software.Build)
	}), nil
}

type chip struct {
	Role     chassis.Role `json:"role,omitempty"`
	Slot     int          `json:"slot,omitempty"`
	Board    string       `json:"board,omitempty"`
	Chip     int          `json:"chip,omitempty"`
	GUID     mad.GUID     `json:"guid"`
	LID      uint16       `json:"lid"`
	Firmware string       `json:"firmware"`
}

func (c call) chip(f view.Fabric, node int) chip {
	place, _ := f.Layout.Place(node)
	described := &f.Graph.Nodes[node]
	return chip{place.Role, place.Slot, place.Board, place.Chip, described.GUID, described.LID(),
		diag.Firmware(c.Context(), c.Device.Client, described.LID())}
}

// showModuleFirmware keeps to what switch-map scripts parse: only a board's line
// starts with Line or Spine, and only a chip's with a digit.
func showModuleFirmware(c call) (shell.Result, error) {
	f, err := c.fabric()
	if err != nil {
		return nil, err
	}
	self, chips := c.chip(f, f.Home), []chip{}
	gid := mad.NewGID(f.Subnet.Info(f.Subnet.Self).Prefix, f.Graph.Port(f.Subnet.Self).GUID)
	if place, placed := f.Layout.Place(f.Home); placed {
		for _, node := range place.Chassis.Chips {
			chips = append(chips, c.chip(f, node))
		}
	}
	return show(map[string]any{"self": self, "gid": gid, "chips": chips}, func(w io.Writer) {
		fmt.Fprintf(w, "Anafa self address: lid %d firmware %s gid 0x%x\n", self.LID, self.Firmware, gid[:])
		for i, each := range chips {
			if i == 0 || each.Role != chips[i-1].Role || each.Slot != chips[i-1].Slot {
				fmt.Fprintf(w, "%s %d (%s)\n", each.Role, each.Slot, each.Board)
			}
			fmt.Fprintf(w, "%d   %016x lid %d firmware %s\n", each.Chip, uint64(each.GUID), each.LID, each.Firmware)
		}
	}), nil
}

func showFirmwareVersion(c call) (shell.Result, error) {
	f, err := c.fabric()
	if err != nil {
		return nil, err
	}
	self := c.chip(f, f.Home)
	return record("firmware info is:", []field{{"chip guid", "guid", self.GUID}, {"firmware version", "firmware", self.Firmware}}), nil
}

func showRemote(c call) (shell.Result, error) {
	var fields []field
	for _, kind := range device.ListenerKinds {
		addresses := strings.Join(c.Device.Listeners.Of(kind), ", ")
		if addresses == "" {
			addresses = "off"
		}
		fields = append(fields, field{kind, kind, addresses})
	}
	return record("remote access info is:", fields), nil
}
