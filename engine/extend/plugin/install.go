package plugin

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"jig/config"
	"jig/engine/extend/program"
	"jig/engine/sys/fspath"
	"jig/engine/sys/git"
	"jig/engine/sys/store"
	"jig/models"
)

// What a plugin's folder may hold.
const (
	maxFiles = 10_000
	maxBytes = 256 << 20
)

// Offer is a plugin that has been fetched and checked, and waits for a person.
// Nothing of it is in force. Close it when done.
type Offer struct {
	// Listing is what Accept would approve, and Was the version that it replaces.
	Listing models.Plugin
	Was     *models.Plugin

	store  Store
	plugin *Plugin
	// scratch holds the copy. It is empty for a plugin that is approved where it is.
	scratch string
}

// Fetch takes a private copy of a folder or a git repository, so that what is
// shown is what gets installed. source may also name an installed plugin.
func (s Store) Fetch(ctx context.Context, source, cwd string) (_ *Offer, err error) {
	o := &Offer{store: s}
	defer func() {
		if err != nil {
			o.Close()
		}
	}()
	if bare := filepath.Join(cwd, source); git.IsGitDir(bare) {
		source = bare
	}
	dir, name := s.locate(source, cwd)
	folder := filepath.Join(s.plugins(), name)
	if !fspath.Same(dir, folder) {
		if folder, err = o.copy(ctx, source, dir); err != nil {
			return nil, err
		}
		name = cmp.Or(config.ReadManifest(filepath.Join(folder, config.ManifestFile)).Name, strings.ToLower(name))
	}
	o.plugin = read(ctx, name, folder, program.Fingerprint{})
	if err := cmp.Or(ctx.Err(), o.plugin.unfit()); err != nil {
		return nil, errors.New(strings.ReplaceAll(err.Error(), folder, cmp.Or(dir, name)))
	}
	o.Listing = o.plugin.Listing(nil)
	o.Listing.Folder = filepath.Join(s.plugins(), name)
	for i := range o.Listing.Programs {
		o.Listing.Programs[i].Program = strings.ReplaceAll(o.Listing.Programs[i].Program, folder, o.Listing.Folder)
	}
	if old := s.Open(ctx, name); old.was != nil {
		old.Manifest, old.resolved.Fingerprint = old.was, old.approved
		o.Was = new(old.Listing(nil))
	}
	return o, nil
}

// locate returns the folder that source names, or "" for a git address, and the
// plugin's name unless its manifest has one.
func (s Store) locate(source, cwd string) (dir, name string) {
	if dir = source; !filepath.IsAbs(dir) {
		dir = filepath.Join(cwd, dir)
	}
	if filepath.Base(dir) == config.ManifestFile {
		dir = filepath.Dir(dir)
	}
	_, absent := os.Stat(filepath.Join(dir, config.ManifestFile))
	switch before, _, found := strings.Cut(source, ":"); {
	case absent == nil:
	case slices.Contains(s.Names(), source):
		dir = filepath.Join(s.plugins(), source)
	case found && !strings.Contains(before, "/"), git.IsGitDir(dir):
		address := strings.TrimSuffix(strings.TrimRight(source, "/"), ".git")
		return "", address[strings.LastIndexAny(address, "/:")+1:]
	}
	return dir, filepath.Base(dir)
}

func (o *Offer) copy(ctx context.Context, source, dir string) (folder string, err error) {
	if _, err := os.Stat(filepath.Join(dir, config.ManifestFile)); dir != "" && err != nil {
		return "", fmt.Errorf("there is no %s in %s; name a plugin's folder or its git address, or see `jig docs plugins` to write one", config.ManifestFile, dir)
	}
	if fspath.Within(fspath.Real(o.store.plugins()), fspath.Real(dir)) && dir != "" {
		return "", fmt.Errorf("%s holds jig's own plugins; give the plugin a folder of its own", dir)
	}
	if err := store.MakeDir(o.store.plugins()); err != nil {
		return "", err
	}
	// Beside its place, so that one rename installs it. The dot keeps it from being a plugin.
	if o.scratch, err = os.MkdirTemp(o.store.plugins(), ".adding-"); err != nil {
		return "", err
	}
	if dir == "" {
		dir = filepath.Join(o.scratch, "clone")
		if err := git.Clone(ctx, source, dir); err != nil {
			return "", err
		}
	}
	folder = filepath.Join(o.scratch, "new")
	return folder, copyFolder(ctx, dir, folder)
}

