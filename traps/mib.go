package traps

import (
	_ "embed" // for the template
	"strings"
	"sync"
	"text/template"

	"isrsh/internal/event"
	"isrsh/internal/snmp"
)

//go:embed mib.tmpl
var mibTemplate string

var genericNames = []string{"coldStart", "warmStart", "linkDown", "linkUp", "authenticationFailure", "egpNeighborLoss"}

// names has the OIDs that a receiver can name without reading any MIB.
var names = sync.OnceValue(func() map[string]string {
	known := map[string]string{}
	for i, name := range genericNames {
		known[snmp.GenericTrap.Sub(uint32(i+1)).String()] = name
	}
	for _, entry := range event.Catalogue() {
		known[snmp.Notifications.Sub(uint32(entry.ID)).String()] = notificationName(entry.Name)
	}
	for _, object := range snmp.Objects(snmp.EventGroup) {
		known[object.OID.Sub(0).String()] = object.Name
	}
	return known
})

// notificationName makes isrshLinkDown of link-down.
func notificationName(kind string) string {
	name := "isrsh"
	for word := range strings.SplitSeq(kind, "-") {
		name += strings.ToUpper(word[:1]) + word[1:]
	}
	return name
}

// MIB returns the module ISRSH-MIB, with a notification for each kind of event.
func MIB() string {
	var text strings.Builder
	err := template.Must(template.New("").Funcs(template.FuncMap{
		"notification": notificationName,
		"arc":          func(oid snmp.OID) uint32 { return oid[len(oid)-1] },
		"quoted":       func(text string) string { return `"` + strings.ReplaceAll(text, `"`, "'") + `"` },
	}).Parse(mibTemplate)).Execute(&text, map[string]any{
		"Kinds": event.Catalogue(),
		"Event": snmp.Objects(snmp.EventGroup), "Manager": snmp.Objects(snmp.ManagerGroup), "Alarm": snmp.Objects(snmp.AlarmEntry),
	})
	if err != nil {
		panic(err) // the template and its data are fixed, and a test runs them
	}
	return text.String()
}
