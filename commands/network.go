package commands

import (
	"cmp"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/emulator/modules"
	"isrsh/shell"
)

var (
	addressArg = shapeArg(settings.Address.Shape(), false)
	maskArg    = shell.Arg{Name: "MASK", Help: "A netmask, such as 255.255.255.0", Parse: func(text string) (any, error) {
		_, err := settings.ParseMask(text)
		return text, err
	}}
)

func (c call) addressAndMask() string { return c.text("IP") + " " + c.text("MASK") }

func orNotSet(address netip.Addr) string {
	if !address.IsValid() {
		return "not set"
	}
	return address.String()
}

func interfaceCommands(i settings.Interface) []*shell.Command {
	address, broadcast := "ip-address-"+i.Name, "broadcast-"+i.Name
	showAll := func(c call) (shell.Result, error) {
		now := c.Device.Config.Config()
		own, mask, last := i.Address.Get(now), "not set", i.Broadcast.Get(now)
		if own.IsValid() {
			mask, last = settings.Mask(own), cmp.Or(last, settings.LastAddress(own))
		}
		return record(i.Name+" interface info is:", []field{
			{"ip address", "address", orNotSet(own.Addr())}, {"ip mask", "mask", mask}, {"broadcast", "broadcast", orNotSet(last)},
			{"default gateway", "gateway", orNotSet(i.Gateway.Get(now))},
		}), nil
	}
	return list(
		setting(address+" set IP MASK", "Set the interface's address; the host's is left alone", func(c call) (shell.Result, error) {
			edit, err := i.Address.Edit("", c.addressAndMask())
			if err != nil {
				return nil, err
			}
			return nil, c.change(edit)
		}, addressArg, maskArg).from(recalled),
		setting(address+" delete", "Take the address away", unset(i.Address.Decl)),
		public(address+" show", "Show the interface's addresses", showAll).from(recalled),
		setting(broadcast+" set IP", "Set the broadcast address; by default it is the subnet's last", setWithin(i, i.Broadcast), addressArg).from(recalled),
		setting(broadcast+" delete", "Go back to the subnet's last address", unset(i.Broadcast.Decl)),
		public(broadcast+" show", "Show the interface's addresses", showAll).hidden(),
	)
}

func unset(d *config.Decl) handler {
	return func(c call) (shell.Result, error) { return nil, c.change(config.Edit{Decl: d}) }
}

// setWithin sets an address that belongs in the interface's subnet. In a candidate the subnet may yet follow.
func setWithin(i settings.Interface, which config.Setting[netip.Addr]) handler {
	return func(c call) (shell.Result, error) {
		edit, err := which.Edit("", c.text("IP"))
		if err != nil {
			return nil, err
		}
		alone := config.Config{}.With(config.Edit{Decl: i.Address.Decl, Value: c.config().Text(i.Address.Decl)}, edit)
		if err := i.Misfit(alone); err != nil && c.candidate == nil {
			return nil, err
		}
		return nil, c.change(edit)
	}
}

func gatewayCommands() (commands []*shell.Command) {
	for _, i := range settings.Interfaces {
		commands = append(commands, list(
			setting("default-gw "+i.Name+" set IP", "Set the interface's gateway; the host's is left alone", setWithin(i, i.Gateway), addressArg).from(recalled),
			setting("default-gw "+i.Name+" delete", "Take the gateway away", unset(i.Gateway.Decl)),
		)...)
	}
	return append(commands, public("default-gw show", "Show the gateways", func(c call) (shell.Result, error) {
		var fields []field
		for _, i := range settings.Interfaces {
			fields = append(fields, field{i.Name, i.Name, orNotSet(i.Gateway.Get(c.Device.Config.Config()))})
		}
		return record("default gateway info is:", fields), nil
	}).Command)
}

func routerAddressCommands() []*shell.Command {
	module := shell.Arg{Name: "MODULE", Help: "A router module, such as R12.1"}
	return list(
		setting("ip-address-router set MODULE IP MASK", "Set the management address of a router module", func(c call) (shell.Result, error) {
			name, err := c.routerModule()
			if err != nil {
				return nil, err
			}
			edit, err := settings.RouterAddresses.Edit(name, c.addressAndMask())
			if err != nil {
				return nil, err
			}
			return nil, c.change(edit)
		}, module, addressArg, maskArg),
		setting("ip-address-router delete MODULE", "Take a router module's address away", func(c call) (shell.Result, error) {
			name, err := c.routerModule()
			if _, has := settings.RouterAddresses.Get(c.config(), name); !has {
				return nil, cmp.Or(err, fmt.Errorf("%s has no address", name))
			}
			return nil, c.change(settings.RouterAddresses.Delete(name))
		}, module),
		public("ip-address-router show", "Show the router modules' addresses", func(c call) (shell.Result, error) {
			type row struct {
				Module  string     `json:"module"`
				Address netip.Addr `json:"address"`
				Mask    string     `json:"mask"`
			}
			var rows []row
			for name, p := range settings.RouterAddresses.All(c.Device.Config.Config()) {
				rows = append(rows, row{name, p.Addr(), settings.Mask(p)})
			}
			return table(rows, "Module\tAddress\tMask", "No router module has an address.", func(r row) []any { return []any{r.Module, r.Address, r.Mask} }), nil
		}),
	)
}

func timeCommands() []*shell.Command {
	return slices.Concat(list(setting("server delete", "Forget the time server", unset(settings.TimeServer.Decl))),
		withoutNoun("ntp", list(public("ntp show", "Show the time server and the time zone", func(c call) (shell.Result, error) {
			return record("ntp info is:", settingFields(c.Device.Config.Config(), "ntp")), nil
		}))))
}

var routerSlot = regexp.MustCompile(`^R([1-9]|1[0-2])\.[1-3]$`)

// routerModule takes a slot that is empty too, so that a configuration can go before its hardware.
func (c call) routerModule() (string, error) {
	if name := strings.ToUpper(c.text("MODULE")); routerSlot.MatchString(name) {
		return name, nil
	}
	inventory, err := c.Device.Chassis.Inventory(c.Context())
	if err != nil {
		return "", err
	}
	module, err := inventory.Find(c.text("MODULE"))
	if err == nil && module.Kind != modules.Router {
		err = fmt.Errorf("%v is no router module", module)
	}
	return module.Name, err
}
