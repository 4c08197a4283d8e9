package assets

import "embed"

// Panel is the example that `jig panel new` writes, under panel/.
//
//go:embed panel
var Panel embed.FS
