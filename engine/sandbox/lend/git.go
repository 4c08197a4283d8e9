package lend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"jig/engine/proc"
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
	// standardLFS is what `git lfs install` writes. It stays with git, as it downloads.
	standardLFS = "|git-lfs clean -- %f|git-lfs smudge -- %f|git-lfs smudge --skip -- %f|git-lfs filter-process|git-lfs filter-process --skip|"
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
	g := &lentGit{lease: l.sublet(), gitArgs: args}
	if g.config, err = l.readConfig(ctx, c.dir, args.global); err != nil {
		return 0, err
	}
	if args.verb != "credential" && args.isLocal(g.config) {
		return 0, errDeclined
	}
	hooks, modules, err := g.survey(ctx, c.dir)
	theirs := func(s setting) bool {
		return byForge && s.scope == "command" && s.is("credential.helper credential.*.helper")
	}
	all := slices.Concat(slices.DeleteFunc(slices.Clone(g.config), theirs), modules)
	if err = cmp.Or(err, args.checkOptions(), l.checkSettings(all)); err != nil {
		return 0, err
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
	// The # drops the proxy that this sandbox may add: ssh runs in another.
	return g.run(ctx, *kitOf("git"), c, "GIT_SSH_COMMAND="+g.standIn("ssh")+` "$@" #`, "GIT_SSH_VARIANT=ssh",
		"GIT_ASKPASS=", "GIT_PROXY_COMMAND=", "GIT_ALLOW_PROTOCOL=ssh:https:http:git")
}

// survey returns the hooks that need a stand-in, and the submodules' settings.
func (g *lentGit) survey(ctx context.Context, dir string) (hooks []string, modules []setting, err error) {
	hooks = rareHooks.all()
	text, _ := g.readGit(ctx, dir, slices.Concat(g.global, []string{"rev-parse", "--path-format=absolute", "--git-path", "hooks", "--git-dir"})...)
	hookDir, gitDir, inRepository := strings.Cut(strings.TrimSuffix(text, "\n"), "\n")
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
	}
	for _, s := range settings {
		if !s.is(handedBack) || s.value == "" {
			continue
		}
		if !strings.Contains(standardLFS, "|"+s.value+"|") {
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

// answer serves git's stand-ins.
func (g *lentGit) answer(ctx context.Context, c call) (int, error) {
	switch name := c.argv[0]; {
	case name == "ssh":
		return g.transport(ctx, c)
	case isSigner(name):
		return g.signature(ctx, c)
	case name == credentialName:
		action := map[string]string{"get": "fill", "store": "approve", "erase": "reject"}[c.argv[len(c.argv)-1]]
		if action == "fill" {
			if err := g.check(ctx); err != nil {
				return 0, err
			}
		}
		return g.credential(ctx, c, action)
	case name == commandName:
		return g.command(ctx, c)
	}
	return g.handBack(ctx, c, runHook, c.argv...)
}

// checkAgain catches a hook or a neighbour that changed the config meanwhile.
func (g *lentGit) checkAgain(ctx context.Context, dir string) error {
	now, err := g.readConfig(ctx, dir, g.global)
	for _, s := range now {
		if s.is(weighty+" "+handedBack) && !slices.Contains(g.config, s) {
			return fmt.Errorf("%s was set while it ran; run it again by itself", s.kind())
		}
	}
	return err
}

func (g *lentGit) command(ctx context.Context, c call) (int, error) {
	n, err := strconv.Atoi(c.argv[min(1, len(c.argv)-1)])
	if err != nil || n < 0 || n >= len(g.commands) {
		return 0, errGarbled
	}
	s, args := g.commands[n], c.argv[2:]
	marks := placeholders(s)
	if len(marks) != len(args) || len(marks) == 0 {
		return g.handBack(ctx, c, s.value+` "$@"`, append([]string{"sh"}, args...)...)
	}
	pairs := []string{"%%", "%"}
	for i, mark := range marks {
		pairs = append(pairs, mark, proc.Quote(args[i]))
	}
	return g.handBack(ctx, c, strings.NewReplacer(pairs...).Replace(s.value))
}

// handBack runs a script in the line's sandbox. If that leaves git with a
// program of the agent's to start, git is stopped before it can.
func (g *lentGit) handBack(ctx context.Context, c call, script string, args ...string) (int, error) {
	c.argv = append([]string{"/bin/sh", "-c", script}, args...)
	c.env = variablesForHook(c.env)
	if len(g.settings) > 0 {
		quoted := make([]string, len(g.settings))
		for i, s := range g.settings {
			quoted[i] = "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
		}
		c.env = append(c.env, "GIT_CONFIG_PARAMETERS="+strings.Join(quoted, " "))
	}
	code, err := g.line.handBack(ctx, c)
	if err == nil && ctx.Err() == nil {
		if err = g.check(ctx); err != nil {
			g.revoke()
			<-ctx.Done() // its stand-in must not return to git first
		}
	}
	return code, err
}

func variablesForHook(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !hookVariables.has(name)
	})
}

// transport runs the user's ssh for one of git's own services.
func (g *lentGit) transport(ctx context.Context, c call) (int, error) {
	operands, err := g.sshOperands(c.argv[1:])
	if err != nil {
		return 0, err
	}
	remote := strings.Join(operands[min(1, len(operands)):], " ")
	service, path, _ := strings.Cut(remote, " ")
	writes := service == "git-receive-pack" || strings.HasSuffix(path, " upload")
	if !words("git-upload-pack git-receive-pack git-lfs-authenticate git-lfs-transfer").has(service) ||
		strings.ContainsAny(path, ";&|<>()$`\n") || writes && !g.pushes() {
		return 0, fmt.Errorf("%.60q is not what this command needs of a server; check the remote's settings", remote)
	}
	command := cmp.Or(getenv(g.desk.Env, "GIT_SSH_COMMAND"), lastValue(g.config, "core.sshcommand"), proc.Quote(cmp.Or(getenv(g.desk.Env, "GIT_SSH"), "ssh")))
	if err := g.checkHelper("core.sshCommand", command, g.dir); err != nil {
		return 0, err
	}
	c.dir = "/"
	return g.connect(ctx, command, c, "GIT_PROTOCOL="+getenv(c.env, "GIT_PROTOCOL"))
}

// credential runs the user's helpers, far from the agent's repository.
func (g *lentGit) credential(ctx context.Context, c call, action string) (int, error) {
	if !words("fill approve reject").has(action) {
		return 0, nil // a helper ignores what it does not know
	}
	c.argv = []string{"git", "-c", "credential.helper="}
	for _, s := range g.config {
		if s.is("credential.helper credential.*.helper") {
			if err := g.checkHelper(s.kind(), s.value, g.dir); err != nil {
				return 0, err
			}
		}
		if s.is("credential.*") {
			c.argv = append(c.argv, "-c", s.key+"="+s.value)
		}
	}
	c.argv, c.dir = append(c.argv, "credential", action), "/"
	return g.sublet().run(ctx, *helperKit(credentialName), c)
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
	return l.line.handBack(ctx, c)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}
