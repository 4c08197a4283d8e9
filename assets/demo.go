package assets

import "embed"

// DemoTickets holds the tickets of `jig demo`, under demo/tickets/.
//
//go:embed demo/tickets
var DemoTickets embed.FS
