package gemini

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"jig/engine/sys/store"
)

const (
	homeName       = "gemini-home"
	loginName      = "oauth_creds.json"
	extensionsName = "extensions"
	// ownName is jig's folder in a worker's .gemini, and among its extensions.
	ownName = "jig-worker"
)

// home is the folder that a worker's Gemini takes for the user's home.
type home struct{ user, own string }

func (h home) path(names ...string) string {
	return filepath.Join(h.own, configName, filepath.Join(names...))
}

// mirror links everything of the user's, so that nothing is copied and a path
// with ~ in their settings leads where it did. projects.json is only an index,
// which Gemini replaces on every start.
func (h home) mirror() error {
	return errors.Join(
		linkAll(h.user, h.own, configName),
		linkAll(filepath.Join(h.user, configName), h.path(), extensionsName, ownName, trustName, "projects.json"),
		linkAll(filepath.Join(h.user, configName, extensionsName), h.path(extensionsName), ownName),
	)
}

// CleanUp puts the link to the user's login back where Gemini has saved a
// refreshed one over it. The refresh token is the same in both.
func (Agent) CleanUp(getenv func(string) string) {
	h := home{user: getenv(envUserHome), own: getenv(envHome)}
	if !filepath.IsAbs(h.user) || filepath.Base(h.own) != homeName {
		return // not a worker's
	}
	theirs := filepath.Join(h.user, configName, loginName)
	copied, err := os.Lstat(h.path(loginName))
	if err != nil || !copied.Mode().IsRegular() {
		return
	}
	if original, err := os.Stat(theirs); err == nil && !os.SameFile(original, copied) {
		_ = link(theirs, h.path(loginName)) // the next launch tries again
	}
}

// linkAll gives the folder to a link to each entry of from. Gemini saves some
// files by renaming another over the link, and the user's own wins again here.
// A folder that Gemini has made, such as that of its conversations, stays.
func linkAll(from, to string, except ...string) error {
	if err := store.MakeDir(to); err != nil {
		return err
	}
	entries, err := os.ReadDir(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if !slices.Contains(except, entry.Name()) {
			err = errors.Join(err, link(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())))
		}
	}
	return err
}

func link(target, path string) error {
	if info, err := os.Lstat(path); err == nil && info.IsDir() {
		return nil
	}
	_ = os.Remove(path) // if it is still there, Symlink says so
	return os.Symlink(target, path)
}

// linkWritable returns a path below the home for each folder. One that does
// not exist is left out, because Gemini would not start.
func (h home) linkWritable(dirs []string) (paths []string, err error) {
	if err := store.MakeDir(h.path(ownName)); err != nil {
		return nil, err
	}
	for i, dir := range dirs {
		if info, missing := os.Stat(dir); missing == nil && info.IsDir() {
			path := filepath.Join(configName, ownName, "writable-"+strconv.Itoa(i))
			paths, err = append(paths, path), errors.Join(err, link(dir, filepath.Join(h.own, path)))
		}
	}
	return paths, err
}
