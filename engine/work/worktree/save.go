package worktree

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"jig/engine/sys/fspath"
	"jig/engine/sys/store"
)

// save writes a rescue entry. When it returns, the entry is whole and synced.
func (m *Manager) save(ctx context.Context, sv *survey, opts RemoveOptions) (entry, error) {
	now := time.Now()
	e := entry{
		V: entryVersion, Mark: sv.mark, Folder: sv.folder, Head: sv.head, HeadRef: sv.headRef,
		Rescue: Rescue{
			Dir:  filepath.Join(m.rescueDir, now.UTC().Format("20060102-150405-")+strings.ToLower(rand.Text()[:8])),
			Name: opts.Name, Tree: sv.Tree, Removed: now,
		},
		Saved: sv.unsaved, Dropped: sv.labels(sv.dropped),
	}
	if !sv.orphan() {
		e.Saved = slices.Concat(e.Saved, listing("ignored files", sv.labels(sv.kept)))
	}
	if sv.admin != "" {
		e.Admin = filepath.Base(sv.admin)
	}
	if sv.tip != "" && !sv.shared {
		e.Tip, e.BranchConfig = sv.tip, sv.branchConfig()
	}
	if err := store.WriteJSON(filepath.Join(e.Dir, draftFile), e); err != nil {
		return e, errors.Join(err, os.RemoveAll(e.Dir))
	}
	err := withAccessFix(m.fill(ctx, e, sv, opts.Keep), sv.root)
	if err == nil {
		err = os.Rename(filepath.Join(e.Dir, draftFile), filepath.Join(e.Dir, entryFile))
	}
	if err == nil {
		err = errors.Join(syncDir(e.Dir), syncDir(m.rescueDir))
	}
	if err != nil {
		return e, errors.Join(err, m.Forget(context.WithoutCancel(ctx), e.Rescue))
	}
	return e, nil
}

func (m *Manager) fill(ctx context.Context, e entry, sv *survey, keep map[string][]byte) error {
	moved, copied := sv.kept, []string(nil)
	if len(moved) > 0 && !e.canMove() {
		moved, copied = nil, sv.kept
	}
	before := sv.stamp(copied)
	adminFiles, err := sv.adminFiles()
	if err != nil {
		return err
	}
	if sv.repo != nil && !sv.orphan() {
		if err := sv.pin(ctx, e.pins(), adminFiles); err != nil {
			return err
		}
	}
	linkedDirs, err := sv.packLinked(ctx, e)
	if err != nil {
		return err
	}
	if err := errors.Join(
		pack(ctx, filepath.Join(e.Dir, filesTar), sv.root, slices.Concat(sv.files, copied), slices.Concat(sv.dropped, moved)),
		pack(ctx, filepath.Join(e.Dir, adminTar), sv.admin, adminFiles, nil),
		store.WriteJSON(filepath.Join(e.Dir, stateFile), state{
			V: entryVersion, Keep: keep, Staged: joinRecords(sv.staged), Replaced: joinRecords(sv.replaced),
			Skipped: joinRecords(sv.skipped), Assumed: joinRecords(sv.assumed),
			Absent: joinRecords(sv.absent), Linked: joinRecords(linkedDirs), Moved: joinRecords(moved),
		}),
	); err != nil {
		return err
	}
	// Saving takes time, and a program may still be at work in the worktree.
	again, err := m.survey(ctx, sv.site)
	if err == nil && again.stamp(copied) != before {
		err = errors.New("it changed meanwhile; stop what still runs there, then try again")
	}
	return err
}

// stamp changes when the work does. Of ignored paths it looks only into the
// folders that are copied, or a growing log would hold up removal for ever.
func (sv *survey) stamp(copied []string) string {
	var stamp strings.Builder
	fmt.Fprintf(&stamp, "%q %q %q %q %q %q", sv.head, sv.tip, sv.unsaved, sv.staged, sv.replaced, sv.kept)
	folders := slices.DeleteFunc(sv.labels(copied), func(label string) bool { return !strings.HasSuffix(label, "/") })
	for _, top := range slices.Concat(sv.files, folders) {
		_ = filepath.WalkDir(filepath.Join(sv.root, top), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() && slices.Contains(sv.dropped, strings.TrimPrefix(path, sv.root+"/")) {
				return fs.SkipDir
			}
			var info unix.Stat_t
			if !entry.IsDir() && unix.Lstat(path, &info) == nil {
				fmt.Fprintln(&stamp, path, fspath.StampFrom(&info))
			}
			return nil
		})
	}
	return stamp.String()
}

