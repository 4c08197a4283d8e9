package lend

import (
	"context"
	"crypto/rand"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/guard/sandbox"
	"jig/engine/sys/fspath"
	"jig/engine/sys/proc"
	"jig/models"
)

// lease is a loan in use: one lent program, and the stand-ins that it calls.
type lease struct {
	*Broker
	loan models.Loan
	line *caller
	// unlock is set for a pull, which may update the worktree's guarded files.
	unlock bool
	// folder holds its stand-ins, which name the lease by pass and get serve's answer.
	folder, pass string
	serve        func(context.Context, call) (int, error)
}

// lend runs a call that matches l's loan. An error means that it did not start.
func (l *lease) lend(ctx context.Context, c call) (int, error) {
	var env []string
	switch c.argv[0] {
	case "git":
		return l.git(ctx, c, false)
	case "ssh":
		return l.ssh(ctx, c)
	case "scp", "sftp", "rsync":
		return l.copy(ctx, c)
	case "gh", "glab":
		// They drive git in the agent's repository.
		end, err := l.begin([]string{"git"}, l.gitOfForge)
		if err != nil {
			return 0, err
		}
		defer end()
		// An extension, which an agent can install, may take a newer command's name.
		env = append(env, "XDG_DATA_HOME="+l.Broker.folder+"/none")
	}
	k := *accessOf(c.argv[0])
	if err := l.checkCall(ctx, k, c); err != nil {
		return 0, err
	}
	targets, _ := k.targetsOf(c.env, l.options.Env)
	return l.run(ctx, k, c, append(env, targets...)...)
}

// hasNothingFor reports whether the user has no credential for a call, which
// then needs neither a second sandbox nor an explanation.
func (b *Broker) hasNothingFor(c call) bool {
	k := accessOf(c.argv[0])
	if k == nil || c.argv[0] == "git" || slices.ContainsFunc(c.argv, words("login configure").has) {
		return k == nil
	}
	return !slices.ContainsFunc(k.revealed(b.options.Spec.Home, b.options.Env), fspath.Exists) && !slices.ContainsFunc(b.options.Env, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return k.whole().variables.has(name)
	})
}

// begin gives the lease its stand-ins, which work until end is called.
func (l *lease) begin(names []string, serve func(context.Context, call) (int, error)) (end func(), err error) {
	if l.folder, err = l.standIns(rand.Text()[:10], names); err != nil {
		return nil, err
	}
	l.pass, l.serve = rand.Text(), serve
	l.mu.Lock()
	defer l.mu.Unlock()
	l.leases[l.pass] = l
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.leases, l.pass)
	}, nil
}

// child returns a lease on the same loan, without l's stand-ins.
func (l *lease) child() *lease { return &lease{Broker: l.Broker, loan: l.loan, line: l.line} }

// run starts a call's program in a sandbox that reveals k, and waits for it.
func (l *lease) run(ctx context.Context, k access, c call, extra ...string) (int, error) {
	program, err := l.find(c.argv[0])
	if err != nil {
		return 0, err
	}
	env := slices.DeleteFunc(slices.Clone(c.env), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return !isHarmless(name, value)
	})
	env = append(env, extra...)
	if l.pass != "" {
		env = append(env, passVariable+"="+l.pass, "PATH="+l.folder+":"+strings.Join(l.path, ":"))
	}
	spec := l.options.Spec
	spec.Reveal, spec.PassEnv = k.revealed(spec.Home, l.options.Env), nil
	env = sandbox.WithEnv(l.environment(), env)
	keep := k.whole().variables + " " + k.targets + " DBUS_SESSION_BUS_ADDRESS AWS_PAGER GH_PAGER GH_BROWSER GH_EDITOR GH_PROMPT_DISABLED GH_NO_UPDATE_NOTIFIER"
	for _, entry := range env {
		if name, value, _ := strings.Cut(entry, "="); keep.has(name) || isHarmless(name, value) || name == passVariable {
			spec.PassEnv = append(spec.PassEnv, name)
		}
	}
	spec.Switches, spec.UnlockGuarded = l.unlock, l.unlock
	return l.confine(ctx, spec, c, sandbox.Command{Argv: append([]string{program}, c.argv[1:]...), Env: env, Seen: l.loan.Seen}), nil
}

// environment is the wrapper's, less all that would load the agent's code.
func (b *Broker) environment() []string {
	env := proc.Without(b.options.Env, "PYTHONPATH", "PYTHONSTARTUP", "NODE_OPTIONS", "NODE_PATH", "BASH_ENV", "ENV", "PWD", "OLDPWD", passVariable)
	return sandbox.WithEnv(env, []string{
		"PATH=" + strings.Join(b.path, ":"), "PYTHONNOUSERSITE=1", "PYTHONSAFEPATH=1", "PSQLRC=/dev/null", "HELM_PLUGINS=" + b.folder + "/none",
		"PAGER=cat", "GIT_PAGER=cat", "GH_PAGER=cat", "GLAB_PAGER=cat", "AWS_PAGER=", "BROWSER=false", "GH_BROWSER=false",
		"EDITOR=false", "VISUAL=false", "GH_EDITOR=false", "KUBE_EDITOR=false", "GIT_EDITOR=true", "GIT_SEQUENCE_EDITOR=true",
		"GIT_TERMINAL_PROMPT=0", "GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1",
	})
}

func (b *Broker) find(program string) (string, error) {
	if filepath.IsAbs(program) {
		return program, nil
	}
	for _, dir := range b.path {
		if path := filepath.Join(dir, program); isProgram(path) && !b.isOpen(path) {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is not installed, or only where an agent can change it; install it elsewhere, or add its folder to sandbox.lock", program)
}
