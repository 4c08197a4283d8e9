// Command jig runs many coding agents from one terminal screen.
package main

import (
	"os"

	"jig/app/cli"
)

func main() { os.Exit(cli.Main(os.Args)) }
