package assets

import _ "embed" // for the directives below

// SystemdUnit is the template of the daemon's unit on Linux.
//
//go:embed services/systemd.service
var SystemdUnit string

// LaunchdAgent is the template of the daemon's property list on macOS.
//
//go:embed services/launchd.plist
var LaunchdAgent string