// adminFiles lists what to save of the worktree's git directory: a stopped
// operation, the reflog and the like, but not what a new worktree gets anyway.
func (sv *survey) adminFiles() ([]string, error) {
	if sv.admin == "" {
		return nil, nil
	}
	entries, err := os.ReadDir(sv.admin)
	var names []string
	for _, entry := range entries {
		switch name := entry.Name(); {
		case slices.Contains([]string{"HEAD", "index", "gitdir", "commondir", "FETCH_HEAD", "reftable", cryptDir}, name):
		case strings.HasPrefix(name, "jig"), strings.HasPrefix(name, "sharedindex."), strings.HasSuffix(name, ".lock"):
		case name != "modules" || sv.modules:
			names = append(names, name)
		}
	}
	return names, err
}

// pin makes refs for every object that a restore needs: the branch, HEAD,
// staged content, and whatever the saved git files mention.
func (sv *survey) pin(ctx context.Context, prefix string, adminFiles []string) error {
	wanted := slices.Concat([]string{sv.tip, sv.head}, sv.blobs, mentioned(sv.admin, adminFiles))
	for _, l := range sv.linked {
		wanted = slices.Concat(wanted, l.objects, mentioned(l.GitDir, []string{"."}))
	}
	slices.Sort(wanted)
	out, err := sv.repo.Feed(ctx, strings.Join(slices.Compact(wanted), "\n")+"\n", "cat-file", "--batch-check=%(objectname) %(objecttype)")
	if err != nil {
		return err
	}
	commits, others := map[string]bool{}, map[string]bool{}
	for _, line := range lines(out) {
		switch hash, kind, _ := strings.Cut(line, " "); kind {
		case "commit":
			commits[hash] = true
		case "blob":
			others[fmt.Sprintf("100644 blob %s\t%[1]s\n", hash)] = true
		case "tree":
			others[fmt.Sprintf("040000 tree %s\t%[1]s\n", hash)] = true
		}
	}
	var pins []string
	for batch := range slices.Chunk(slices.Sorted(maps.Keys(commits)), 1000) {
		tips, err := sv.repo.Text(ctx, append([]string{"merge-base", "--independent"}, batch...)...)
		if err != nil {
			return err
		}
		pins = append(pins, lines(tips)...)
	}
	if len(others) > 0 {
		tree, err := sv.repo.Feed(ctx, strings.Join(slices.Collect(maps.Keys(others)), ""), durably("mktree")...)
		if err != nil {
			return err
		}
		pins = append(pins, tree)
	}
	var updates strings.Builder
	for i, hash := range pins {
		fmt.Fprintf(&updates, "create %s%d %s\n", prefix, i, hash)
	}
	_, err = sv.repo.Feed(ctx, updates.String(), durably("update-ref", "--stdin")...)
	return err
}

// durably has git sync the loose objects and refs that it writes.
func durably(args ...string) []string {
	return append([]string{"-c", "core.fsync=committed,reference", "-c", "core.fsyncMethod=fsync"}, args...)
}

// mentioned returns the words in git's state files that could be hashes.
func mentioned(admin string, names []string) []string {
	hash := regexp.MustCompile(`\b[0-9a-f]{7,64}\b`)
	var words []string
	for _, name := range names {
		if name == "modules" {
			continue
		}
		_ = filepath.WalkDir(filepath.Join(admin, name), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				data, _ := os.ReadFile(path) // packing it reports the error
				words = append(words, hash.FindAllString(string(data), -1)...)
			}
			return nil
		})
	}
	return words
}

func joinRecords(items []string) []byte {
	var out []byte
	for _, item := range items {
		out = append(append(out, item...), 0)
	}
	return out
}
