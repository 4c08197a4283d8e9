// Package soak runs 50 scripted workers against the built jig while its
// processes are killed and its disk fills, and ten more on hosts whose links break.
// It checks what must hold anyway, and needs Linux. For a longer run, or another order of events:
//
//	go test ./app/e2e/soak -v -timeout 0 -length 10m -seed 7
package soak
