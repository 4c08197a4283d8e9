package config

import (
	"bytes"
	"path/filepath"
	"slices"

	"jig/models"
)

// loadRepository applies the main checkout's files, and then the policy of its other versions.
func (c *Config) loadRepository(src Sources) {
	if src.Lost != nil {
		c.lose(*src.Lost)
	}
	var seen [][]byte
	if src.Checkout != "" {
		for _, name := range []string{RepoFile, LocalFile} {
			d := decoder{cfg: c, file: filepath.Join(src.Checkout, name), layer: &c.Policy.Repo, repo: true}
			if data, ok := d.readPolicy(false); ok {
				seen = append(seen, data)
				d.sections(d.parse(data), map[string]Origin{})
			}
		}
	}
	for _, file := range src.Versions {
		data, ok := (&decoder{cfg: c, file: file}).readPolicy(true)
		switch {
		case !ok:
		case len(data) == 0 || slices.ContainsFunc(seen, func(other []byte) bool { return bytes.Equal(other, data) }):
			c.Files = c.Files[:len(c.Files)-1] // it adds nothing
		default:
			seen = append(seen, data)
			c.tightenWith(file, data)
		}
	}
}

// readPolicy reads one of a repository's files.
func (d *decoder) readPolicy(required bool) (data []byte, ok bool) {
	data, ok = d.read()
	switch {
	case ok:
	case d.faults > 0:
		d.cfg.Sandbox.Network.Mode = NetworkOff // as lose does
	case required:
		d.cfg.lose(Problem{File: d.file, Message: "holds policy, and is gone; put it back"})
	}
	return data, ok
}

// lose reports policy of which nothing could be read. It may have switched the network off.
func (c *Config) lose(p Problem) {
	(&decoder{cfg: c, file: p.File}).breakAt(0, "", p.Message)
	c.Sandbox.Network.Mode = NetworkOff
}

// tightenWith adds the policy in another version of the repository's file. Its
// settings are read only for the policy that may have strayed among them.
func (c *Config) tightenWith(file string, data []byte) {
	other := defaults()
	d := decoder{cfg: &other, file: file, layer: &other.Policy.Repo, repo: true}
	d.sections(d.parse(data), map[string]Origin{})

	c.Problems = append(c.Problems, other.Problems...)
	if c.Policy.Broken == nil {
		c.Policy.Broken = other.Policy.Broken
	}
	c.Policy.addRepoLayer(other.Policy.Repo)
	c.Sandbox.Tighten(other.Sandbox)
	if c.denyAt == nil {
		c.denyAt = other.denyAt
	}
}

// addRepoLayer joins two versions of a repository's policy, so that neither lifts anything of the other.
func (p *Policy) addRepoLayer(other Layer) {
	repo := &p.Repo
	repo.Environments = slices.Concat(repo.Environments, other.Environments, p.leftUndefined(*repo, other), p.leftUndefined(other, *repo))
	repo.Classify = append(repo.Classify, other.Classify...)
	repo.Rules = append(repo.Rules, other.Rules...)
	repo.Secret = append(repo.Secret, other.Secret...)
	repo.Guarded = append(repo.Guarded, other.Guarded...)
	if repo.AskUnknown == nil {
		repo.AskUnknown = other.AskUnknown
	}
}

// leftUndefined returns the environments that are production in one version for
// want of a definition, and that the other would otherwise turn into test ones.
func (p *Policy) leftUndefined(one, other Layer) (kept []Environment) {
	for _, entry := range one.Classify {
		named := func(env Environment) bool { return env.Name == entry.Environment }
		_, builtIn := BuiltIn(entry.Environment)
		if !builtIn && slices.ContainsFunc(other.Environments, named) &&
			!slices.ContainsFunc(slices.Concat(one.Environments, p.User.Environments, p.Company.Environments), named) {
			kept = append(kept, Environment{Name: entry.Environment, Kind: models.Production, Origin: entry.Origin})
		}
	}
	return kept
}

// Tighten takes from other all that a repository may set.
func (s *Sandbox) Tighten(other Sandbox) {
	s.Hide = append(s.Hide, other.Hide...)
	s.Lock = append(s.Lock, other.Lock...)
	s.Env.Remove = append(s.Env.Remove, other.Env.Remove...)
	s.Network.Deny = append(s.Network.Deny, other.Network.Deny...)
	if strictness(other.Network.Mode) > strictness(s.Network.Mode) {
		s.Network.Mode = other.Network.Mode
	}
}
