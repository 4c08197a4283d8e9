package rig

import (
	"path/filepath"

	"jig/engine/sys/testkit"
	"jig/engine/work/forge/forgetest"
)

// OnGitHub starts a stand-in for GitHub, logs the machine in to it, and writes
// the user's config: the given text, and the stand-in's address.
func (m *Machine) OnGitHub(config string) *forgetest.Server {
	server := forgetest.Start(m.T)
	m.Setenv("GH_TOKEN", server.Token)
	m.Configure("github.api_url = '" + server.URL + "'\n" + config)
	return server
}

// Publish makes a repository's origin one on the stand-in. git still reaches the
// bare repository beside it, through the user's own config.
func (m *Machine) Publish(server *forgetest.Server, repo, remote string) *forgetest.Repo {
	hosted := server.Repo("acme", filepath.Base(repo))
	testkit.Git(m.T, repo, "remote", "set-url", "origin", hosted.URL())
	testkit.Git(m.T, repo, "config", "--file", filepath.Join(m.Home, ".gitconfig"), "url."+remote+".insteadOf", hosted.URL())
	return hosted
}
