package checkpoint

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/engine/work/rebuilt"
	"jig/models"
)

// maxSearched bounds the search for the files that a loss means. Past it, the
// whole folder counts as lost.
const maxSearched = 200_000

// Lacks returns something that the losses would destroy, that the checkpoint
// does not hold, and that may be the only copy.
func (w *Worker) Lacks(saved Saved, losses []models.Loss) (Omission, bool) {
	for _, loss := range losses {
		var paths []string
		for _, o := range saved.Omitted {
			// git clean -ff takes a nested repository's history with its files.
			if !o.Matters() || o.Ignored && loss.Spares != models.SparesNothing && path.Base(o.Path) != ".git" || overlap(o.Path, ".git") {
				continue
			}
			if paths == nil {
				paths = expand(w.root, loss)
			}
			if slices.ContainsFunc(paths, func(lost string) bool { return lost == "." || overlap(lost, o.Path) }) {
				return o, true
			}
		}
	}
	return Omission{}, false
}

// overlap reports whether two paths are the same, or one is below the other.
func overlap(a, b string) bool {
	return strings.HasPrefix(a+"/", b+"/") || strings.HasPrefix(b+"/", a+"/")
}

// expand lists the paths that a loss means and that exist. It is never nil.
func expand(root string, loss models.Loss) []string {
	found, files := []string{}, os.DirFS(root)
	if _, err := os.Lstat(filepath.Join(root, loss.Path)); !errors.Is(err, fs.ErrNotExist) {
		found = append(found, loss.Path)
	}
	if !loss.Glob && !loss.Deep {
		return found
	}
	pattern := strings.ReplaceAll(loss.Path, "[!", "[^")
	dir, name := path.Split(pattern)
	if !loss.Deep {
		matches, err := fs.Glob(files, pattern)
		if err != nil {
			return []string{"."}
		}
		// A shell's wildcard passes over names that start with a dot.
		return append(found, slices.DeleteFunc(matches, func(match string) bool { return path.Base(match)[0] == '.' && name[0] != '.' })...)
	}
	tops, _ := fs.Glob(files, path.Clean(dir))
	searched := 0
	for _, top := range tops {
		_ = fs.WalkDir(files, top, func(file string, entry fs.DirEntry, err error) error {
			if searched++; searched > maxSearched {
				found = append(found, top)
				return fs.SkipAll
			}
			if matches, _ := path.Match(name, path.Base(file)); matches && file != top || err != nil {
				found = append(found, file)
			} else if entry.Name() != ".git" && (!entry.IsDir() || !rebuilt.Known(filepath.Join(root, file))) {
				return nil
			}
			if entry != nil && entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		})
	}
	return found
}

// Uncommitted is for a folder that has no checkpoints. It returns a path that
// the losses would destroy and that neither git nor a build can bring back, or "".
func Uncommitted(ctx context.Context, g *git.Client, root string, losses []models.Loss) (string, error) {
	for _, loss := range losses {
		byRepository, unheld := sortByRepository(root, expand(root, loss))
		if unheld != "" {
			return unheld, nil
		}
		for top, paths := range byRepository {
			h, err := g.Open(ctx, filepath.Join(root, top))
			if err != nil {
				return "", err
			}
			for some := range slices.Chunk(paths, 1000) {
				if found, err := uncommittedIn(ctx, h, some, loss.Spares); found != "" || err != nil {
					return path.Join(top, found), err
				}
			}
		}
	}
	return "", nil
}

// sortByRepository groups paths by the top of their repository, since git says
// nothing of a path in a nested one. unheld is a path that no git can answer for:
// a whole nested repository, or a file outside any.
func sortByRepository(root string, names []string) (byRepository map[string][]string, unheld string) {
	byRepository = map[string][]string{}
	for _, name := range names {
		if worthless(root, name, false) {
			continue
		}
		top := repositoryOf(root, name)
		if top == name && top != "." && !inRebuilt(root, name) || top == "" && !worthless(root, name, true) {
			return nil, name
		}
		if top != "" && !inRebuilt(root, top) {
			inner, _ := filepath.Rel(top, name)
			byRepository[top] = append(byRepository[top], inner)
		}
	}
	return byRepository, ""
}

func uncommittedIn(ctx context.Context, h *git.Handle, paths []string, spared models.Spared) (string, error) {
	options := map[models.Spared][]string{
		models.SparesNothing:   {"--untracked-files=all", "--ignored=matching"},
		models.SparesIgnored:   {"--untracked-files=all"},
		models.SparesUntracked: {"--untracked-files=no"},
	}[spared]
	out, err := h.Text(ctx, slices.Concat([]string{"status", "--porcelain", "-z", "--no-renames", "--ignore-submodules=dirty"}, options, []string{"--"}, paths)...)
	for _, record := range git.Records(out) {
		state, name := record[:2], strings.TrimSuffix(record[3:], "/")
		switch {
		case state == "!!" && worthless(h.Root, name, true), state == "??" && (worthless(h.Root, name, false) || inRebuilt(h.Root, name)):
		case state[1] == 'D', state == "D ":
		case state[1] == ' ' && spared == models.SparesNothing: // the index has it
		default:
			return name, nil
		}
	}
	return "", err
}

// repositoryOf returns the top of the innermost repository that holds a path, or "" if root is none.
func repositoryOf(root, name string) string {
	for !fspath.Exists(filepath.Join(root, name, ".git")) {
		if name == "." {
			return ""
		}
		name = path.Dir(name)
	}
	return name
}

func inRebuilt(root, name string) bool {
	for ; name != "."; name = path.Dir(name) {
		if rebuilt.Known(filepath.Join(root, name)) {
			return true
		}
	}
	return false
}

// worthless reports whether deleting a path that git does not have loses nothing:
// it is empty, or a tool's output. A folder's name says so only if it is ignored.
func worthless(root, name string, ignored bool) bool {
	info, err := os.Lstat(filepath.Join(root, name))
	switch {
	case err != nil:
		return errors.Is(err, fs.ErrNotExist)
	case !info.IsDir():
		return !info.Mode().IsRegular() || info.Size() == 0 || isOutputFile(path.Base(name)) ||
			ignored && (isOutput(path.Base(name), modeFile|uint32(info.Mode().Perm())) || inRebuilt(root, name))
	}
	return ignored && (isOutput(path.Base(name), modeDir) || inRebuilt(root, name))
}
