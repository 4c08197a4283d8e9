package git

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// remote is where a push goes, and what was there at the last fetch.
type remote struct {
	// name is a remote's name, or the address as typed.
	name string
	urls []string
	// refs holds hashes by the remote's own ref names. It is nil when this
	// repository keeps no record of that address.
	refs          map[string]string
	defaultBranch string
}

// FetchRemote returns the remote that a branch belongs to.
func (s Settings) FetchRemote(branch string) string {
	fallback := "origin"
	if names := s.Remotes(); len(names) == 1 {
		fallback = names[0]
	}
	return cmp.Or(s.Get("branch."+branch+".remote"), fallback)
}

func findRemote(s Settings, local Refs, typed, branch string) remote {
	r := remote{name: cmp.Or(typed, s.Get("branch."+branch+".pushremote"), s.Get("remote.pushdefault"), s.FetchRemote(branch))}
	r.urls = pushURLs(s, r.name)
	// Tracking refs describe the address fetched from, which may be another.
	s = s.stored()
	for _, name := range slices.Concat([]string{r.name}, s.Remotes()) {
		urls, specs := s.All("remote."+name+".url"), s.All("remote."+name+".fetch")
		if len(urls) == 0 || len(specs) == 0 {
			continue
		}
		fetched := hostAndPath(rewrite(s, urls[0], "insteadof"))
		if !slices.ContainsFunc(r.urls, func(url string) bool { return hostAndPath(url) != fetched }) {
			r.track(local, name, specs)
			break
		}
	}
	return r
}

// stored leaves out what a command line has set.
func (s Settings) stored() Settings {
	return slices.DeleteFunc(slices.Clone(s), func(setting Setting) bool { return setting.file == "" })
}

func (r *remote) track(local Refs, name string, specs []string) {
	for _, text := range specs {
		spec := parseRefspec(text)
		// A mirror fetches into its own branches, which then say nothing.
		if !strings.HasPrefix(spec.dst, Remotes) {
			continue
		}
		if r.refs == nil {
			r.refs = map[string]string{}
		}
		for tracking, ref := range local {
			if theirs, ok := mapRef(spec.dst, spec.src, tracking); ok && ref.Target == "" {
				r.refs[theirs] = ref.Hash
				if tracking == local[Remotes+name+"/HEAD"].Target {
					r.defaultBranch = theirs
				}
			}
		}
	}
}

// pushURLs follows git: pushurl, else what pushInsteadOf rewrites, else url.
func pushURLs(s Settings, name string) []string {
	urls := s.All("remote." + name + ".pushurl")
	if len(urls) == 0 {
		if urls = s.All("remote." + name + ".url"); len(urls) == 0 {
			urls = []string{name}
		}
		var rewritten []string
		for _, url := range urls {
			if to := rewrite(s, url, "pushinsteadof"); to != url {
				rewritten = append(rewritten, to)
			}
		}
		if len(rewritten) > 0 {
			return rewritten
		}
	}
	for i, url := range urls {
		urls[i] = rewrite(s, url, "insteadof")
	}
	return urls
}

// rewrite applies the longest matching url.*.insteadOf or pushInsteadOf.
func rewrite(s Settings, url, key string) string {
	best, longest := url, -1
	for _, setting := range s {
		section, base, name := splitKey(setting.Key)
		if rest, ok := strings.CutPrefix(url, setting.Value); ok && section == "url" && name == key && len(setting.Value) > longest {
			best, longest = base+rest, len(setting.Value)
		}
	}
	return best
}

// hostAndPath reduces an address to host and path, so that its https and ssh forms
// compare equal.
func hostAndPath(url string) string {
	if _, rest, ok := strings.Cut(url, "://"); ok {
		url = rest
	} else if host, path, ok := strings.Cut(url, ":"); ok && !strings.Contains(host, "/") {
		url = host + "/" + path
	} else {
		return strings.TrimSuffix(url, "/")
	}
	host, path, _ := strings.Cut(url, "/")
	if host == "" || strings.ContainsAny(host, "?#") {
		return strings.TrimSuffix(url, "/")
	}
	return host[strings.LastIndexByte(host, '@')+1:] + "/" + strings.TrimSuffix(strings.Trim(path, "/"), ".git")
}

// hideCredentials drops a URL's user part and query, since a token can stand
// in either. The login name of an ssh address is no secret, and stays.
func hideCredentials(text string) string {
	if !strings.Contains(text, "://") {
		return regexp.MustCompile(`^[^/@:]*:[^/@]*@([^/]*:)`).ReplaceAllString(text, "$1")
	}
	if regexp.MustCompile(`^ssh://[^/:@]*@[^@]*$`).MatchString(text) {
		return text
	}
	text, _, _ = strings.Cut(regexp.MustCompile(`://[^/?#]*@`).ReplaceAllString(text, "://"), "?")
	return text
}
