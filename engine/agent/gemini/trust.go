package gemini

import (
	"cmp"
	"maps"
	"path/filepath"

	"jig/engine/agent"
	"jig/engine/sys/fspath"
	"jig/engine/sys/store"
)

const (
	trustName    = "trustedFolders.json"
	envTrustFile = "GEMINI_CLI_TRUSTED_FOLDERS_PATH"
	trusted      = "TRUST_FOLDER"
	trustParent  = "TRUST_PARENT"
)

// trust holds the user's answer for each folder that Gemini has asked about.
type trust map[string]string

// writeTrust gives the worker the user's answers, and for its worktree the one
// that holds for the repository. With none, Gemini asks, once for each worker.
func (h home) writeTrust(l agent.Launch) error {
	file := filepath.Join(h.user, configName, trustName)
	if l.Getenv(envUserHome) == "" { // else the variable is another worker's
		file = cmp.Or(l.Getenv(envTrustFile), file)
	}
	var users, earlier trust
	if err := readJSON(file, &users); err != nil {
		return err
	}
	_ = readJSON(h.path(trustName), &earlier)
	all := trust{}
	maps.Copy(all, users)
	if answer := cmp.Or(users.of(l.Checkout), earlier.of(l.Worktree)); answer != "" {
		all[fspath.Real(l.Worktree)] = answer
	}
	for _, dir := range l.Writable {
		if !within(l.Worktree, dir) {
			all[fspath.Real(dir)] = trusted
		}
	}
	return store.WriteJSON(h.path(trustName), all)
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
