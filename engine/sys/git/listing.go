package git

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// maxCached bounds the caches of a daemon that sees worktrees come and go.
const maxCached = 1024

// listing is a worktree's config, valid while the files behind it read the same.
type listing struct {
	settings Settings
	files    []string
	stamp    [sha256.Size]byte
}

// settings returns the config that git would read, includes followed. It starts
// git only when one of the files has changed.
func (c *Client) settings(ctx context.Context, h *Handle) (Settings, error) {
	c.mu.Lock()
	known, ok := c.listings[h.GitDir]
	c.mu.Unlock()
	if !ok {
		known.files = sources(h.Location, nil)
	}
	// The stamp is taken first, so an edit during the listing invalidates it. So does
	// the discovery of another file, which the stamp does not cover.
	stamp := stampOf(known.files)
	if ok && known.files != nil && stamp == known.stamp {
		return known.settings, nil
	}
	out, err := h.Text(ctx, "config", "--list", "--includes", "--show-scope", "--show-origin", "-z")
	if err != nil {
		return nil, err
	}
	settings := parseListing(out, cmp.Or(h.Root, h.GitDir))
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.listings) >= maxCached {
		clear(c.listings)
		clear(c.heads)
		clear(c.flags)
	}
	c.listings[h.GitDir] = listing{settings, sources(h.Location, settings), stamp}
	return settings, nil
}

func parseListing(out, dir string) Settings {
	var settings Settings
	for fields := strings.Split(out, "\x00"); len(fields) >= 3; fields = fields[3:] {
		scope, file := fields[0], strings.TrimPrefix(fields[1], "file:")
		if scope == "command" {
			continue
		}
		if !filepath.IsAbs(file) {
			file = filepath.Join(dir, file)
		}
		key, value, found := strings.Cut(fields[2], "\n")
		if !found {
			value = "true"
		}
		// Apple's git reports its own bundled file under the scope "unknown".
		settings = append(settings, Setting{key, value, file, scope == "local" || scope == "worktree"})
	}
	return settings
}

// sources lists the files that decide a worktree's config, present or not.
func sources(loc Location, settings Settings) []string {
	home := os.Getenv("HOME")
	files := []string{
		filepath.Join(loc.Repo.GitDir, "config"), filepath.Join(loc.GitDir, "config.worktree"),
		filepath.Join(loc.GitDir, "commondir"), cmp.Or(os.Getenv("GIT_CONFIG_GLOBAL"), filepath.Join(home, ".gitconfig")),
		filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config")), "git", "config"),
		cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"),
	}
	for _, s := range settings {
		files = append(files, s.file)
		section, condition, name := splitKey(s.Key)
		if name != "path" || section != "include" && section != "includeif" {
			continue
		}
		if strings.HasPrefix(condition, "onbranch:") {
			files = append(files, filepath.Join(loc.GitDir, "HEAD"), filepath.Join(loc.GitDir, "reftable", "tables.list"))
		}
		switch {
		case strings.HasPrefix(s.Value, "~/"):
			files = append(files, home+s.Value[1:])
		case strings.HasPrefix(s.Value, "~"), strings.HasPrefix(s.Value, "%("):
			return nil // only git knows where this is, so nothing is cached
		case filepath.IsAbs(s.Value):
			files = append(files, s.Value)
		default:
			// Not cleaned: ".." after a symlink must mean what it does to git.
			files = append(files, s.file[:strings.LastIndexByte(s.file, '/')+1]+s.Value)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// stampOf hashes content, since an edit can keep a file's size and time.
func stampOf(files []string) [sha256.Size]byte {
	sum := sha256.New()
	for _, file := range files {
		content := readSmall(file)
		if info, err := os.Stat(file); err == nil && content == "" {
			content = fmt.Sprint(info.Size(), info.ModTime())
		}
		fmt.Fprintf(sum, "%s\x00%d\x00%s", file, len(content), content)
	}
	return [sha256.Size]byte(sum.Sum(nil))
}
