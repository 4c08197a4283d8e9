package forge

import (
	"net/url"
	"strings"
	"testing"
)

func FuzzARemoteGivesNamesThatStayInTheirPlaceInAnAddress(f *testing.F) {
	for _, seed := range []string{"git@github.com:acme/shop.git", "https://me:pw@ghe.example:443/acme/shop/", "ssh://-o/a/b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, remote string) {
		repo, _, ok := parseRemote(remote)
		if !ok {
			return
		}
		if strings.HasPrefix(repo.Host, "-") || strings.ContainsAny(repo.Host, "/@?# ") || url.PathEscape(repo.Owner+repo.Name) != repo.Owner+repo.Name {
			t.Errorf("got %+v", repo)
		}
	})
}
