package settings

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"isrsh/internal/config"
	"isrsh/internal/snmp"
)

// TrapManager says how notifications go to one manager.
type TrapManager struct {
	// Version is v1, v2c or v3, and only v3 has a User.
	Version, User string
	Inform        bool
}

// String gives the words that follow the address in "manager add".
func (m TrapManager) String() string {
	words := m.Version
	if m.User != "" {
		words += " user " + m.User
	}
	if m.Inform {
		words += " inform"
	}
	return words
}

// TrapVersions are those of a TrapManager.
var TrapVersions = []string{"v1", "v2c", "v3"}

func parseTrapManager(text string) (m TrapManager, err error) {
	m.Version, text, _ = strings.Cut(text, " ")
	if rest, named := strings.CutPrefix(text, "user "); named {
		m.User, text, _ = strings.Cut(rest, " ")
		_, err = UserName.Parse(m.User)
	}
	switch m.Inform = text == "inform"; {
	case !slices.Contains(TrapVersions, m.Version) || text != "" && !m.Inform:
		return m, errors.New(`write v1, v2c or "v3 user NAME", and perhaps inform`)
	case m.Version == "v3" && m.User == "":
		return m, errors.New("v3 needs a user: add user NAME")
	case m.Version != "v3" && m.User != "":
		return m, fmt.Errorf("%s has a community, and only v3 a user", m.Version)
	case m.Version == "v1" && m.Inform:
		return m, errors.New("v1 has no informs: give v2c or v3")
	}
	return m, err
}

var snmpKeys = config.Kind[snmp.Keys]{
	Format: func(k snmp.Keys) string { return fmt.Sprintf("%q %q %q %q", k.Hash, k.AuthKey, k.Cipher, k.PrivKey) },
	Parse: func(text string) (k snmp.Keys, err error) {
		if _, err := fmt.Sscanf(text, "%q %q %q %q", &k.Hash, &k.AuthKey, &k.Cipher, &k.PrivKey); err != nil {
			return k, errors.New("write the hash, its key, the cipher and its key, each in double quotes")
		}
		return k, k.Check()
	},
}

// optionalText is text that "" takes away.
func optionalText() config.Kind[string] {
	kind := config.Text("TEXT", 255, nil)
	parse := kind.Parse
	kind.Range += `; "" for none`
	kind.Parse = func(text string) (string, error) {
		if text == "" {
			return "", nil
		}
		return parse(text)
	}
	return kind
}

func snmpSetting(noun, initial, help string) config.Decl {
	return config.Decl{Key: "snmp." + strings.ReplaceAll(noun, " ", "-"), Scope: config.Own, Mode: "snmp", Noun: noun, Label: noun, Default: initial, Help: help}
}

// The kinds of SNMP's names. gosnmp garbles a community of over 127 bytes.
var (
	CommunityName  = config.Text("NAME", 64, nil)
	ManagerAddress = Server(162)
)

// SNMP's settings.
var (
	Community = config.NewSetting(secret(snmpSetting("community", "public", "The community of v1 and v2c, at first public")), CommunityName)

	CommunityAccess = config.NewSetting(snmpSetting("community access", "enable", "Whether v1 and v2c messages are let in"), config.Toggle())

	Contact  = config.NewSetting(snmpSetting("contact", "", "Who looks after the switch: sysContact"), optionalText())
	Location = config.NewSetting(snmpSetting("location", "", "Where the switch stands: sysLocation"), optionalText())

	Heartbeat = config.NewSetting(snmpSetting("heartbeat", "0", "Seconds between traps that say the switch is alive; 0 for none"),
		config.Int("SECONDS", 0, 86400))

	SNMPUsers = config.NewTable(config.Decl{Key: "snmp.users", Scope: config.Own, Mode: "snmp", Secret: true, Spell: func(user, keys string) []string {
		return []string{"user", "add", user, "auth", keys}
	}, Parts: map[string]config.Shape{"hash": config.OneOf(snmp.Hashes...).Shape(), "cipher": config.OneOf(snmp.Ciphers...).Shape()}}, UserName, snmpKeys)

	TrapManagers = config.NewTable(config.Decl{Key: "snmp.managers", Scope: config.Own, Mode: "snmp", Spell: func(address, how string) []string {
		return append([]string{"manager", "add", address}, strings.Fields(how)...)
	}, Parts: map[string]config.Shape{"version": config.OneOf(TrapVersions...).Shape()}}, ManagerAddress, config.Kind[TrapManager]{Format: TrapManager.String, Parse: parseTrapManager})

	// ManagerCommunities is apart from TrapManagers so that those are no secret.
	ManagerCommunities = config.NewTable(config.Decl{Key: "snmp.manager-communities", Scope: config.Own, Mode: "snmp", Secret: true, Spell: func(address, name string) []string {
		return []string{"manager", "set", address, "community", name}
	}}, ManagerAddress, CommunityName)
)

// FactoryCommunity reports whether the community that everybody knows lets a message in.
func FactoryCommunity(c config.Config) bool {
	return CommunityAccess.Get(c) && Community.Get(c) == Community.Default
}

// SNMPCredentials returns a function that gives those in force. It keeps users from call to call, since their keys are costly.
func SNMPCredentials(current func() *config.Revision) func() snmp.Credentials {
	var mu sync.Mutex
	var of *config.Revision
	var known snmp.Credentials
	return func() snmp.Credentials {
		mu.Lock()
		defer mu.Unlock()
		if now := current(); now != of {
			of, known = now, snmp.Credentials{Users: map[string]*snmp.User{}}
			if CommunityAccess.Get(now.Config) {
				known.Community = Community.Get(now.Config)
			}
			for name, keys := range SNMPUsers.All(now.Config) {
				known.Users[name] = snmp.NewUser(name, keys)
			}
		}
		return known
	}
}

// StrayCommunities returns the edits that drop the communities of managers that are gone, or have a user instead.
func StrayCommunities(c config.Config) (edits []config.Edit) {
	for address := range ManagerCommunities.All(c) {
		if how, found := TrapManagers.Get(c, address); !found || how.User != "" {
			edits = append(edits, ManagerCommunities.Delete(address))
		}
	}
	return edits
}
