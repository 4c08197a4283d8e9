// Package soak runs 50 scripted workers against the built jig while its
// processes are killed and its disk fills, and checks what must hold anyway.
// It needs Linux. For a longer run, or another order of events:
//
//	go test ./app/e2e/soak -v -timeout 0 -length 10m -seed 7
package soak
