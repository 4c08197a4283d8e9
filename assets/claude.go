package assets

import _ "embed" // for the directive below

// ClaudeMod is the mod through which Claude Code has jig clean what no hook can
// change. It lacks only the constant that holds its settings.
//
//go:embed claude/register.js
var ClaudeMod string
