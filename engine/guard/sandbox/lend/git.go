package lend

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"jig/engine/guard/sandbox"
	"jig/engine/sys/proc"
	"jig/models"
)

// The stand-ins that only a lent git calls, beside ssh and its hooks.
const (
	credentialName = "jig-credential"
	commandName    = "jig-command"
)

const (
	// rareHooks always have a stand-in, as a clone or a submodule has hooks of its
	// own. busyHooks fire so often that they get one only if they exist.
	rareHooks words = `pre-push post-merge post-checkout post-rewrite pre-rebase pre-merge-commit prepare-commit-msg commit-msg
		pre-commit post-commit pre-auto-gc applypatch-msg pre-applypatch post-applypatch`
	busyHooks words = "reference-transaction post-index-change"
	// runHook finds and runs the hook $0 as git would have.
	runHook = `hook=$(git rev-parse --git-path "hooks/$0") || exit; [ -x "$hook" ] || exit 0; exec "$hook" "$@"`
	// hookVariables are what git tells a program that it starts.
	hookVariables words = "GIT_DIR GIT_WORK_TREE GIT_INDEX_FILE GIT_PREFIX GIT_REFLOG_ACTION GIT_AUTHOR_* GIT_EDITOR GITHEAD_*"
)

// lentGit is a run of git that has no credentials, but stand-ins for what has.
type lentGit struct {
	*lease
	gitArgs
	config []setting
	// commands are the settings that are handed back, by their number.
	commands []setting
	// check reads the config again, and fails if it has since named a program.
	check func(context.Context) error
	// revoke kills the run.
	revoke context.CancelFunc
}

// git runs a call of git. The -c options of a call by gh or glab are theirs.
func (l *lease) git(ctx context.Context, c call, byForge bool) (int, error) {
	args, err := parseGit(c)
	if err != nil {
		return 0, err
	}
	if !args.reachesOut() && args.verb != "credential" {
		return 0, errors.New("jig lends only to git's own " + strings.Join(remoteVerbs.all(), ", ") + "; spell out an alias, or run it outside the sandbox")
	}
	g := &lentGit{lease: l.child(), gitArgs: args}
	if g.config, err = l.readConfig(ctx, c.dir, args.global); err != nil {
		return 0, err
	}
	if args.verb != "credential" && args.isLocal(g.config) {
		if args.verb == "push" && !byForge {
			return g.pushToFolder(ctx, c)
		}
		return 0, errDeclined
	}
	g.unlock = l.needsUnlock(args)
	hooks, modules, err := g.survey(ctx, c.dir)
	theirs := func(s setting) bool {
		return byForge && s.scope == "command" && s.is("credential.helper credential.*.helper")
	}
	all := slices.Concat(slices.DeleteFunc(slices.Clone(g.config), theirs), modules)
	if err = cmp.Or(err, args.checkOptions(), l.checkSettings(all)); err != nil {
		return 0, err
	}
	if stripped := l.options.Spec.SweepRepository(ctx); len(stripped) > 0 {
		return 0, errors.New("a running command has just changed git's config; run it again by itself. " + strings.TrimSuffix(stripped[0], "."))
	}
	if args.verb == "credential" {
		return g.credential(ctx, c, firstOperand(args.rest))
	}
	if _, err := l.find("git-lfs"); err != nil && args.verb == "lfs" {
		return 0, err // git would try an alias of that name
	}
	g.check = func(ctx context.Context) error { return g.checkAgain(ctx, c.dir) }
	ctx, g.revoke = context.WithCancel(ctx)
	defer g.revoke()
	end, err := g.begin(slices.Concat(hooks, []string{"ssh", "gpg", "ssh-keygen", credentialName, commandName}), g.answer)
	if err != nil {
		return 0, err
	}
	defer end()
	c.argv = slices.Concat([]string{"git"}, args.global, g.overrides(all), []string{args.verb}, args.rest)
	protocols := "ssh:https:http:git"
	if args.verb == "submodule" && lastValue(g.config, "protocol.file.allow") == "always" {
		protocols += ":file"
	}
	return g.run(ctx, *accessOf("git"), c, "GIT_SSH_COMMAND="+g.standIn("ssh"), "GIT_SSH_VARIANT=ssh",
		"GIT_ASKPASS=", "GIT_PROXY_COMMAND=", "GIT_ALLOW_PROTOCOL="+protocols)
}

// survey returns the hooks that need a stand-in, and the submodules' settings.
func (g *lentGit) survey(ctx context.Context, dir string) (hooks []string, modules []setting, err error) {
	hooks = rareHooks.all()
	hookDir, gitDir, inRepository := g.locateGit(ctx, dir, g.global)
	for _, name := range busyHooks.all() {
		if g.verb == "clone" || g.verb == "submodule" || isProgram(filepath.Join(hookDir, name)) {
			hooks = append(hooks, name)
		}
	}
	if inRepository {
		modules, err = g.moduleConfig(ctx, gitDir)
	}
	return hooks, modules, err
}

func (g *lentGit) standIn(name string) string { return proc.Quote(filepath.Join(g.folder, name)) }

// overrides returns the options that send every program that git may start
// through a stand-in. They come after the call's own, so they win.
func (g *lentGit) overrides(settings []setting) (options []string) {
	values := []string{
		"core.hooksPath=" + g.folder, "credential.helper=", "credential.helper=!" + g.standIn(credentialName),
		"core.fsmonitor=", "core.alternateRefsCommand=true", "gc.auto=0", "maintenance.auto=false",
		"lfs.ssh.autoMultiplex=false", "rebase.instructionFormat=", // a format can add an exec line

	}
	for _, s := range settings {
		if !s.is(handedBack) || s.value == "" {
			continue
		}
		if !slices.Contains(sandbox.StandardLFS, s.value) { // LFS stays with git, since it downloads
			g.commands = append(g.commands, s)
			s.value = strings.Join(append([]string{g.standIn(commandName), strconv.Itoa(len(g.commands) - 1)}, placeholders(s)...), " ")
		}
		values = append(values, s.key+"="+s.value)
	}
	for _, value := range values {
		options = append(options, "-c", value)
	}
	return options
}

// placeholders returns what git fills in before it runs a setting's command.
func placeholders(s setting) []string {
	switch {
	case s.is("filter.*.clean filter.*.smudge"):
		return []string{"%f"}
	case s.is("merge.*.driver"):
		return words("%O %A %B %L %P %S %X %Y").all()
	}
	return nil
}

// gitOfForge serves the git that gh or glab starts: on the same loan where it
// needs a remote, and otherwise in the line's sandbox.
func (l *lease) gitOfForge(ctx context.Context, c call) (int, error) {
	args, err := parseGit(c)
	if err == nil && args.reachesOut() {
		if args.pushes() && l.loan.Effect != models.Write {
			return 0, errors.New("it would push, which a read does not cover")
		}
		if code, err := l.git(ctx, c, true); !errors.Is(err, errDeclined) {
			return code, err
		}
	}
	c.env = variablesForHook(c.env)
	if err == nil && l.needsUnlock(args) {
		c.env = sandbox.WithEnv(l.options.Env, c.env)
		return l.unlocked(ctx, c)
	}
	return l.line.handBack(ctx, c)
}
