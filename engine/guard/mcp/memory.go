package mcp

import (
	"runtime/debug"
	"time"
)

// largeResult is the size from which memory counts for more than the collector's time.
const largeResult = 4 << 20

// saveMemory has each dead copy of a large result collected at once, until done.
// The system then gets the memory back, since this process lasts as long as its agent.
func saveMemory(size int) (done func()) {
	if size < largeResult {
		return func() {}
	}
	debug.SetGCPercent(10)
	return func() {
		time.AfterFunc(time.Second, func() { // by when the caller has let go of it
			debug.SetGCPercent(100)
			debug.FreeOSMemory()
		})
	}
}
