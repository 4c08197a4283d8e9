package codex

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"jig/engine/agent"
	"jig/engine/sys/chars"
	"jig/engine/sys/fspath"
	"jig/models"
)

// envChecked holds a worker's checked as JSON.
const envChecked = "JIG_CODEX_CHECKED"

// These bound the search of one folder for skills, as Codex bounds its own.
const maxSkillDepth, maxSkillFolders = 6, 2000

// checked tells a worker's hooks what Launch has searched for secrets, and when.
type checked struct {
	At        time.Time `json:"at"`
	ModelFile string    `json:"modelFile,omitempty"`
	DocNames  []string  `json:"docNames,omitempty"`
	// DocBytes is 0 if Codex loads no instructions of the project's.
	DocBytes int `json:"docBytes"`
	// Off holds the real paths of the skills that Codex does not load.
	Off []string `json:"off,omitempty"`
}

func readChecked(getenv func(string) string) (c checked) {
	_ = json.Unmarshal([]byte(getenv(envChecked)), &c) // outside a worker there is none
	return c
}

// Bare implements agent.Loading. It holds only for a worker, since Launch has dealt with what it loads at the start.
func (Agent) Bare(_ string, getenv func(string) string) bool { return !readChecked(getenv).At.IsZero() }

// Reloads implements agent.Reloading.
func (Agent) Reloads(report agent.Report, getenv func(string) string) map[string]string {
	begins := report.Kind == agent.SessionBegan
	if !begins && (report.Call.Tool != models.ToolSubagent || !strings.HasSuffix(report.Tool, "spawn_agent")) {
		return nil
	}
	c := readChecked(getenv)
	doc, text := projectDoc(report.Call.Cwd, c.DocNames, c.DocBytes)
	files := map[string]string{filepath.Join(report.Call.Cwd, doc): text}
	if begins { // a subagent gets its parent's copy
		files[c.ModelFile] = unavoidable(c.ModelFile).text
	}
	return files
}

var skillName = chars.Pattern(`(?m)^name:[ \t"']*([\w-]*)`)

// Loads implements agent.Loading. At each prompt Codex reads the user's instructions
// and the skills' summaries again, and the whole of a skill that is named with $.
func (Agent) Loads(report agent.Report, home string, getenv func(string) string) agent.Loaded {
	own := codexHome(home, getenv)
	global := globalDoc(own)
	loaded := agent.Loaded{Files: map[string]string{global: unavoidable(global).text}, Named: map[string]string{}, Heard: true}
	roots := agent.Resolve(home, report.Call.Cwd, filepath.Join(own, "skills"), "~/.agents/skills", "/etc/codex/skills", ".agents/skills", ".codex/skills")
	c := readChecked(getenv)
	for _, root := range append(roots, pluginFolders(own)...) {
		for _, file := range c.changedSkills(root) {
			text := readText(file)
			summary, _, _ := strings.Cut(text, "\n---")
			loaded.Files[file] = summary
			if namesSkill(report.Prompt, file, summary) {
				loaded.Named[file] = text
			}
		}
	}
	return loaded
}

// namesSkill reports whether a prompt has $NAME, or a plugin's $PLUGIN:NAME.
func namesSkill(prompt, file, summary string) bool {
	name := filepath.Base(filepath.Dir(file))
	if found := skillName().FindStringSubmatch(summary); found != nil {
		name = found[1]
	}
	return slices.ContainsFunc(strings.Fields(prompt), func(word string) bool {
		return strings.Contains(word, "$"+name) || strings.Contains(word, "$") && strings.Contains(word, ":"+name)
	})
}

// pluginFolders lists each installed version of each plugin.
func pluginFolders(home string) (folders []string) {
	for _, market := range agent.Entries(filepath.Join(home, "plugins", "cache")) {
		for _, plugin := range agent.Entries(market) {
			folders = append(folders, agent.Entries(plugin)...)
		}
	}
	return folders
}

// changedSkills finds the skills below root that were written, moved or linked there after the check.
// Like Codex it skips hidden folders, one of which holds the skills that Codex brings.
func (c checked) changedSkills(root string) (files []string) {
	type folder struct {
		path  string
		depth int
		isNew bool
	}
	queue := []folder{{path: root}}
	for i := 0; i < min(len(queue), maxSkillFolders); i++ {
		dir := queue[i]
		entries, _ := os.ReadDir(dir.path)
		for _, entry := range entries {
			path := filepath.Join(dir.path, entry.Name())
			switch {
			case entry.Name() == "SKILL.md":
				if (dir.isNew || c.predates(path)) && !slices.Contains(c.Off, fspath.Real(path)) {
					files = append(files, path)
				}
			case !entry.Type().IsRegular() && dir.depth < maxSkillDepth && !strings.HasPrefix(entry.Name(), "."):
				queue = append(queue, folder{path, dir.depth + 1, dir.isNew || c.predates(path)})
			}
		}
	}
	return files
}

// predates reports whether the check came before the last change to a file, or to the link at its path.
func (c checked) predates(path string) bool {
	stamp, _ := fspath.StampOf(path)
	var link unix.Stat_t
	return !stamp.SettledBy(c.At) || unix.Lstat(path, &link) == nil && !fspath.StampFrom(&link).SettledBy(c.At)
}
