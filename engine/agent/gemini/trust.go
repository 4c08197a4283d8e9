package gemini

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"time"

	"jig/engine/agent"
	"jig/engine/sys/fspath"
	"jig/engine/sys/store"
)

const (
	trustName    = "trustedFolders.json"
	envTrustFile = "GEMINI_CLI_TRUSTED_FOLDERS_PATH"
	trusted      = "TRUST_FOLDER"
	trustParent  = "TRUST_PARENT"
	// askedName is the file that names the folder which Gemini was to ask about.
	askedName = "worktree"
)

// trust holds the user's answer for each folder that Gemini has asked about.
type trust map[string]string

// writeTrust gives the worker a file of the user's answers, and for its worktree
// the one that holds for the repository. With none, Gemini asks and saves the
// answer in that file, which then lies where the repository's later workers find it.
func (h home) writeTrust(l agent.Launch) (file string, answered bool, err error) {
	theirs := filepath.Join(h.user, configName, trustName)
	if l.Getenv(envUserHome) == "" { // else the variable is another worker's
		theirs = cmp.Or(l.Getenv(envTrustFile), theirs)
	}
	var users, earlier trust
	if err := readJSON(theirs, &users); err != nil {
		return "", false, err
	}
	_ = readJSON(h.path(trustName), &earlier)
	all := trust{}
	maps.Copy(all, users)
	for _, dir := range l.Writable {
		if !within(l.Worktree, dir) {
			all[fspath.Real(dir)] = trusted
		}
	}
	answer := cmp.Or(users.of(l.Checkout), earlier.of(l.Worktree), users.of(l.Worktree), lastAnswer(l.RepoDir))
	if answer != "" {
		all[fspath.Real(l.Worktree)] = answer
		return h.path(trustName), true, store.WriteJSON(h.path(trustName), all)
	}
	dir := filepath.Join(l.RepoDir, store.ShortHash(l.Worktree, 12))
	file = filepath.Join(dir, trustName)
	return file, false, errors.Join(store.WriteFile(filepath.Join(dir, askedName), []byte(l.Worktree)), store.WriteJSON(file, all))
}

// lastAnswer returns the newest answer that a person gave in any worker of a repository.
func lastAnswer(repoDir string) (answer string) {
	var newest time.Time
	entries, _ := os.ReadDir(repoDir)
	for _, entry := range entries {
		var saved trust
		file := filepath.Join(repoDir, entry.Name(), trustName)
		worktree, err := os.ReadFile(filepath.Join(repoDir, entry.Name(), askedName))
		info, missing := os.Stat(file)
		if cmp.Or(err, missing, readJSON(file, &saved)) != nil {
			continue
		}
		if given := saved.of(string(worktree)); given != "" && info.ModTime().After(newest) {
			answer, newest = given, info.ModTime()
		}
	}
	return answer
}

// asksForTrust reports whether Gemini shows its dialog in a folder that has no answer.
func (p preferences) asksForTrust(l agent.Launch) bool {
	return l.Getenv("GEMINI_CLI_TRUST_WORKSPACE") != "true" && string(p[0].value("security", "folderTrust", "enabled")) != "false"
}

// of returns the answer of the longest rule that covers dir, as Gemini does.
func (t trust) of(dir string) (answer string) {
	longest := -1
	for rule, level := range t {
		covered := rule
		if level == trustParent {
			covered, level = filepath.Dir(rule), trusted
		}
		if within(dir, covered) && len(rule) > longest {
			longest, answer = len(rule), level
		}
	}
	return answer
}

func within(path, dir string) bool { return fspath.Within(fspath.Real(path), fspath.Real(dir)) }
