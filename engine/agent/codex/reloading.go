package codex

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"jig/engine/agent"
)

// envChecked holds when a worker's instructions were checked for secrets, in nanoseconds since 1970.
const envChecked = "JIG_CODEX_CHECKED"

// Bare implements agent.Loading. It holds only for a worker, since Launch has dealt with what it loads at the start.
func (Agent) Bare(_ string, getenv func(string) string) bool { return getenv(envChecked) != "" }

// Loads implements agent.Loading. Codex reads the user's instructions and the
// skills again at each prompt. Launch has seen to those that have not changed.
func (Agent) Loads(report agent.Report, home string, getenv func(string) string) agent.Loaded {
	nanos, _ := strconv.ParseInt(getenv(envChecked), 10, 64)
	changed := func(stat func(string) (os.FileInfo, error), path string) bool {
		info, err := stat(path)
		return err == nil && info.ModTime().After(time.Unix(0, nanos)) && info.ModTime().Before(time.Now())
	}
	own := codexHome(home, getenv)
	global := globalDoc(own)
	loaded := agent.Loaded{Files: map[string]string{global: unavoidable(global).text}, Heard: true}
	for _, skills := range agent.Resolve(home, report.Call.Cwd, filepath.Join(own, "skills"), "~/.agents/skills", ".agents/skills", ".codex/skills") {
		for _, folder := range agent.Entries(skills) {
			file := filepath.Join(folder, "SKILL.md")
			if !changed(os.Stat, file) && !changed(os.Lstat, folder) {
				continue
			}
			text := readText(file)
			if !strings.Contains(report.Prompt, "$") { // which loads a whole skill
				text, _, _ = strings.Cut(text, "\n---")
			}
			loaded.Files[file] = text
		}
	}
	return loaded
}
