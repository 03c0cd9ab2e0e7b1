package commands

import "strings"

// keywordGroups sorts the first words of the two top modes for a question mark. One that is in no group gets a line of its own.
var keywordGroups = map[string][]string{
	"Access":  strings.Fields("account password remote security ssh-key users"),
	"Fabric":  strings.Fields("adaptive-routing ha node-name non-compute partition ports qos rack routing sl2vl sm-info sm-list spines vlarb"),
	"Health":  strings.Fields("alarm alarms counters event events pm report retention threshold waiver"),
	"Network": strings.Fields("default-gw ftp ip-address-fast ip-address-local ip-address-router ntp snmp syslog"),
	"Service": strings.Fields("exportCONF exportLogs factory-default image images importCONF reload revisions running-config setup tasks update"),
	"Session": strings.Fields("disable end exit help history terminal"),
	"Switch":  strings.Fields("clock fans firmware-version front module module-firmware modules power smb smb-state system-name temperature version"),
}
