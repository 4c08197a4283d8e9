package lend

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"jig/engine/guard/sandbox"
	"jig/engine/sys/proc"
)

// Some calls of git need no credential, but to write where the line cannot.
// They run beside it, in a sandbox that differs from the line's only in that.

const switchingVerbs words = "checkout switch rebase merge pull reset restore stash cherry-pick revert bisect"

// Switches reports whether a part with this action may have git replace the
// worktree's files with those of another commit.
func Switches(action string) bool {
	program, rest, _ := strings.Cut(action, " ")
	verb, _, _ := strings.Cut(rest, " ")
	return program == "git" && switchingVerbs.has(verb) || action == "gh pr checkout" || action == "glab mr checkout"
}

// needsUnlock reports whether a call of git gets to update the worktree's guarded files.
func (b *Broker) needsUnlock(args gitArgs) bool {
	return b.options.Spec.Switches && switchingVerbs.has(args.verb) && within(resolve(args.dir), resolve(b.options.Spec.Root))
}

// unlocked runs a call that has no loan, if it needs the guarded files unlocked.
func (b *Broker) unlocked(ctx context.Context, c call) (int, error) {
	if args, err := parseGit(c); err != nil || c.argv[0] != "git" || !b.needsUnlock(args) {
		return 0, errDeclined
	}
	spec := b.options.Spec
	spec.UnlockGuarded = true
	return b.beside(ctx, spec, c)
}

// pushToFolder opens the repositories on this machine that an allowed push goes to.
func (g *lentGit) pushToFolder(ctx context.Context, c call) (int, error) {
	spec := g.options.Spec
	spec.Switches, spec.Approved = false, nil
	for _, address := range g.addresses(g.config) {
		dir := resolve(from(g.dir, strings.TrimPrefix(rewritten(address, g.config), "file://")))
		if isFile(dir + "/.git/HEAD") {
			dir += "/.git"
		}
		if isFile(dir+"/HEAD") && !g.isOpen(dir) {
			spec.Approved = append(spec.Approved, dir)
			spec.Guarded = append(slices.Clip(spec.Guarded), filepath.Join(dir, "hooks"), filepath.Join(dir, "config"))
		}
	}
	if len(spec.Approved) == 0 || g.checkSettings(g.config) != nil {
		return 0, errDeclined
	}
	return g.beside(ctx, spec, c)
}

// beside runs git with the call's own environment.
func (b *Broker) beside(ctx context.Context, spec sandbox.Spec, c call) (int, error) {
	git, err := b.find("git")
	if err != nil {
		return 0, errDeclined
	}
	// What the line set for itself is no secret of the user's.
	spec.PassEnv = nil
	for _, entry := range c.env {
		if name, value, _ := strings.Cut(entry, "="); value != proc.Getenv(b.options.Env, name) {
			spec.PassEnv = append(spec.PassEnv, name)
		}
	}
	return b.confine(ctx, spec, c, sandbox.Command{Argv: append([]string{git}, c.argv[1:]...), Env: c.env}), nil
}

// confine runs a command on a call's streams. It gives no error, since the
// program may have started, and the stand-in must not run it a second time.
func (b *Broker) confine(ctx context.Context, spec sandbox.Spec, c call, command sandbox.Command) int {
	command.Dir, command.Signals = c.dir, c.signals
	command.Stdin, command.Stdout, command.Stderr = c.streams[0], c.streams[1], c.streams[2]
	out, err := sandbox.Run(ctx, spec, command)
	for _, note := range out.Notes {
		b.note(note)
	}
	if err != nil {
		fmt.Fprintf(c.streams[2], "jig: %s: %v\n", c.argv[0], err)
		return codeRefused
	}
	return out.Code
}
