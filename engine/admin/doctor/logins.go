package doctor

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"jig/engine/sys/proc"
)

// account is what gh and glab keep of a login, even with its token in a keyring.
// Their files are read, since asking either could open the keyring's prompt.
type account struct{ User, Token string }

func (d Doctor) toolFile(variable, folder, name string) []byte {
	return readSmall(filepath.Join(cmp.Or(os.Getenv(variable), filepath.Join(filepath.Dir(d.Dirs.Config), folder)), name))
}

func (d Doctor) ghAccounts() (hosts map[string]account) {
	_ = yaml.Unmarshal(d.toolFile("GH_CONFIG_DIR", "gh", "hosts.yml"), &hosts) // gh could not use a damaged file either
	return hosts
}

func (d Doctor) glabAccounts() map[string]account {
	var file struct{ Hosts map[string]account }
	_ = yaml.Unmarshal(d.toolFile("GLAB_CONFIG_DIR", "glab-cli", "config.yml"), &file)
	return file.Hosts
}

// forges returns the GitHub and GitLab hosts among the repository's remotes.
func (d Doctor) forges() (github, gitlab []string) {
	if d.Repository == nil {
		return nil, nil
	}
	repo, _ := d.Repository() // its own check says why not
	for _, remote := range repo.Remotes {
		host := remoteHost(remote)
		_, inGH := d.ghAccounts()[host]
		_, inGlab := d.glabAccounts()[host]
		switch {
		case host == "" || slices.Contains(github, host) || slices.Contains(gitlab, host):
		case inGH || hostedGitHub(host) || strings.EqualFold(host, os.Getenv("GH_HOST")):
			github = append(github, host)
		case inGlab || strings.HasPrefix(host, "gitlab."):
			gitlab = append(gitlab, host)
		}
	}
	return github, gitlab
}

func hostedGitHub(host string) bool {
	return host == "github.com" || strings.HasSuffix(host, ".ghe.com")
}

func remoteHost(remote string) string {
	if host, _, scp := strings.Cut(remote, ":"); scp && !strings.Contains(remote, "://") && !strings.Contains(host, "/") {
		remote = "ssh://" + host
	}
	u, err := url.Parse(remote)
	if err != nil {
		return ""
	}
	return strings.TrimPrefix(strings.TrimPrefix(strings.ToLower(u.Hostname()), "ssh."), "www.")
}

func (d Doctor) forgeLogins(context.Context) (found findings) {
	github, gitlab := d.forges()
	for _, host := range github {
		found = append(found, about("gh", d.ghLogin(host))...)
	}
	for _, host := range gitlab {
		found = append(found, about("glab", d.glabLogin(host))...)
	}
	if found == nil {
		return about("gh, glab", skip("no remote here is known to be on GitHub or GitLab"))
	}
	return found
}

func (d Doctor) ghLogin(host string) findings {
	variables := []string{"GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"}
	if hostedGitHub(host) {
		variables = []string{"GH_TOKEN", "GITHUB_TOKEN"}
	}
	if variable := firstSet(variables...); variable != "" {
		return ok(host + ": " + variable + " is set")
	}
	bad, detail := warn, "none for "+host+", so jig cannot follow pull requests"
	if d.Config.Issues.Provider == "github" {
		bad, detail = fail, detail+" or read issues"
	}
	login := "run `gh auth login --hostname " + proc.Quote(host) + "`"
	if _, err := proc.Look("gh"); err != nil {
		return bad(detail, "install gh, and "+login)
	}
	if d.ghAccounts()[host].User == "" {
		return bad(detail, login)
	}
	return ok(host + ", as " + d.ghAccounts()[host].User)
}

func (d Doctor) glabLogin(host string) findings {
	if _, err := proc.Look("glab"); err != nil {
		return skip("glab is not installed, and only agents would use it")
	}
	if firstSet("GITLAB_TOKEN", "GITLAB_ACCESS_TOKEN") == "" && d.glabAccounts()[host] == (account{}) {
		return warn("none for "+host+", so agents cannot use glab", "run `glab auth login --hostname "+proc.Quote(host)+"`")
	}
	return ok("has a login for " + host)
}
