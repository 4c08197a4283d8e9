package ram

import "golang.org/x/sys/unix"

// systemLevel goes by the free percentage that memory_pressure prints.
func systemLevel() (Level, bool) {
	percent, err := unix.SysctlUint32("kern.memorystatus_level")
	if err != nil {
		return Level{}, false
	}
	total, err := unix.SysctlUint64("hw.memsize")
	return Level{int64(total) / 100 * int64(percent), int64(total)}, err == nil
}
