package config

import (
	"cmp"
	"slices"

	"jig/models"
)

// Mirror is what Load needs for a checkout that another machine has sent.
type Mirror struct {
	// File is where Carried is stored, and Home is the host's home.
	File, Home string
	// Carried is used up by one Load.
	Carried *Carried
}

// loadMirror puts the person's policy where the user's config stands. The
// host's own then joins it as a repository's does, and can only tighten it.
func (c *Config) loadMirror(src Sources) {
	doc := src.Mirror.Carried
	doc.arrive(src.Mirror.Home, src.Checkout)
	// Only a limit that the host's files set can lower the person's.
	c.Sandbox.Background = doc.Sandbox.Background
	c.loadUser(src)
	c.warnIdleHosts()
	host := *c

	c.Carried, c.Files = doc, append(c.Files, src.Mirror.File)
	c.Policy = Policy{
		User: doc.User, Company: doc.Company, Always: slices.Concat(doc.Always, host.Policy.Always),
		Tables: map[string][]byte{}, HostTables: host.Policy.Tables, Broken: host.Policy.Broken,
	}
	for file, text := range doc.Tables {
		c.Policy.Tables[file] = []byte(text)
	}
	c.Sandbox, c.MaskFields = doc.Sandbox, slices.Concat(doc.MaskFields, host.MaskFields)
	if doc.Withheld != "" {
		c.lose(Problem{File: src.Mirror.File, Message: doc.Withheld})
		c.Sandbox.Share, c.Sandbox.Env.Keep = nil, nil
	}
	if c.Unmet = c.meetPlugin(src, host); c.Unmet != "" {
		(&decoder{cfg: c, file: src.Mirror.File}).breakAt(0, "", c.Unmet)
	}

	c.loadRepository(src)
	c.Policy.addRepoLayer(doc.Repo.without(c.Policy.Repo))
	c.Policy.addHost(host.Policy)
	c.Sandbox.limitBy(host.Sandbox)
	doc.Settings.applyTo(c)
	c.Spawn.Mux = host.Spawn.Mux
	c.Programs = slices.DeleteFunc(c.Programs, func(p models.Program) bool { return !isVariable(p) })
	for _, p := range doc.Programs {
		c.Programs = append(c.Programs, p.Program)
	}
}

// without leaves out the rules that another copy of the same file has given.
func (l Layer) without(known Layer) Layer {
	rules := map[models.Rule]bool{}
	for _, r := range known.Rules {
		rules[r.Rule] = true
	}
	l.Rules = slices.DeleteFunc(slices.Clone(l.Rules), func(r Rule) bool { return rules[r.Rule] })
	return l
}

// addHost keeps the host's rules apart, so that the gate can also judge them by the host's own classes.
func (p *Policy) addHost(host Policy) {
	var joined Policy
	for _, l := range []Layer{host.User, host.Company, host.Repo} {
		joined.addRepoLayer(l)
	}
	p.Host = joined.Repo
	p.Host.Rules = slices.DeleteFunc(p.Host.Rules, func(r Rule) bool { return r.Decision == models.Allow })
	joined.Repo.Rules = nil
	p.addRepoLayer(joined.Repo)
}

// limitBy leaves a command only what both the person and the host give it.
func (s *Sandbox) limitBy(host Sandbox) {
	n, theirs := &s.Network, host.Network
	n.Allow = allowedByBoth(n.Allow, strictness(n.Mode) >= strictness(NetworkAsk), theirs.Allow, strictness(theirs.Mode) >= strictness(NetworkAsk))
	n.Localhost = allowedByBoth(n.Localhost, n.Mode != NetworkOpen, theirs.Localhost, theirs.Mode != NetworkOpen)
	s.Background.MaxTasks = min(s.Background.MaxTasks, host.Background.MaxTasks)
	s.Background.MaxRuntimeMinutes = min(s.Background.MaxRuntimeMinutes, host.Background.MaxRuntimeMinutes)
	s.Tighten(host)
}

// allowedByBoth joins two lists of exceptions. One that is not in force allows everything.
func allowedByBoth[T comparable](a []T, aHolds bool, b []T, bHolds bool) []T {
	switch {
	case !bHolds:
		return a
	case !aHolds:
		return b
	}
	return slices.DeleteFunc(slices.Clone(a), func(item T) bool { return !slices.Contains(b, item) })
}

// meetPlugin takes the programs of the person's company from the host's copy of
// its plugin. If some gate could not run here it says why, with the fix.
func (c *Config) meetPlugin(src Sources, host Config) (unmet string) {
	want := c.Carried.Plugin
	if want.Name == "" {
		// The host's own company stays active, and its tools are as new to the person as any other.
		c.Policy.Gates, c.Policy.Tools = host.Policy.Gates, host.Policy.Tools
		for i := range c.Policy.Tools {
			c.Policy.Tools[i].AtLeast = cmp.Or(c.Policy.Tools[i].AtLeast, models.Ask)
		}
		return ""
	}
	c.Profile = models.Profile{Plugin: want.Name, Why: "it holds for this repository on your machine", ByRemote: want.ByRemote}
	c.Instructions = want.Instructions
	i := slices.IndexFunc(src.Plugins, func(p Installed) bool { return p.Name == want.Name && p.State == models.PluginReady })
	if i >= 0 {
		there := defaults()
		there.activate(src.Plugins[i].Manifests[0], nil)
		c.Policy.Gates, c.Policy.Tools, c.Secrets = there.Policy.Gates, there.Policy.Tools, c.Secrets.With(*there.companySecrets)
	}
	switch {
	case i < 0 && want.Gated:
		return "your plugin " + want.Name + " checks calls with programs that the host does not have ready; install it there with `jig plugin add`"
	case i >= 0 && c.Policy.declares() != want.Declares:
		return "the host's plugin " + want.Name + " has other gates or tools than yours; install and approve the same version on both machines, with `jig plugin add`"
	case len(host.Policy.Gates) > 0:
		return "the host's plugin " + host.Profile.Plugin + " has gates, which cannot run beside your plugin " + want.Name +
			"; use another host, or narrow the profiles in the host's config"
	}
	return ""
}
