package worker

import (
	"fmt"
	"path/filepath"
	"strings"

	"jig/engine/sys/fspath"
	"jig/engine/sys/proc"
	"jig/models"
)

// Checks have the ports after the last worker's, in a few blocks for each that can run at once.
const (
	firstCheckPort  = firstPort + portBlocks*portsEach
	checkPortBlocks = 16
)

// CheckEnvironment is what a worker in root would have, with a name and ports that are
// no worker's. slot tells apart the checks that run at once, and is at most 3.
func (m *Manager) CheckEnvironment(repo models.Repo, root string, slot int) []string {
	origin := models.Origin{Repo: repo, Name: fmt.Sprint("_check", slot)}
	origin.Worktree = root
	for block := range checkPortBlocks {
		if port := firstCheckPort + (slot*checkPortBlocks+block)*portsEach; unused(port) {
			origin.Port = port
			break
		}
	}
	l := &Log{Folder: FolderOf(m.Dirs, origin.Name)}
	l.Origin = &origin
	env := proc.Without(m.environment(l, nil), EnvID, "VIRTUAL_ENV")
	// With the main checkout's virtual environment active, `pytest` would load that checkout's code.
	var path []string
	for _, dir := range filepath.SplitList(proc.Getenv(env, "PATH")) {
		if fspath.Within(dir, repo.Checkout) && repo.Checkout != m.Dirs.Home {
			path = append(path, filepath.Join(root, strings.TrimPrefix(dir, repo.Checkout)))
		}
		path = append(path, dir)
	}
	return append(proc.Without(env, "PATH"), "PATH="+strings.Join(path, string(filepath.ListSeparator)))
}
