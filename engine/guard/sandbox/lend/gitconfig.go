package lend

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"jig/engine/guard/sandbox"
	"jig/engine/sys/proc"
)

// setting is one line of git's config. Its key is as git prints it.
type setting struct{ scope, file, key, value string }

func (s setting) kind() string { return sandbox.KeyPattern(s.key) }

// is compares a star inside an item of kinds as text.
func (s setting) is(kinds words) bool { return kinds.has(s.kind()) }

const (
	// sensitive settings run with the credentials, or say where they and a push go.
	sensitive words = `credential.* core.sshcommand core.askpass core.gitproxy gpg.program gpg.*.program gpg.*.defaultkeycommand
		url.* protocol.allow protocol.*.allow remote.*.vcs remote.*.uploadpack remote.*.receivepack remote.*.proxy remote.*.pushurl
		remote.*.mirror remote.*.push http.proxy* http.*.proxy* http.ssl* http.*.ssl* http.curloptresolve http.*.curloptresolve
		lfs.*.path lfs.*.args lfs.*.clean lfs.*.smudge lfs.standalonetransferagent init.templatedir`
	// handedBack settings are shell commands that need no credentials.
	handedBack words = `filter.*.clean filter.*.smudge filter.*.process merge.*.driver diff.*.textconv diff.*.command diff.external
		hook.*.command trailer.*.cmd trailer.*.command`
)

// readGit runs git outside any sandbox, so only for what starts no program.
func (b *Broker) readGit(ctx context.Context, dir string, args ...string) (string, error) {
	git, err := b.find("git")
	if err != nil {
		return "", err
	}
	res, err := proc.Run(ctx, proc.Cmd{Argv: append([]string{git}, args...), Dir: dir, Env: b.environment(), Timeout: 10 * time.Second})
	if err != nil || res.Truncated {
		// Not git's own message: a planted link could make it quote a secret.
		return "", fmt.Errorf("git cannot read its repository or config in %q; see what `git config --list` says", dir)
	}
	return string(res.Stdout), nil
}

// readConfig lists what git sees in dir with the given global options.
func (b *Broker) readConfig(ctx context.Context, dir string, global []string, options ...string) (settings []setting, err error) {
	text, err := b.readGit(ctx, dir, slices.Concat(global, []string{"config", "--list", "-z", "--includes", "--show-scope", "--show-origin"}, options)...)
	for f := strings.Split(text, "\x00"); len(f) > 3; f = f[3:] {
		key, value, valued := strings.Cut(f[2], "\n")
		if !valued {
			value = "true"
		}
		settings = append(settings, setting{f[0], strings.TrimPrefix(f[1], "file:"), key, value})
	}
	return settings, err
}

func (b *Broker) locateGit(ctx context.Context, dir string, global []string) (hookDir, gitDir string, found bool) {
	text, _ := b.readGit(ctx, dir, slices.Concat(global, []string{"rev-parse", "--path-format=absolute", "--git-path", "hooks", "--git-dir"})...)
	return strings.Cut(strings.TrimSuffix(text, "\n"), "\n")
}

// moduleConfig lists the settings of the submodules kept in a git directory,
// which git reads when it recurses.
func (b *Broker) moduleConfig(ctx context.Context, gitDir string) (settings []setting, err error) {
	err = filepath.WalkDir(filepath.Join(gitDir, "modules"), func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return nil
		case entry.IsDir() && words("objects refs logs lfs").has(entry.Name()) && isFile(filepath.Join(path, "..", "HEAD")):
			return fs.SkipDir
		case entry.Name() == "config" && isFile(path):
			more, err := b.readConfig(ctx, "/", nil, "--file", path)
			settings = append(settings, more...)
			return err
		}
		return nil
	})
	return settings, err
}

// snapshot reads the config wherever a loan may use git.
func (b *Broker) snapshot(ctx context.Context) (settings []setting) {
	var dirs []string
	for _, a := range b.accounts {
		if words("git gh glab").has(filepath.Base(a.Argv[0])) {
			dirs = append(dirs, b.options.Spec.Root, a.Dir)
		}
	}
	slices.Sort(dirs)
	for _, dir := range slices.Compact(dirs) {
		if dir != "" {
			// Where this fails, all that turns up later counts as the line's doing.
			more, _ := b.readConfig(ctx, dir, nil)
			settings = append(settings, more...)
		}
		if dir != "" && isFile(dir+"/.gitmodules") {
			if _, gitDir, found := b.locateGit(ctx, dir, nil); found {
				more, _ := b.moduleConfig(ctx, gitDir)
				settings = append(settings, more...)
			}
		}
	}
	return settings
}

// checkSettings refuses sensitive settings that the line has made.
func (b *Broker) checkSettings(settings []setting) error {
	for _, s := range settings {
		same := func(was setting) bool { return was.key == s.key && was.value == s.value }
		moved := func(was setting) bool { return was.key == s.key && was.file == s.file }
		users := (s.scope == "global" || s.scope == "system") && !b.isOpen(s.file)
		switch {
		case s.is(handedBack+" credential.*") && strings.Contains(s.key, "="):
			return fmt.Errorf("jig cannot override a %s whose name holds \"=\"; rename it", s.kind())
		case s.is("submodule.*.update") && strings.HasPrefix(s.value, "!"):
			return fmt.Errorf("%s names a program; run the command outside the sandbox", s.kind())
		case users, slices.ContainsFunc(b.before, same), s.is("credential.*") && s.value == "":
		case s.is(sensitive), s.is("remote.*.url") && (s.scope == "command" || slices.ContainsFunc(b.before, moved)):
			return fmt.Errorf("this command line has set %s, which decides what runs with them or where they go; leave that out", s.kind())
		}
	}
	return nil
}

// checkHelper refuses a command of the user's that lives where an agent writes.
func (b *Broker) checkHelper(key, command, dir string) error {
	for i, word := range strings.Fields(strings.TrimPrefix(command, "!")) {
		word = strings.Trim(word, `'";`)
		for _, home := range []string{"~/", "$HOME/", "${HOME}/"} {
			if rest, ok := strings.CutPrefix(word, home); ok {
				word = filepath.Join(b.options.Spec.Home, rest)
			}
		}
		path := from(dir, word)
		runs := i == 0 || isProgram(path) || words(".sh .py .js .rb .pl").has(filepath.Ext(word)) || strings.Contains(command, "-F "+word)
		if runs && strings.Contains(word, "/") && b.isOpen(path) {
			return fmt.Errorf("%s uses %q, which an agent can change; move that, or add it to sandbox.lock", key, word)
		}
	}
	return nil
}

func lastValue(settings []setting, key string) string {
	for _, s := range slices.Backward(settings) {
		if s.key == key {
			return s.value
		}
	}
	return ""
}
