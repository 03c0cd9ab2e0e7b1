package main

import "runtime/debug"

// release is in the source, so that a clone without tags and a source archive know it too.
const release = "1.0.0"

// version is the release, and the commit if the program was built in a checkout.
func version() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return release
	}
	var commit, modified string
	for _, setting := range info.Settings {
		switch {
		case setting.Key == "vcs.revision":
			commit = setting.Value[:min(12, len(setting.Value))]
		case setting.Key == "vcs.modified" && setting.Value == "true":
			modified = ", modified"
		}
	}
	if commit == "" {
		return release
	}
	return release + " (commit " + commit + modified + ")"
}
