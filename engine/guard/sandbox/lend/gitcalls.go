package lend

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"jig/engine/sys/proc"
)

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
		if s.is(sensitive+" "+handedBack) && !slices.Contains(g.config, s) {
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
	// This is the way out of git's sandbox, and ssh's has its own.
	if len(c.argv) > 2 && c.argv[1] == "-o" && strings.HasPrefix(c.argv[2], "ProxyCommand=") {
		c.argv = slices.Delete(c.argv, 1, 3)
	}
	operands, err := g.sshOperands(c.argv[1:])
	if err != nil {
		return 0, err
	}
	remote := strings.Join(operands[min(1, len(operands)):], " ")
	service, path, _ := strings.Cut(remote, " ")
	writes := strings.HasSuffix(service, "git-receive-pack") || strings.HasSuffix(path, " upload")
	if !words("git-upload-pack git-receive-pack git-lfs-authenticate git-lfs-transfer").has(filepath.Base(service)) ||
		strings.ContainsAny(path, ";&|<>()$`\n") || writes && !g.pushes() {
		return 0, fmt.Errorf("%.60q is not what this command needs of a server; check the remote's settings", remote)
	}
	command := cmp.Or(proc.Getenv(g.options.Env, "GIT_SSH_COMMAND"), lastValue(g.config, "core.sshcommand"), proc.Quote(cmp.Or(proc.Getenv(g.options.Env, "GIT_SSH"), "ssh")))
	if err := g.checkHelper("core.sshCommand", command, g.dir); err != nil {
		return 0, err
	}
	c.dir = "/"
	return g.connect(ctx, command, c, "GIT_PROTOCOL="+proc.Getenv(c.env, "GIT_PROTOCOL"))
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
		// git's store would rewrite its file through a copy that neighbours can read.
		rewrites := action != "fill" && strings.HasSuffix(s.key, ".helper") && hasWord(s.value, "store")
		if s.is("credential.*") && !rewrites {
			c.argv = append(c.argv, "-c", s.key+"="+s.value)
		}
	}
	c.argv, c.dir = append(c.argv, "credential", action), "/"
	return g.child().run(ctx, *helperAccess(credentialName), c)
}
