package lend

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// gitArgs is a call of git, taken apart at its subcommand.
type gitArgs struct {
	global []string
	verb   string
	rest   []string
	// dir is where it acts, and settings are those given with -c.
	dir      string
	settings []string
}

const (
	// remoteVerbs are the subcommands that jig knows how to lend to.
	remoteVerbs words = "push fetch pull clone ls-remote remote submodule lfs"
	plainGlobal words = `--no-pager -P --no-optional-locks --no-advice --no-replace-objects --literal-pathspecs --bare
		--git-dir=* --work-tree=*`
)

func parseGit(c call) (g gitArgs, err error) {
	g.dir = c.dir
	args := c.argv[1:]
	for len(args) > 0 && strings.HasPrefix(args[0], "-") {
		n := 1
		switch valued := len(args) > 1; {
		case valued && args[0] == "-C":
			g.dir, n = resolve(from(g.dir, args[1])), 2
		case valued && args[0] == "-c":
			g.settings, n = append(g.settings, args[1]), 2
		case valued && words("--git-dir --work-tree").has(args[0]):
			n = 2
		case !plainGlobal.has(args[0]):
			return g, fmt.Errorf("git's option %.40q is not one that jig lends with; leave it out", args[0])
		}
		g.global, args = append(g.global, args[:n]...), args[n:]
	}
	if len(args) > 0 {
		g.verb, g.rest = args[0], args[1:]
	}
	return g, nil
}

// reachesOut reports whether the subcommand can talk to a remote.
func (g gitArgs) reachesOut() bool {
	switch action := firstOperand(g.rest); g.verb {
	case "remote":
		return words("show update prune set-head").has(action) || slices.ContainsFunc(g.rest, words("-f --fetch").has)
	case "submodule":
		return words("update add").has(action)
	case "lfs":
		return words("fetch pull push pre-push lock locks unlock").has(action)
	}
	return remoteVerbs.has(g.verb)
}

func (g gitArgs) pushes() bool {
	return g.verb == "push" || g.verb == "lfs" && words("push pre-push lock unlock").has(firstOperand(g.rest))
}

// checkOptions refuses those that name a program. git takes any start of a long
// option's name, and short ones in a run.
func (g gitArgs) checkOptions() error {
	for _, arg := range g.rest {
		name, _, _ := strings.Cut(arg, "=")
		long := len(name) > 2 && strings.HasPrefix(name, "--") && slices.ContainsFunc(
			words("--upload-pack --receive-pack --exec --template --config").all(),
			func(option string) bool { return strings.HasPrefix(option, name) })
		run := strings.TrimLeft(arg, "-vqnls46")
		short := g.verb == "clone" && isOption(arg) && arg[1] != '-' && words("u* c*").has(run)
		if long || short {
			return fmt.Errorf("%.40q can name a program to run; leave it out", name)
		}
		if strings.HasPrefix(arg, "ext::") {
			return errors.New("an ext:: address is a program to run; use ssh or https")
		}
	}
	return nil
}

// isLocal reports whether the remote is a folder. That needs no credentials,
// and git would run that repository's hooks.
func (g gitArgs) isLocal(settings []setting) bool {
	if g.verb == "submodule" {
		// Their addresses may be only in .gitmodules yet.
		return slices.ContainsFunc(g.settings, words("protocol.file.allow=*").has)
	}
	return !slices.ContainsFunc(g.addresses(settings), func(address string) bool { return !isFolder(address, settings) })
}

// addresses returns that of the remote that the call names, or else those of all.
func (g gitArgs) addresses(settings []setting) (all []string) {
	address := func(remote string) string {
		if push := lastValue(settings, "remote."+remote+".pushurl"); push != "" && g.pushes() {
			return push
		}
		return lastValue(settings, "remote."+remote+".url")
	}
	for _, arg := range g.rest {
		if url := address(arg); url != "" {
			return []string{url}
		}
		if !isOption(arg) && (!isFolder(arg, settings) || words(". .. ./* ../* /* file://*").has(arg) || isRepository(from(g.dir, arg))) {
			return []string{arg}
		}
	}
	for _, s := range settings {
		if s.is("remote.*.url remote.*.pushurl") {
			all = append(all, s.value)
		}
	}
	return all
}

// isFolder reports whether an address is a path once git has rewritten it.
func isFolder(address string, settings []setting) bool {
	host, _, found := strings.Cut(rewritten(address, settings), ":")
	return !found || host == "file" || strings.Contains(host, "/")
}

func rewritten(address string, settings []setting) string {
	result, longest := address, 0
	for _, s := range settings {
		if rest, ok := strings.CutPrefix(address, s.value); ok && s.is("url.*.insteadof") && len(s.value) > longest {
			result, longest = strings.TrimSuffix(strings.TrimPrefix(s.key, "url."), ".insteadof")+rest, len(s.value)
		}
	}
	return result
}

func isRepository(path string) bool { return isFile(path+"/HEAD") || isFile(path+"/.git/HEAD") }
