package clusterping

import "time"

// Settings are the command's flags.
type Settings struct {
	Pings, Size, Connections, Port int
	Timeout                        time.Duration
	// DatConf is the place of dat.conf on every host, or "" for the usual ones.
	DatConf string
	// RemoteShell is a program with its options. It gets a host and a command line, as ssh does.
	RemoteShell []string
	// ExecPath is this program on every host.
	ExecPath string
}
