package ram

import (
	"fmt"
	"testing"

	"jig/engine/sys/testkit"
)

func machine(t *testing.T) (write func(file, format string, args ...any)) {
	root := t.TempDir()
	t.Setenv(StandIn, root)
	return func(file, format string, args ...any) { testkit.Write(t, root+file, fmt.Sprintf(format, args...)) }
}

const meminfo = "MemTotal: 10240000 kB\nMemFree: 1 kB\nMemAvailable: %d kB\n"

func TestAShortageLastsUntilWellOverTheReserveIsFree(t *testing.T) {
	write := machine(t)
	var g Gauge
	testkit.Equal(t, "with nothing to read", g.Shortage(0), "")
	for _, step := range []struct {
		free, promised int64
		short          bool
	}{{1100, 0, false}, {900, 0, true}, {1400, 0, true}, {1600, 0, false}, {1100, 0, false}, {1100, 300, true}, {1100, 0, false}} {
		write("/proc/meminfo", meminfo, step.free<<10)
		testkit.Equal(t, fmt.Sprint("short at ", step), g.Shortage(step.promised<<20) != "", step.short)
	}
}

func TestACgroupsLimitCountsAndItsCacheIsFree(t *testing.T) {
	for _, v := range []struct{ groups, dir, limit, usage, cache string }{
		{"0::/user/app", "/sys/fs/cgroup/user/", "memory.max", "memory.current", "inactive_file"},
		{"0::/", "/sys/fs/cgroup/", "memory.high", "memory.current", "active_file"},
		{"0::/", "/sys/fs/cgroup/", "memory.max", "memory.current", "slab_reclaimable"},
		{"5:cpu:/\n4:memory:/docker/1\n0::/", "/sys/fs/cgroup/memory/", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"},
	} {
		write := machine(t)
		write("/proc/meminfo", meminfo, 9000<<10)
		write("/proc/self/cgroup", "%s\n", v.groups)
		write("/sys/fs/cgroup/user/app/memory.max", "max\n")
		write(v.dir+v.limit, "%d\n", 1000<<20)
		write(v.dir+v.usage, "%d\n", 990<<20)
		var g Gauge
		testkit.Equal(t, "with no word of the cache", g.Shortage(0), "")
		write(v.dir+"memory.stat", "anon 1\n%s %d\n", v.cache, 500<<20)
		testkit.Equal(t, "full of cache", g.Shortage(0), "")
		write(v.dir+"memory.stat", "anon 1\n%s %d\n", v.cache, 20<<20)
		testkit.Equal(t, "full", g.Shortage(0), "memory is short (30 of 1000 MB free)")
	}
}

func TestWhatZFSCachesIsFreeAndAnEndlessLimitIsNone(t *testing.T) {
	write := machine(t)
	write("/proc/meminfo", meminfo, 200<<10)
	write("/proc/self/cgroup", "4:memory:/\n")
	write("/sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n")
	write("/sys/fs/cgroup/memory/memory.usage_in_bytes", "%d\n", 9990<<20)
	write("/sys/fs/cgroup/memory/memory.stat", "total_active_file 0\n")
	const arcstats = "name      type data\nc_min     4    %d\nsize      4    %d\ndata_size 4    1\n"
	var g Gauge
	write("/proc/spl/kstat/zfs/arcstats", arcstats, 300<<20, 5000<<20)
	testkit.Equal(t, "full of cache", g.Shortage(0), "")
	write("/proc/spl/kstat/zfs/arcstats", arcstats, 300<<20, 400<<20)
	testkit.Equal(t, "full", g.Shortage(0), "memory is short (300 of 10000 MB free)")
}
