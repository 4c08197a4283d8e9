package assets

import _ "embed" // for the directive below

// PiBridge is the extension through which Pi runs `jig hook pi`. It lacks only
// the constant that holds its settings.
//
//go:embed pi/bridge.js
var PiBridge string
