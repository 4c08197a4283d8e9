package hosts

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/sys/git"
	"jig/engine/sys/store"
	"jig/engine/work/mirror"
	"jig/models"
)

const basesVersion = 1

// basesRecord is bases.json, in a host's folder. It has the full names of the branches that spawns
// have sent there, by their mirror's key. By naming any other as a base, a host could have it sent.
type basesRecord struct {
	V    int                 `json:"v"`
	Refs map[string][]string `json:"refs"`
}

func (hs *Hosts) basesFile(name string) string { return filepath.Join(hs.Folder(name), "bases.json") }

func (hs *Hosts) readBases(name string) basesRecord {
	var record basesRecord
	if store.ReadJSON(hs.basesFile(name), basesVersion, &record) != nil || record.Refs == nil {
		return basesRecord{basesVersion, map[string][]string{}} // the next spawn notes its base again
	}
	return record
}

func (hs *Hosts) noteBases(ctx context.Context, name string, d mirror.Delivery) error {
	unlock, err := store.Lock(ctx, hs.basesFile(name)+".lock")
	if err != nil {
		return err
	}
	defer unlock()
	record := hs.readBases(name)
	refs := slices.DeleteFunc(slices.AppendSeq(record.Refs[d.Key], maps.Keys(d.Refs)), func(ref string) bool {
		return !strings.HasPrefix(ref, git.Heads) && !strings.HasPrefix(ref, git.Remotes)
	})
	slices.Sort(refs)
	record.Refs[d.Key] = slices.Compact(refs)
	return store.WriteJSON(hs.basesFile(name), record)
}

// bases lists the branches of a repository that have gone to a host.
func (hs *Hosts) bases(name string, repo models.Repo) []string {
	return hs.readBases(name).Refs[mirror.Key(hs.Dirs, repo)]
}

// meant returns the one of the refs that a worker's base names, or "".
func meant(refs []string, base string) string {
	for _, ref := range refs {
		if ref == base || git.Short(ref) == base {
			return ref
		}
	}
	return ""
}
