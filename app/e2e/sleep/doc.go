// Package sleep tests, in the built binary, how jig spares the machine.
package sleep
