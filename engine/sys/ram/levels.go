package ram

import (
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

// searchEvery paces the search for limits, which reads a few files for each cgroup above this process.
const searchEvery = 5 * time.Minute

// limit is a cgroup's.
type limit struct {
	dir   string
	bytes int64
	names cgroupNames
}

// cgroupNames are what one version of cgroups calls its files, and the lines of memory.stat that count cached files.
type cgroupNames struct {
	mount  string
	limits []string
	usage  string
	cache  []string
}

// levels returns the machine's level, and that of each cgroup with a limit.
func (g *Gauge) levels(root string) []Level {
	if level, ok := systemLevel(); ok && root == "" {
		return []Level{level}
	}
	info := read(root + "/proc/meminfo")
	var machine Level
	if free, ok := figure(info, "MemAvailable:"); ok {
		total, _ := figure(info, "MemTotal:")
		machine = Level{free<<10 + zfsCache(root), total << 10}
	}
	if time.Since(g.searched) > searchEvery {
		g.limits, g.searched = findLimits(root, machine.Total), time.Now()
	}
	levels := []Level{machine}
	for _, l := range g.limits {
		levels = append(levels, l.level())
	}
	return levels
}

// zfsCache returns the bytes that ZFS gives back when asked. They can be most of the machine's, and MemAvailable leaves them out.
func zfsCache(root string) int64 {
	// A line has a name, the type 4 and a number.
	stats := strings.ReplaceAll(read(root+"/proc/spl/kstat/zfs/arcstats"), " 4 ", " ")
	size, _ := figure(stats, "size")
	least, _ := figure(stats, "c_min")
	return max(size-least, 0)
}

// level counts cached files as free, as MemAvailable does. They are looked up only when they could matter.
func (l limit) level() Level {
	used, err := strconv.ParseInt(read(path.Join(l.dir, l.names.usage)), 10, 64)
	if err != nil {
		return Level{}
	}
	level := Level{l.bytes - used, l.bytes}
	if level.Free < l.bytes/2 {
		stat := read(path.Join(l.dir, "memory.stat"))
		if stat == "" { // all that is used may be cache
			return Level{}
		}
		for _, name := range l.names.cache {
			cached, _ := figure(stat, name)
			level.Free += cached
		}
	}
	return level
}

// findLimits returns those on this process that are less than the machine has.
func findLimits(root string, machine int64) (found []limit) {
	for line := range strings.SplitSeq(read(root+"/proc/self/cgroup"), "\n") {
		_, rest, _ := strings.Cut(line, ":")
		controllers, group, _ := strings.Cut(rest, ":")
		names := cgroupNames{"/sys/fs/cgroup", []string{"memory.max", "memory.high"}, "memory.current", []string{"inactive_file", "active_file", "slab_reclaimable"}}
		if slices.Contains(strings.Split(controllers, ","), "memory") {
			names = cgroupNames{"/sys/fs/cgroup/memory", []string{"memory.limit_in_bytes"}, "memory.usage_in_bytes", []string{"total_inactive_file", "total_active_file"}}
		} else if controllers != "" {
			continue
		}
		// In a container the mount may be the group itself, so the search goes on past folders that are missing.
		for more := path.IsAbs(group); more; group, more = path.Dir(group), group != "/" {
			l := limit{path.Join(root+names.mount, group), machine, names}
			for _, file := range names.limits {
				if bytes, err := strconv.ParseInt(read(path.Join(l.dir, file)), 10, 64); err == nil {
					l.bytes = min(l.bytes, bytes)
				}
			}
			if l.bytes < machine {
				found = append(found, l)
			}
		}
	}
	return found
}

func read(file string) string {
	text, _ := os.ReadFile(file) // what cannot be read sets no limit
	return strings.TrimSpace(string(text))
}

// figure returns the number after a name.
func figure(text, name string) (n int64, ok bool) {
	words := strings.Fields(text)
	at := slices.Index(words, name)
	if at < 0 || at+1 == len(words) {
		return 0, false
	}
	n, err := strconv.ParseInt(words[at+1], 10, 64)
	return n, err == nil
}
