package radar

import (
	"path/filepath"

	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/models"
)

// stamps holds files as they were at one time, present or not.
type stamps map[string]fspath.Stamp

// addRefs adds every file in which git may keep the named refs.
func (s stamps) addRefs(repo models.Repo, names ...string) {
	files := []string{"packed-refs", "reftable/tables.list"}
	for _, name := range names {
		if name != "" {
			files = append(files, name, git.Heads+name, git.Remotes+name, git.Tags+name)
		}
	}
	for _, file := range files {
		path := filepath.Join(repo.GitDir, file)
		if _, known := s[path]; !known {
			s[path], _ = fspath.StampOf(path)
		}
	}
}

func (s stamps) changed() bool {
	for path, before := range s {
		if now, _ := fspath.StampOf(path); now != before {
			return true
		}
	}
	return false
}
