package forge

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"jig/engine/sys/proc"
)

// ErrNotGitHub is the error for a repository with no remote on a known GitHub host.
var ErrNotGitHub = errors.New("no remote is on GitHub; for an Enterprise server, run `gh auth login --hostname HOST`")

// Repo is where a checkout's pull requests and issues live.
type Repo struct {
	Host, Owner, Name string
	// HeadOwner owns the repository that branches are pushed to.
	HeadOwner string
	// Remote is the name of the git remote that points at Owner/Name, or else its URL.
	Remote string
}

func (r Repo) String() string { return r.Host + "/" + r.Owner + "/" + r.Name }

// Locate picks the repository from a map of remote names to URLs: upstream,
// then origin, then the others by name. A remote with a value in defaults, which
// is what `gh repo set-default` stores, comes before them all. It makes no request.
func (c *Client) Locate(ctx context.Context, remotes, defaults map[string]string) (Repo, error) {
	ranked := slices.Concat([]string{"upstream", "origin"}, slices.Sorted(maps.Keys(remotes)))
	chosen := slices.DeleteFunc(slices.Clone(ranked), func(name string) bool { return defaults[name] == "" })
	for _, name := range append(chosen, ranked...) {
		repo, err := c.resolve(ctx, remotes[name])
		if errors.Is(err, ErrNotGitHub) {
			continue
		}
		if err != nil {
			return Repo{}, err
		}
		repo.Remote, repo.HeadOwner = name, repo.Owner
		if repo, err = repo.redirected(defaults[name], remotes); err != nil {
			return Repo{}, err
		}
		origin, err := c.resolve(ctx, remotes["origin"])
		if err != nil && !errors.Is(err, ErrNotGitHub) {
			return Repo{}, err
		}
		if err == nil && origin.Host != repo.Host {
			// No pull request crosses hosts, so they live where the branches do.
			repo, repo.Remote = origin, "origin"
		}
		repo.HeadOwner = cmp.Or(origin.Owner, repo.HeadOwner)
		return repo, nil
	}
	return Repo{}, ErrNotGitHub
}

// redirected follows a remote's gh-resolved setting. That is "base" for the
// remote's own repository, or OWNER/NAME for another on its host, such as a fork's parent.
func (r Repo) redirected(setting string, remotes map[string]string) (Repo, error) {
	if setting == "" || setting == "base" {
		return r, nil
	}
	parts := strings.Split(setting, "/")
	if n := len(parts); n < 2 || !madeOf(parts[n-2], "-_.") || !madeOf(parts[n-1], "-_.") {
		return Repo{}, fmt.Errorf("remote.%s.gh-resolved is %.80q, which names no repository; run `gh repo set-default`", r.Remote, setting)
	}
	own := remotes[r.Remote]
	host, ssh, _ := parseRemote(own)
	start := own[:max(strings.LastIndex(own, r.Owner+"/"+r.Name), 0)]
	if !ssh || start == "" {
		start = "https://" + r.Host + "/" // without any login that the remote's URL holds
	}
	r.Owner, r.Name = parts[len(parts)-2], parts[len(parts)-1]
	r.Remote = start + r.Owner + "/" + r.Name
	for _, name := range slices.Sorted(maps.Keys(remotes)) {
		other, _, _ := parseRemote(remotes[name])
		if (other.Host == host.Host || canonical(other.Host) == r.Host) && strings.EqualFold(other.Owner+"/"+other.Name, r.Owner+"/"+r.Name) {
			r.Remote = name
		}
	}
	return r, nil
}

func (c *Client) resolve(ctx context.Context, remote string) (Repo, error) {
	repo, ssh, ok := parseRemote(remote)
	if !ok {
		return Repo{}, ErrNotGitHub
	}
	hosts := []string{canonical(repo.Host)}
	if ssh && !c.named(hosts[0]) {
		target, err := c.unalias(ctx, repo.Host)
		if err != nil {
			return Repo{}, err
		}
		// The SSH config may also send a real host's name to a gateway.
		hosts = []string{canonical(target), hosts[0]}
	}
	for _, host := range hosts {
		err := c.checkHost(ctx, host)
		if err == nil {
			repo.Host = host
			return repo, nil
		}
		if !errors.Is(err, errNoLogin) {
			return Repo{}, err
		}
	}
	return Repo{}, ErrNotGitHub
}

// parseRemote reads a URL or git's host:path form. A web port stays part of the
// host, since another port may be another party's server.
func parseRemote(remote string) (repo Repo, ssh, ok bool) {
	if !strings.Contains(remote, "://") {
		host, path, found := strings.Cut(remote, ":")
		if !found || strings.Contains(host, "/") {
			return Repo{}, false, false
		}
		remote = "ssh://" + host + "/" + path
	}
	u, err := url.Parse(remote)
	if err != nil {
		return Repo{}, false, false
	}
	switch u.Scheme {
	case "ssh", "git+ssh", "ssh+git":
		repo.Host, ssh = u.Hostname(), true
	case "git":
		repo.Host = u.Hostname()
	case "https", "http":
		repo.Host = strings.TrimSuffix(strings.TrimSuffix(u.Host, ":443"), ":80")
	}
	repo.Owner, repo.Name, _ = strings.Cut(strings.TrimSuffix(strings.Trim(u.Path, "/"), ".git"), "/")
	return repo, ssh, validHost(repo.Host) && madeOf(repo.Owner, "-_.") && madeOf(repo.Name, "-_.")
}

// validHost keeps out what a program would take for an option, or a URL for a path.
func validHost(host string) bool { return madeOf(host, "-_.:") && host[0] != '-' }

func canonical(host string) string {
	host = strings.ToLower(host)
	if host == "www.github.com" || host == "ssh.github.com" {
		return "github.com"
	}
	return host
}

// alias is what ssh last said of one name.
type alias struct {
	mu     sync.Mutex
	target string
	err    error
	asked  time.Time
}

// unalias returns the host that the user's SSH config gives for a name. With
// -G, ssh prints its settings and does not connect.
func (c *Client) unalias(ctx context.Context, name string) (string, error) {
	a := c.aliases.of(name)
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.target == "" && c.due(a.asked) {
		res, err := c.run(ctx, proc.Cmd{Argv: []string{"ssh", "-G", "--", name}, Timeout: programTimeout})
		if ctx.Err() != nil {
			return "", ctx.Err()
		}
		a.asked, a.err = c.now(), nil
		if err != nil && !errors.Is(err, proc.ErrNotFound) {
			a.err = fmt.Errorf("ssh cannot say which host %s is; run `ssh -G %s` to see why", name, name)
		}
		for line := range strings.Lines(res.Text()) {
			if target, ok := strings.CutPrefix(line, "hostname "); ok && err == nil {
				a.target = strings.TrimSpace(target)
			}
		}
	}
	return cmp.Or(a.target, name), a.err
}
