package claude

import (
	"io/fs"
	"path/filepath"
	"strings"

	"jig/engine/agent"
	"jig/engine/sys/git"
)

// Bare implements agent.Loading.
func (Agent) Bare(home string, getenv func(string) string) bool {
	return getenv(modVariable) == "" && getenv(installedModVariable) == "" &&
		(getenv(givenVariable) != "" || isInstalledMod(installedMod(home, getenv)))
}

// Loads implements agent.Loading.
func (Agent) Loads(report agent.Report, home string, getenv func(string) string) agent.Loaded {
	user, cwd := configDir(home, getenv), report.Call.Cwd
	configs, files := []string{user}, []string{filepath.Join(user, "projects", slug(cwd), "memory", "MEMORY.md")}
	if at, err := git.Locate(cwd); err == nil { // a repository's worktrees share one memory
		files = append(files, filepath.Join(user, "projects", slug(at.Repo.Checkout), "memory", "MEMORY.md"))
	}
	for dir := cwd; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		configs = append(configs, filepath.Join(dir, ".claude"))
		files = append(files, agent.Resolve(home, dir, "CLAUDE.md", "CLAUDE.local.md")...)
	}
	for _, config := range configs {
		files = append(files, filepath.Join(config, "CLAUDE.md"))
		_ = filepath.WalkDir(filepath.Join(config, "rules"), func(path string, _ fs.DirEntry, _ error) error {
			if strings.HasSuffix(path, ".md") {
				files = append(files, path)
			}
			return nil
		})
	}
	loaded := agent.Loaded{Files: agent.ReadInstructions(home, files), Named: map[string]string{}}

	var named []string
	if getenv(remindersVariable) == "" { // which also keeps it from reading these
		named = agent.Resolve(home, cwd, agent.Mentions(report.Prompt)...)
	}
	for _, config := range configs {
		loaded.AddSummaries(filepath.Join(config, "skills"))
		if words := strings.Fields(report.Prompt); len(words) > 0 && words[0][0] == '/' {
			command := strings.ReplaceAll(words[0], ":", "/")
			named = append(named, filepath.Join(config, "commands", command+".md"), filepath.Join(config, "skills", command, "SKILL.md"))
		}
	}
	for _, file := range named {
		loaded.Named[file] = agent.ReadLoaded(file)
	}
	return loaded
}
