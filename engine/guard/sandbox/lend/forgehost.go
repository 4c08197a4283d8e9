package lend

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"jig/engine/sys/proc"
)

// untiedTokens are the variables that a forge's program sends to whichever host a call names.
var untiedTokens = map[string]words{
	"gh":   "GH_ENTERPRISE_TOKEN GITHUB_ENTERPRISE_TOKEN",
	"glab": "GITLAB_TOKEN GITLAB_ACCESS_TOKEN OAUTH_TOKEN",
}

// checkForgeHost keeps such a token for the user's own hosts, unless a person saw the call.
func (l *lease) checkForgeHost(ctx context.Context, c call) error {
	tokens := untiedTokens[c.argv[0]].all()
	set := slices.IndexFunc(tokens, func(name string) bool { return proc.Getenv(l.options.Env, name) != "" })
	if set < 0 || l.loan.Seen {
		return nil
	}
	own := []string{"github.com", "api.github.com", "gitlab.com"}
	for _, name := range words("GH_HOST GITLAB_HOST GITLAB_URI GITLAB_API_HOST GL_HOST").all() {
		own = append(own, hostOf(proc.Getenv(l.options.Env, name)))
	}
	for _, host := range namedHosts(append(slices.Clone(c.argv[1:]), "-R", proc.Getenv(c.env, "GH_REPO"), "-R", proc.Getenv(c.env, "GITLAB_REPO"))) {
		if slices.Contains(own, host) {
			continue
		}
		if origin, _ := l.readGit(ctx, l.options.Spec.Root, "config", "remote.origin.url"); host != hostOf(origin) {
			return fmt.Errorf("%s would go to %s, which is not origin's host, and %w", tokens[set], host, errUnseen)
		}
	}
	return nil
}

// namedHosts finds the hosts in --hostname, in addresses, and in repositories written as HOST/OWNER/NAME.
func namedHosts(args []string) (hosts []string) {
	for i, arg := range args {
		option := ""
		if name, value, joined := strings.Cut(arg, "="); isOption(arg) && joined {
			option, arg = name, value
		} else if value, joined := strings.CutPrefix(arg, "-R"); joined {
			option, arg = "-R", value
		} else if i > 0 {
			option = args[i-1]
		}
		first, _, _ := strings.Cut(arg, "/")
		address := strings.HasSuffix(first, ":") && !strings.Contains(first, "=") || strings.HasPrefix(first, "git@")
		repository := strings.Count(arg, "/") >= 2 && strings.Contains(strings.Trim(first, "."), ".") && !strings.ContainsAny(first, "= ")
		if arg != "" && (words("-h --hostname").has(option) || address || repository) {
			hosts = append(hosts, hostOf(arg))
		}
	}
	return hosts
}

// hostOf returns the host of an address, without its user and port.
func hostOf(address string) string {
	if _, rest, found := strings.Cut(address, "://"); found {
		address = rest
	}
	host := address[:strings.IndexAny(address+"/", `/?#\`)]
	host, _, _ = strings.Cut(host[strings.LastIndexByte(host, '@')+1:], ":")
	return strings.ToLower(strings.TrimSpace(host))
}
