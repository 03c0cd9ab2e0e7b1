package commands

import (
	"errors"
	"fmt"
	"strings"

	"isrsh/internal/config"
	"isrsh/internal/config/settings"
	"isrsh/internal/event"
	"isrsh/internal/snmp"
	"isrsh/shell"
)

// namesIn offers the indexes of a table to Tab.
func namesIn[V any](t config.Table[string, V]) func(*shell.Session, string) []string {
	return func(s *shell.Session, _ string) (names []string) {
		for name := range t.All(s.Data.(*login).Device.Config.Config()) {
			names = append(names, name)
		}
		return names
	}
}

func protocolArg(name string) shell.Arg {
	shape := settings.SNMPUsers.Parts[strings.ToLower(name)]
	arg := shapeArg(shape, false)
	arg.Name, arg.Values = name, func(*shell.Session, string) []string { return shape.Choices }
	return arg
}

func snmpCommands() []*shell.Command {
	user := shapeArg(settings.UserName.Shape(), false)
	user.Help, user.Values = "An SNMPv3 user", namesIn(settings.SNMPUsers)
	address := shapeArg(settings.ManagerAddress.Shape(), false)
	address.Name, address.Help, address.Values = "ADDRESS", "HOST[:PORT]; the port is 162 unless given", namesIn(settings.TrapManagers)
	community := shapeArg(settings.CommunityName.Shape(), true)
	community.Help = "The community for this manager, in place of the switch's"
	return list(
		public("snmp show", "Show the SNMP settings, the engine id, the managers, and what was sent, received and refused", showSNMP),
		setting("user add USER auth HASH AUTH-KEY [priv CIPHER PRIV-KEY]", "Add an SNMPv3 user, or give one new keys", addSNMPUser, user,
			protocolArg("HASH"), shell.Arg{Name: "AUTH-KEY", Help: "The pass phrase that signs, of 8 characters or more", Secret: true},
			protocolArg("CIPHER"), shell.Arg{Name: "PRIV-KEY", Help: "The pass phrase that encrypts, of 8 characters or more", Secret: true}),
		setting("user delete USER", "Remove an SNMPv3 user", deleteSNMPUser, user),
		setting("manager add ADDRESS [v1|v2c|v3] [(community NAME|user USER)] [inform]", "Send events to a manager, as v2c traps unless told otherwise",
			addTrapManager, address, community, user),
		setting("manager set ADDRESS community NAME", "Give a manager a community of its own", setManagerCommunity, address, community),
		setting("manager delete ADDRESS", "Stop sending to a manager", deleteTrapManager, address),
		action("trap test", "Send a test notification to every manager", testTrap),
	)
}

func addSNMPUser(c call) (shell.Result, error) {
	edit, err := settings.SNMPUsers.Set(c.text("USER"),
		snmp.Keys{Hash: c.text("HASH"), AuthKey: c.text("AUTH-KEY"), Cipher: c.text("CIPHER"), PrivKey: c.text("PRIV-KEY")})
	if err != nil {
		return nil, err
	}
	return nil, c.change(edit)
}

func deleteSNMPUser(c call) (shell.Result, error) {
	user := c.text("USER")
	if _, found := settings.SNMPUsers.Get(c.config(), user); !found {
		return nil, fmt.Errorf("there is no SNMPv3 user %q", user)
	}
	var needing []string
	for address, how := range settings.TrapManagers.All(c.config()) {
		if how.User == user {
			needing = append(needing, address)
		}
	}
	if needing != nil {
		return nil, fmt.Errorf("%s is the user for %s; delete that manager first", user, strings.Join(needing, ", "))
	}
	return nil, c.change(settings.SNMPUsers.Delete(user))
}

func addTrapManager(c call) (shell.Result, error) {
	address := c.text("ADDRESS")
	how := settings.TrapManager{Version: c.Choice(settings.TrapVersions...), User: c.text("USER"), Inform: c.Has("inform")}
	switch {
	case how.Version == "" && how.User != "":
		how.Version = "v3"
	case how.Version == "":
		how.Version = "v2c"
	}
	manager, err := settings.TrapManagers.Set(address, how)
	community := settings.ManagerCommunities.Delete(address)
	if err == nil && c.Has("NAME") {
		community, err = settings.ManagerCommunities.Set(address, c.text("NAME"))
	}
	if err != nil {
		return nil, err
	}
	return nil, c.change(manager, community)
}

// trapManager returns how notifications go to ADDRESS, if they do.
func (c call) trapManager() (settings.TrapManager, error) {
	how, found := settings.TrapManagers.Get(c.config(), c.text("ADDRESS"))
	if !found {
		return how, fmt.Errorf("there is no manager %s; snmp show lists them", c.text("ADDRESS"))
	}
	return how, nil
}

func setManagerCommunity(c call) (shell.Result, error) {
	how, err := c.trapManager()
	if err != nil {
		return nil, err
	}
	if how.User != "" {
		return nil, errors.New("v3 has a user, and no community")
	}
	edit, err := settings.ManagerCommunities.Set(c.text("ADDRESS"), c.text("NAME"))
	if err != nil {
		return nil, err
	}
	return nil, c.change(edit)
}

func deleteTrapManager(c call) (shell.Result, error) {
	if _, err := c.trapManager(); err != nil {
		return nil, err
	}
	return nil, c.change(settings.TrapManagers.Delete(c.text("ADDRESS")), settings.ManagerCommunities.Delete(c.text("ADDRESS")))
}

func testTrap(c call) (shell.Result, error) {
	managers := len(c.Device.SNMP.Sender.Managers())
	if managers == 0 {
		return nil, errors.New("there is no manager to send to; manager add names one")
	}
	c.Device.Events.Add(event.TestTrap, "a test by "+c.User.String())
	return say(map[string]int{"managers": managers}, "A test is on its way to %s; snmp show tells how it fared.", count(managers, "manager")), nil
}
