package owner

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"jig/engine/sys/chars"
	"jig/engine/sys/fspath"
	"jig/engine/sys/proc"
	"jig/engine/sys/store"
	"jig/models"
)

// ForeignProcess says which of the processes the agent did not start, or returns "".
func (s *Session) ForeignProcess(ctx context.Context, target models.Signalled) string {
	ids := strconv.Itoa(target.Pid)
	switch {
	case target.PidFile != "":
		files, _ := filepath.Glob(target.PidFile)
		for _, file := range append(files, target.PidFile) {
			ids += " " + string(store.ReadSmall(file, 4<<10))
		}
	case target.Lookup != nil:
		// Without the program, or with nothing on the port, the command finds nothing either.
		found, _ := proc.Run(ctx, proc.Cmd{Argv: target.Lookup, Timeout: 5 * time.Second, Distrust: []string{s.Root}})
		if found.Code == proc.CodeTimeout {
			return "stops what is on a port, and " + target.Lookup[0] + " did not say what that is"
		}
		ids = found.Text()
	}
	for text := range strings.FieldsSeq(ids) {
		if pid, _ := strconv.Atoi(text); proc.Alive(pid) && (isAbove(pid, os.Getpid()) || !s.Started(pid)) {
			name := filepath.Base(append(proc.Arguments(pid), "")[0])
			return fmt.Sprintf("signals process %d (%s), which this agent did not start", pid, chars.Clip(name, 40))
		}
	}
	return ""
}

func isAbove(ancestor, pid int) bool {
	for _, one := range proc.Lineage(pid) {
		if one == ancestor {
			return true
		}
	}
	return false
}

// StartedBy is Session.Started for an agent that jig did not start, and so cannot
// keep orphans below. One of those counts if it was started in the agent's project.
func StartedBy(agent int, root string) func(pid int) bool {
	return func(pid int) bool {
		top := pid
		for argv, ancestor := range proc.Lineage(pid) {
			if ancestor == agent {
				return true
			}
			if ancestor == 1 || len(argv) > 0 && filepath.Base(argv[0]) == "systemd" {
				break
			}
			top = ancestor
		}
		// A terminal or an editor that was opened in the project is an orphan too, but its own session's leader.
		dir := proc.Getenv(proc.Environment(top), "PWD")
		return dir != "" && fspath.Within(fspath.Real(dir), fspath.Real(root)) && !proc.LeadsSession(top)
	}
}
