package settings

import (
	"errors"
	"regexp"
	"strings"

	"isrsh/internal/config"
	"isrsh/internal/ib/mad"
)

// A system name goes into the prompt, whose end scripts look for.
var systemNamePattern = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]*$`)

// The names of the switch and of the nodes in its fabric.
var (
	SystemName = config.NewSetting(
		config.Decl{Key: "names.system-name", Scope: config.Own, Mode: "names", Noun: "system-name", Help: "The name of this switch, which the prompt shows"},
		config.Text("NAME", 63, func(name string) error {
			if !systemNamePattern.MatchString(name) {
				return errors.New("a system name starts with a letter or digit, and holds only those, dots, dashes and underscores")
			}
			return nil
		}))

	NodeNames = config.NewTable(config.Decl{Key: "names.nodes", Scope: config.Fabric, Mode: "names", Spell: func(guid, name string) []string {
		return []string{"node-name", "set", guid, name}
	}},
		config.GUID(), config.Text("NAME", mad.DescriptionSize, checkNodeName))
)

// NodesByName finds the nodes that have been given a name.
var NodesByName = NodeNames.By(func(_ mad.GUID, name string) string { return name })

func checkNodeName(name string) error {
	_, notGUID := mad.ParseGUID(name)
	switch {
	case strings.Trim(name, "0123456789") == "" || notGUID == nil:
		return errors.New("that name would be taken for a LID or a GUID")
	case strings.Contains(name, `"`):
		return errors.New("a name cannot hold a double quote, since a node-name map cannot")
	default:
		return nil
	}
}
