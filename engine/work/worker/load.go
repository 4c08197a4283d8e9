package worker

import (
	"path/filepath"

	"jig/engine/sys/proc"
	"jig/models"
)

// Loads measures the processes of each worker that has any, by its id. It reads
// a file for every process on the machine, so it is for a screen that shows the result.
func (m *Manager) Loads() (map[string]models.Load, error) {
	table, err := proc.ReadTable()
	if err != nil {
		return nil, err
	}
	keepers := map[int]string{}
	for _, siblings := range table {
		for _, p := range siblings {
			if argv := proc.Arguments(p.Pid); isKeeper(argv) && filepath.Dir(argv[2]) == m.Dirs.Events() {
				keepers[p.Pid] = Folder(argv[2]).ID()
			}
		}
	}
	loads := map[string]models.Load{}
	var add func(p proc.Entry, id string)
	add = func(p proc.Entry, id string) {
		loads[id] = models.Load{Memory: loads[id].Memory + proc.OwnMemory(p.Pid), CPU: loads[id].CPU + p.CPU}
		for _, child := range table[p.Pid] {
			if keepers[child.Pid] == "" { // a worker that this one has spawned counts by itself
				add(child, id)
			}
		}
	}
	for _, siblings := range table {
		for _, p := range siblings {
			if id := keepers[p.Pid]; id != "" {
				add(p, id)
			}
		}
	}
	return loads, nil
}