// copyFolder copies all but git's files. A link must stay inside, since what it
// leads to elsewhere may be an agent's to change.
func copyFolder(ctx context.Context, from, to string) error {
	root, err := os.OpenRoot(from)
	if err != nil {
		return err
	}
	defer root.Close()
	files, room := 0, int64(maxBytes)
	return fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch files++; {
		case cmp.Or(err, ctx.Err()) != nil:
			return cmp.Or(err, ctx.Err())
		case files > maxFiles:
			return fmt.Errorf("the plugin has over %d files; give it a folder of its own", maxFiles)
		case entry.IsDir() && entry.Name() == ".git":
			return fs.SkipDir
		case entry.IsDir():
			return os.Mkdir(filepath.Join(to, name), 0o700)
		case entry.Name() == ".git":
			return nil
		}
		size, err := copyFile(root, name, filepath.Join(to, name), room)
		if room -= size; room < 0 {
			return fmt.Errorf("the plugin is over %d MiB; give it a folder of its own", maxBytes>>20)
		}
		return err
	})
}

func copyFile(root *os.Root, name, to string, room int64) (int64, error) {
	// O_NONBLOCK, since opening a FIFO would wait for a writer.
	in, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return 0, fmt.Errorf("%s cannot be read, or is a link out of the plugin's folder; put the file itself there", name)
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return 0, fmt.Errorf("%s is neither a file nor a link to one; remove it from the plugin", name)
	}
	if info.Size() > room {
		return info.Size(), nil
	}
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600|info.Mode()&0o100)
	if err != nil {
		return 0, err
	}
	size, err := io.Copy(out, io.LimitReader(in, room+1))
	return size, errors.Join(err, out.Close())
}

// unfit lists all that keeps a plugin from being approved.
func (p *Plugin) unfit() error {
	var lines []string
	for _, problem := range p.Problems {
		lines = append(lines, problem.String())
	}
	if lines == nil && len(bytes.TrimSpace(p.Manifest.Text)) == 0 {
		lines = append(lines, p.Manifest.File+": is empty; `jig docs plugins` shows how to write one")
	}
	declared := programs(p.Manifest)
	for i, mark := range p.resolved.Tools {
		if mark.Problem != "" {
			lines = append(lines, config.Problem{File: p.Manifest.File, Line: declared[i].Origin.Line, Key: mark.Name, Message: mark.Problem}.String())
		}
	}
	if lines == nil {
		return nil
	}
	return errors.New("the plugin cannot be used:\n  " + strings.Join(lines, "\n  "))
}

// Accept installs and approves the plugin. If it is cut short, the version that
// was approved before still tightens.
func (o *Offer) Accept(ctx context.Context) error {
	shown, folder := o.plugin, o.Listing.Folder
	if o.scratch != "" {
		if err := os.Rename(folder, filepath.Join(o.scratch, "old")); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := os.Rename(shown.Folder, folder); err != nil {
			return errors.Join(err, os.Rename(filepath.Join(o.scratch, "old"), folder))
		}
	}
	now := read(context.WithoutCancel(ctx), shown.Name, folder, program.Fingerprint{})
	if !slices.Equal(now.contents(), shown.contents()) {
		return fmt.Errorf("the plugin changed while you were reading it; run `jig plugin add %s` to look again", shown.Name)
	}
	if err := now.resolved.Approve(o.store.Dirs.PluginApprovals(now.Name)); err != nil {
		return err
	}
	return store.WriteFile(o.store.approvedCopy(now.Name), now.Manifest.Text)
}

// contents is the part of an approval that does not depend on the folder.
func (p *Plugin) contents() []string {
	all := []string{string(p.Manifest.Text)}
	for _, mark := range p.resolved.Tools {
		all = append(all, contentOf(mark))
	}
	return all
}

func contentOf(mark program.Mark) string {
	sums := mark.Program.SHA256
	for _, file := range mark.Files {
		sums += file.SHA256
	}
	return sums
}

// Close deletes the copy, or after Accept, the version that it replaced.
func (o *Offer) Close() {
	if o.scratch != "" {
		_ = os.RemoveAll(o.scratch)
	}
}

// Remove deletes a plugin and its approval. Of a linked folder, only the link goes.
func (s Store) Remove(name string) error {
	if names := s.Names(); !slices.Contains(names, name) {
		return fmt.Errorf("there is no plugin %.60q; `jig plugin list` shows them", name)
	}
	if err := os.RemoveAll(filepath.Join(s.plugins(), name)); err != nil {
		return err
	}
	return s.Dirs.PluginApprovals(name).Forget()
}

// Check reads the plugin in any folder, and returns an error unless it could be added.
func Check(ctx context.Context, folder string) (models.Plugin, error) {
	name := cmp.Or(config.ReadManifest(filepath.Join(folder, config.ManifestFile)).Name, strings.ToLower(filepath.Base(folder)))
	p := read(ctx, name, folder, program.Fingerprint{})
	return p.Listing(nil), p.unfit()
}
