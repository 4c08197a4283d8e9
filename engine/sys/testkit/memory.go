package testkit

import (
	"runtime"
	"runtime/debug"
	"slices"
)

// Allocated returns how many bytes are allocated while work runs, by any
// goroutine. So it is not for a parallel test.
func Allocated(work func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}

// Racing reports whether this test has the race detector.
func Racing() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
